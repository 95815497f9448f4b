package runtime

import (
	"math"
	"unsafe"
)

// Program is a plan for one use of a net.
type Program struct {
	Slot    int    // its place among the programs that predict
	Packing int    // the first of them that has the same Prepared region
	Batch   int    // the most examples that prediction gives it at once
	Work    Cycles // of one example

	Prepared, Scratch, PerExample, Banded int // the sizes of its regions

	In, Out  []Port // the fields of the caller's structs, in order
	State    []Carry
	Shortest []int // the least that each of the net's Lengths may be

	Prepare func(*Frame) // fills the Prepared region; nil if that is empty
	Stages  []func(*Frame)
}

// Frame is the working memory of one call.
type Frame struct {
	// Time is the step that the present recurrence is at.
	Time Address

	job       job
	net       *Net
	regions   regions
	weights   parts
	symbols   []int
	capacity  int // how many examples there is room for
	examples  int
	measured  []measured
	recurring bool
	sweep     sweep
	band      band
	program   *Program
	helpers   []*Frame // for the other threads of a sweep or a band
	team      team
	threads   int
	watch     *stopwatch                        // set while profiling
	renumber  func(lookup int, row int32) int32 // set in training
	settings  settings
}

// settings is the Settings region. Kernels rely on its layout.
type settings struct {
	examples, rate     float32
	step, seed         int32
	share, isFirstTurn float32 // of a batch whose examples take turns, because their lengths differ
	epoch, epochs      float32
	lengths            [maxLengths]float32
}

func newFrame(m *Model, p *Program) *Frame {
	// The spare room keeps the symbols of two frames off one cache line.
	f := &Frame{net: m.net, program: p, symbols: make([]int, int(FirstDerived)+len(m.net.Derived)+cacheLine/4)}
	f.set(Scratch, allocate(p.Scratch))
	f.set(Banded, allocate(p.Banded))
	f.regions[Sums>>regionShift] = f.regions[Scratch>>regionShift]
	f.set(Tables, asBytes(m.tables))
	f.regions[Settings>>regionShift] = unsafe.Pointer(&f.settings)
	return f
}

// enlist makes sure of a frame for each of some parts, all on f's memory but for the regions that a thread has to itself.
func (f *Frame) enlist(parts int) (helpers []*Frame) {
	for len(f.helpers) < parts-1 {
		helper := &Frame{threads: 1, symbols: make([]int, len(f.symbols))}
		helper.set(Banded, allocate(f.program.Banded))
		f.helpers = append(f.helpers, helper)
	}
	for _, helper := range f.helpers[:parts-1] {
		copy(helper.regions[:Sums>>regionShift], f.regions[:])
		copy(helper.symbols, f.symbols)
		helper.weights = f.weights
		helper.capacity, helper.job.first, helper.job.args.Start[sweepStart] = f.capacity, f.job.first, f.job.args.Start[sweepStart]
	}
	return f.helpers[:parts-1]
}

// part returns the frame that does one part of a sweep or a band.
func (f *Frame) part(i int) *Frame {
	if i == 0 {
		return f
	}
	return f.helpers[i-1]
}

// inParts does the parts of a task side by side, so that each of their steps stays on one thread.
func (f *Frame) inParts(t task, parts int) {
	if parts == 1 {
		t.do(0, 1, nil)
		return
	}
	threads := f.threads
	f.threads = 1
	share(t, parts, nil)
	f.threads = threads
}

// Len returns the value of a symbol.
func (f *Frame) Len(s Symbol) int { return f.symbols[s] }

// Recur moves Time on to the next of some steps, and returns false after the last.
func (f *Frame) Recur(steps int, reversed bool) bool {
	first, last, direction := Address(0), Address(steps-1), Address(1)
	if reversed {
		first, last, direction = last, first, -direction
	}
	f.watch.repeat(f.recurring && f.Time != last)
	if !f.recurring {
		f.recurring, f.Time = true, first
	} else {
		f.recurring, f.Time = f.Time != last, f.Time+direction
	}
	return f.recurring
}

// Run does one step.
func (f *Frame) Run(k *Kernel, operands ...Address) {
	for i, at := range operands {
		f.job.args.Pointers[i] = f.pointer(at)
	}
	code := k.Code[CurrentTarget()]
	if code == nil {
		code = k.Code[Portable]
	}
	j := &f.job
	j.code, j.backwards = code, k.Alternates && f.Time%2 == 1
	switch {
	case k.InBand > 0:
		j.settle(k, f.symbols)
		j.doBlock(&f.band.job.args, k.InBand)
	case j.args.whole(k, f.symbols, j.first):
		code(&j.args)
	case j.settle(k, f.symbols) < 2*workPerThread, j.parts == 1, f.threads == 1:
		j.do(0, 1, &j.args)
	default:
		j.operands = len(operands)
		share(j, min(f.freeThreads(), j.parts, j.work.threads()), &j.args)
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
