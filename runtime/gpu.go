package runtime

import (
	"unsafe"

	"github.com/netc/netc/runtime/cuda"
)

// To the rest of the runtime a GPU is only other Programs. Their frames hold just the examples and the results,
// and their stages hand those to the card. So ports, batches, snapshots and the trainer serve both.

// GPU describes how a net predicts on a GPU.
type GPU struct {
	Size    int    // of the Weights region
	Weights []int  // where each of the Net's starts there, in bytes
	Tables  Buffer // its Tables region, as a part of the Net's
	Twins   []Twin
}

// Twin is what takes the place of the CPU's program with the same Slot.
type Twin struct {
	One  *GPUProgram
	Many *GPUProgram // nil if One takes any number of examples
}

// GPUProgram is a plan for one use of a net on a GPU.
type GPUProgram struct {
	Host    Program // has no stages
	In, Out []GPUTransfer
	Shorter *GPUProgram

	Prepared, Temporary, Caches, Scratch, PerExample int // the sizes of its regions on the card
	MaxBatch                                         int

	PTX     *string
	Kernels []GPUKernel
	Prepare []Task
	Stages  [][]Task
}

// GPUTransfer is a variable that travels between a frame and the card.
type GPUTransfer struct {
	Host, Card             Address
	HostStride, CardStride int    // between examples; 0 if they share it
	Bytes                  int    // of an example
	Times                  Symbol // if not 0, it multiplies Bytes
}

// GPUKernel is an entry of a program's PTX.
type GPUKernel struct {
	Name                 string
	Threads, SharedBytes int
}

// Task is some launches that run in order, once or for each step of time.
type Task struct {
	Launches []Launch
	After    []int // the earlier tasks that it waits for
	Time     Size
	Reversed bool
}

// Launch starts a kernel on some pointers and then some sizes.
type Launch struct {
	Kernel   int
	Blocks   []Count // their product
	Pointers []Address
	Steps    []int // for each pointer, the bytes that a step of time adds; nil if all are 0
	PerPast  []int // likewise, for each step that a stream has had before the call
	Sizes    []Size
}

// Size is a Length or, with a Symbol, that.
type Size struct {
	Length int
	Symbol Symbol
}

// Count is the product of some sizes, divided by Per and rounded up.
type Count struct {
	Of  []Size
	Per int
}

// DefaultGPU stands for the first card or, under MPI, for the one whose number is the process's rank on its machine.
const DefaultGPU = cuda.Default

// LinkGPU takes the functions of package purego that have the same names.
func LinkGPU(
	dlopen func(path string, mode int) (uintptr, error),
	dlsym func(library uintptr, symbol string) (uintptr, error),
	syscallN func(function uintptr, args ...uintptr) (r1, r2, errno uintptr),
) {
	cuda.Link(cuda.Linker{Dlopen: dlopen, Dlsym: dlsym, SyscallN: syscallN})
}

func (g *GPU) tables(m *Model) []byte { return asBytes(m.tables)[g.Tables.At-Tables:][:g.Tables.Size] }

// bind returns a program for the rest of the runtime, with the stages that a function gives each form of p.
func (p *GPUProgram) bind(stagesOf func(form *GPUProgram) []func(*Frame)) *Program {
	if p == nil {
		return nil
	}
	bound := p.Host
	bound.Stages = stagesOf(p)
	bound.Shorter = p.Shorter.bind(stagesOf)
	return &bound
}

// extent returns how many rows a transfer has for a frame's examples, and the bytes of each.
func (s *GPUTransfer) extent(f *Frame) (rows, bytes int) {
	rows, bytes = f.examples, s.Bytes
	if s.HostStride == 0 {
		rows = 1
	}
	if s.Times != 0 {
		bytes *= f.symbols[s.Times]
	}
	return rows, bytes
}

// packedBytes returns the room that some transfers take, one after another with no gaps between their rows.
func packedBytes(transfers []GPUTransfer, f *Frame) (total int) {
	for i := range transfers {
		rows, bytes := transfers[i].extent(f)
		total += roundUp(rows*bytes, widestMove)
	}
	return total
}

// pack copies a transfer out of a frame.
func (s *GPUTransfer) pack(to []byte, f *Frame) {
	rows, bytes := s.extent(f)
	copyStrided(to, bytes, s.inFrame(f), s.HostStride, rows, bytes)
}

// unpack is the reverse of pack.
func (s *GPUTransfer) unpack(f *Frame, from []byte) {
	rows, bytes := s.extent(f)
	copyStrided(s.inFrame(f), s.HostStride, from, bytes, rows, bytes)
}

func (s *GPUTransfer) inFrame(f *Frame) []byte {
	rows, bytes := s.extent(f)
	return unsafe.Slice((*byte)(f.pointer(s.Host)), (rows-1)*s.HostStride+bytes)
}

func copyStrided(to []byte, toStride int, from []byte, fromStride, rows, bytes int) {
	if toStride == bytes && fromStride == bytes {
		rows, bytes = 1, rows*bytes
	}
	for i := range rows {
		copy(to[i*toStride:][:bytes], from[i*fromStride:])
	}
}

func roundUp(n, multiple int) int { return ceilDiv(n, multiple) * multiple }
