package emulator

import (
	"fmt"
	"os"
	"testing"

	"github.com/netc/netc/runtime/cuda"
)

// A Card is what a test of kernels needs from a GPU. [Device] says what each method does.
type Card interface {
	Alloc(size int) (uint64, error)
	Write(address uint64, data []byte) error
	Read(data []byte, address uint64) error
	Launch(k *Kernel, l Launch) error
	LaunchGraph(nodes []Node) error
}

// OnHardware reports whether tests use the machine's own driver. They do if it has a GPU, unless NETC_TEST_GPU
// chooses "emulated" or "driver".
func OnHardware() bool {
	choice := os.Getenv("NETC_TEST_GPU")
	if choice != "" {
		return choice == "driver"
	}
	_, err := os.Stat("/dev/nvidiactl")
	return err == nil
}

// Open returns a real card if tests are [OnHardware], and otherwise a new [Device].
func Open(t testing.TB) Card {
	t.Helper()
	if !OnHardware() {
		return NewDevice()
	}
	card, err := cuda.Open(0)
	if err != nil {
		t.Fatal(err)
	}
	return hardware{card.NewSession()}
}

type hardware struct{ session *cuda.Session }

// do returns once the work is over, so that a fault is reported by the call that caused it.
func (h hardware) do(work func()) error {
	h.session.Enter()
	work()
	h.session.Synchronize()
	return h.session.Leave()
}

func (h hardware) Alloc(size int) (uint64, error) {
	var address cuda.Pointer
	err := h.do(func() { address = h.session.Allocate(size, "a test") })
	return uint64(address), err
}

func (h hardware) Write(address uint64, data []byte) error {
	return h.do(func() { h.session.Upload(cuda.Pointer(address), data) })
}

func (h hardware) Read(data []byte, address uint64) error {
	return h.do(func() { h.session.Download(data, cuda.Pointer(address)) })
}

func (h hardware) Launch(k *Kernel, l Launch) error {
	return h.LaunchGraph([]Node{{Kernel: k, Launch: l}})
}

func (h hardware) LaunchGraph(nodes []Node) error {
	return h.do(func() {
		launches := make([]cuda.Launch, len(nodes))
		for i, n := range nodes {
			launches[i] = h.translate(n)
		}
		graph := h.session.NewGraph(launches)
		h.session.Run(graph)
		h.session.Destroy(graph)
	})
}

func (h hardware) translate(n Node) cuda.Launch {
	k, l := n.Kernel, n.Launch
	if l.Grid[2] != 1 || l.Block[1] != 1 || l.Block[2] != 1 {
		h.session.Fail(fmt.Errorf("%w of %s: the runtime has two axes of blocks and one of threads", ErrLaunch, k.Name))
	}
	args := make([]uint64, len(k.Params))
	for i, p := range k.Params {
		var word [8]byte
		copy(word[:], l.Params[p.Offset:][:p.Size])
		args[i] = *element[uint64](word[:], 0)
	}
	return cuda.Launch{
		Kernel:      h.session.Kernel(&k.module.text, k.Name, l.Shared),
		Blocks:      [2]int(l.Grid[:]),
		Threads:     l.Block[0],
		SharedBytes: l.Shared,
		Args:        args,
		After:       n.After,
	}
}
