package emulator

import (
	"errors"
	"fmt"
)

// A Launch is the shape and the arguments of one run of a kernel.
type Launch struct {
	Grid, Block [3]int
	// Shared is the size of the dynamic array in shared memory.
	Shared int
	// Params are laid out as [Kernel.Params] says.
	Params []byte
}

// The limits that hold for every card from sm_80 on.
const (
	maxThreads    = 1024
	maxBlockDepth = 64
	maxGridHeight = 65535
	// DefaultShared is the shared memory that a block may have without asking for more.
	DefaultShared = 48 << 10
	// MaxShared is the shared memory that a block may ask for on sm_86, which has the least.
	MaxShared = 99 << 10
)

// ErrLaunch is the cause of an error in a [Launch] itself, and not in the kernel.
var ErrLaunch = errors.New("invalid launch")

// StaticShared returns the size of the kernel's arrays in shared memory, without the dynamic one.
func (k *Kernel) StaticShared() int {
	size := 0
	for _, v := range k.shared {
		if !v.dynamic {
			size += v.size
		}
	}
	return size
}

// Check reports whether a card would take the launch.
func (k *Kernel) Check(l Launch) error {
	var problem string
	switch {
	case min(l.Grid[0], l.Grid[1], l.Grid[2]) < 1 || max(l.Grid[1], l.Grid[2]) > maxGridHeight:
		problem = fmt.Sprint("a grid of ", l.Grid)
	case min(l.Block[0], l.Block[1], l.Block[2]) < 1 || l.Block[2] > maxBlockDepth || volume(l.Block) > k.mostThreads,
		k.exactThreads != [3]int{} && k.exactThreads != l.Block:
		problem = fmt.Sprint("a block of ", l.Block)
	case k.StaticShared() > DefaultShared || k.StaticShared()+l.Shared > MaxShared:
		problem = fmt.Sprintf("%d static and %d dynamic bytes of shared memory", k.StaticShared(), l.Shared)
	case len(l.Params) != k.ParamBytes():
		problem = fmt.Sprintf("%d bytes of parameters for %d", len(l.Params), k.ParamBytes())
	default:
		return nil
	}
	return fmt.Errorf("%w of %s: %s", ErrLaunch, k.Name, problem)
}

// Launch runs a kernel to its end, or to its first fault.
func (d *Device) Launch(k *Kernel, l Launch) error { return d.launch(k, l, nil) }

func (d *Device) launch(k *Kernel, l Launch, concurrent []span) (err error) {
	err = k.Check(l)
	if err != nil {
		return err
	}
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case fault:
			err = problem.error
		default:
			panic(problem)
		}
	}()

	b := d.newBlock(k, l)
	b.concurrent = concurrent
	for _, index := range d.random.Perm(volume(l.Grid)) {
		b.run(unravel(index, l.Grid))
	}
	return nil
}

// A block is the one that runs. The blocks of a launch take turns in it.
type block struct {
	device   *Device
	kernel   *Kernel
	launch   Launch
	position [3]int
	warps    []warp
	shared   space

	launched, started, barrier moment
	concurrent                 []span // the launches of a graph that have run, but that this one does not wait for
}

func (d *Device) newBlock(k *Kernel, l Launch) *block {
	b := &block{
		device:   d,
		kernel:   k,
		launch:   l,
		warps:    d.warps[:(volume(l.Block)+warpSize-1)/warpSize],
		shared:   space{name: "shared", window: sharedWindow},
		launched: d.tick(),
	}
	for i := range b.warps {
		b.warps[i].block = b
		b.warps[i].index = i
	}
	for _, v := range k.shared {
		if v.dynamic {
			v.size = l.Shared
		}
		b.shared.add(make([]byte, v.size), v.align)
	}
	return b
}

func (b *block) run(position [3]int) {
	b.position = position
	b.started = b.device.tick()
	b.barrier = b.started
	for _, r := range b.shared.regions {
		clear(r.cells)
	}
	for i := range b.warps {
		b.warps[i].start()
	}
	for b.runToBarrier() {
		b.barrier = b.device.tick()
	}
}

// runToBarrier reports whether the warps met at one, or else ended.
func (b *block) runToBarrier() bool {
	first := &b.warps[0]
	for i := range b.warps {
		w := &b.warps[i]
		w.run()
		if (w.atBarrier || first.atBarrier) && w.current != first.current {
			w.failf(0, "divergent barrier: warp 0 is at line %d (%s)", first.current.line, first.current.text)
		}
	}
	return first.atBarrier
}
