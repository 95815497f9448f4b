package runtime

import (
	"math"
	"unsafe"
)

// Program is a plan for one use of a net.
type Program struct {
	Slot  int    // its place among the programs that predict
	Batch int    // the most examples that prediction gives it at once
	Chunk int    // if not 0, it takes the place of the Net's
	Work  Cycles // of one example

	LeastShard int // the examples that pay for a thread's reading all the weights

	Temporary, Scratch, PerExample, Private, InnerPrivate int // the sizes of its regions

	In, Out     []Port  // the fields of the caller's structs, in order
	Conversions encoder // nil unless some of In are Encoded
	State       []Carry
	History     *History // nil unless it appends to a stream's caches

	Shortest, Longest []int    // of each of the net's Lengths
	Shorter           *Program // takes shorter examples in less memory; may be nil

	Screen *Screen // nil if it takes any values

	// Convoys is InConvoys if its stage expects a convoy, and otherwise nil.
	Convoys func(t *shards, b, out Records, watch *stopwatch) (loss float64, err error)

	Prepare []Fill // one for each packing that it reads
	Stages  []func(*Frame)
	Layers  []Layer // of the first stage, if it is a Training's Gradient
}

// Frame is the working memory of one call.
type Frame struct {
	cursor
	allowance

	job      job
	net      *Net
	regions  regions
	weights  parts
	owned    [len(regions{})][]byte // the memory of the regions that are its own
	symbols  []int
	capacity int // how many examples there is room for
	examples int
	measured []measured
	encoded  [][][]int32 // what each example's strings and times were converted to
	loops    [maxLoopDepth]loopRun
	program  *Program
	helpers  []*Frame // for the other threads of a loop
	copying  copying
	briefing briefing
	shards   shards
	convoy   *convoy
	watch    *stopwatch                        // set while profiling
	renumber func(lookup int, row int32) int32 // set in training
	settings settings

	team            *teamMemory
	member, members int // its place among threads that part the ranges with a Grain

	// Stages that run on a device use these.
	snapshot *snapshot    // whose weights it predicts with
	caches   remoteCaches // of a stream
	fault    error        // why the last stage failed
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
	f := &Frame{net: m.net, symbols: make([]int, int(FirstDerived)+len(m.net.Derived)+cacheLine/4)}
	f.team = &m.pools[p.Slot].team
	f.adopt(p.fitting(&[maxLengths]int{}), 0)
	f.set(Tables, asBytes(m.tables))
	f.regions[Settings>>regionShift] = unsafe.Pointer(&f.settings)
	return f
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
