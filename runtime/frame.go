package runtime

import (
	"fmt"
	"math"
	goruntime "runtime"
	"unsafe"
)

// Address is a region plus a number of elements.
type Address uint64

// The regions of memory that a step may use.
const (
	Weights    Address = iota << regionShift // parameters and buffers; in training also the optimiser's state
	Prepared                                 // the weights, folded and packed for prediction
	Tables                                   // constants
	Settings                                 // the batch's size, the rate, the step and the seed
	Scratch                                  // values that the examples share
	PerExample                               // values that have a batch axis

	// Each counts one element for each example that the frame has room for.
	Each Address = 1 << 31

	regionShift = 61
)

// Program is a plan for one use of a net.
type Program struct {
	Slot  int // its place among the programs that predict
	Batch int // the most examples that prediction gives it at once

	Prepared, Scratch, PerExample int // the sizes of its regions

	In, Out []Port // the fields of the caller's structs, in order

	Prepare func(*Frame) // fills the Prepared region; nil if that is empty
	Stages  []func(*Frame)
}

// Port is where a program keeps one field of each example.
type Port struct {
	Name        string
	At          Address
	Len, Stride int
	Classes     int // if positive, each element must be an int32 below it
}

// Words views structs of 4-byte fields as one slice.
func Words[T any](records []T) []float32 {
	var record T
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(records))), len(records)*int(unsafe.Sizeof(record)/4))
}

// One views a value as a slice, which is empty for nil.
func One[T any](record *T) []T {
	if record == nil {
		return nil
	}
	return unsafe.Slice(record, 1)
}

func width(ports []Port) (words int) {
	for i := range ports {
		words += ports[i].Len
	}
	return words
}

// Frame is the working memory of one call.
type Frame struct {
	args     Args
	job      job
	regions  [8]unsafe.Pointer
	capacity int // how many examples there is room for
	examples int
	sweeping bool
	symbols  [symbolCount]int
	threads  int
	watch    *stopwatch // set while profiling
	settings struct {
		examples, rate float32
		step, seed     int32
	}
}

func newFrame(p *Program, tables []float32) *Frame {
	f := new(Frame)
	f.set(Scratch, allocate(p.Scratch))
	f.set(Tables, tables)
	f.regions[Settings>>regionShift] = unsafe.Pointer(&f.settings)
	return f
}

func (f *Frame) set(region Address, memory []float32) {
	f.regions[region>>regionShift] = unsafe.Pointer(unsafe.SliceData(memory))
}

// begin makes room for a batch.
func (f *Frame) begin(p *Program, examples int) {
	if examples > f.capacity {
		f.set(PerExample, allocate(p.PerExample*examples))
		f.capacity = examples
	}
	f.examples, f.symbols[BatchSize], f.settings.examples = examples, examples, float32(examples)
}

// Sweep narrows the batch to its next few examples, so that they stay in the cache from step to step.
// After the last, it restores the whole batch and returns false.
func (f *Frame) Sweep(examples int) bool {
	if f.sweeping {
		f.job.first += f.symbols[BatchSize]
	} else if f.sweeping = true; f.threads != 1 && f.examples > examples && goruntime.GOMAXPROCS(0) > 1 {
		examples = f.examples // a few would leave too little to share out
	}
	if f.job.first == f.examples {
		f.sweeping, f.job.first, f.symbols[BatchSize] = false, 0, f.examples
		return false
	}
	f.symbols[BatchSize] = min(examples, f.examples-f.job.first)
	f.watch.repeat(f.job.first > 0)
	return true
}

func (f *Frame) pointer(at Address) unsafe.Pointer {
	elements := int(at%(1<<regionShift)/Each)*f.capacity + int(at%Each)
	return unsafe.Add(f.regions[at>>regionShift], 4*elements)
}

func (f *Frame) field(port *Port, example int) []float32 {
	return unsafe.Slice((*float32)(unsafe.Add(f.pointer(port.At), 4*example*port.Stride)), port.Len)
}

// put copies in one example. Kernels never see the caller's memory, which can therefore stay on its stack.
func (f *Frame) put(ports []Port, example int, record []float32, number int) error {
	for i := range ports {
		port := &ports[i]
		field := f.field(port, example)
		record = record[copy(field, record):]
		for j := 0; port.Classes > 0 && j < len(field); j++ {
			if class := math.Float32bits(field[j]); class >= uint32(port.Classes) {
				return fmt.Errorf("example %d: %s is %d, but its classes are 0 to %d", number, port.Name, int32(class), port.Classes-1)
			}
		}
	}
	return nil
}

func (f *Frame) get(ports []Port, example int, record []float32) {
	for i := range ports {
		record = record[copy(record, f.field(&ports[i], example)):]
	}
}

// Run does one step.
func (f *Frame) Run(k *Kernel, operands ...Address) {
	for i, at := range operands {
		f.args.Pointers[i] = f.pointer(at)
	}
	code := k.Code[CurrentTarget()]
	if code == nil {
		code = k.Code[Portable]
	}
	if len(k.Loops) == 0 {
		code(&f.args)
	} else {
		f.job.code = code
		if work := f.job.settle(k, &f.symbols); work >= 2*workPerThread && f.job.tasks > 1 {
			share(&f.job, &f.args, work, f.threads)
		} else {
			f.job.run(&f.args, 0, 1)
		}
	}
	f.watch.lap()
}

// ListNonzero writes to list the indices of those of count values that are not zero, and sets NonzeroCount.
func (f *Frame) ListNonzero(count int, values, list Address) {
	indices, found := f.pointer(list), uintptr(0)
	for i, bits := range unsafe.Slice((*uint32)(f.pointer(values)), count) {
		*(*int32)(unsafe.Add(indices, 4*found)) = int32(i)
		found += uintptr((bits&math.MaxInt32 + math.MaxInt32) >> 31) // no branch could predict this
	}
	f.symbols[NonzeroCount] = int(found)
	f.watch.lap()
}
