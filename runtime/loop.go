package runtime

const (
	maxLoopDepth  = 2
	maxLoopRanges = 5 // of a loop and those around it

	// maxSumParts bounds the copies of a loop's sums.
	maxSumParts = 16
)

// Loop takes one block at a time of some ranges through its body: a step of a recurrence, or as many examples
// or rows as stay in the cache from one kernel to the next.
type Loop struct {
	Ranges     []Range // outermost first; any that are serial come last
	Reversed   bool
	ByExamples bool     // it is a recurrence, which each thread takes some of the examples through
	Uneven     bool     // later blocks take longer, so threads take every so many and not a run
	Work       Cycles   // as a Kernel's
	Sums       []Buffer // what every block adds to
}

// cursor is how far the loops around the present step have come.
type cursor struct {
	// At holds how far along each of their ranges the present block starts.
	At [maxLoopRanges]Address

	// Past is how many steps a stream has had before the call.
	Past Address

	blocks        [maxLoopRanges]interval
	depth, ranges int
}

// interval is a part of an axis.
type interval struct{ origin, count int }

// loopRun is a loop under way. Threads take runs of its blocks.
type loopRun struct {
	*Loop
	caller    *Frame
	body      func(*Frame)
	extents   [maxLoopRanges]interval
	shared    int // the combinations of blocks that threads may share
	serial    int // the turns of each
	firstStep int // where the stopwatch is at the start of the body

	isAdding [maxSumParts]bool // a part has taken its blocks, and next adds up its share of the sums
}

// Loop runs a body for each block of a loop.
func (f *Frame) Loop(l *Loop, body func(*Frame)) {
	run, work := &f.loops[f.depth], l.Work
	run.Loop, run.caller, run.body = l, f, body
	run.shared = 1
	run.serial = 1
	run.firstStep = f.watch.place()
	for i := range l.Ranges {
		r, extent := &l.Ranges[i], &run.extents[i]
		extent.count, extent.origin = f.extent(r)
		if r.Serial {
			run.serial *= ceilDiv(extent.count, r.Block)
		} else {
			run.shared *= ceilDiv(extent.count, r.Block)
		}
		if !r.isFixed() {
			work *= Cycles(extent.count)
		}
	}
	if f.members > 0 && f.depth == 0 && !l.Ranges[0].Serial {
		run.take(f, f.member, f.members)
		return
	}
	parts := run.parts(work)
	f.enlist(parts - 1)
	clear(run.isAdding[:])
	f.inParts(run, parts)
	if !run.sharesSums(parts) {
		run.addSums(0, 1, parts)
	}
}

// parts returns how many threads share the loop. Sums round differently in each number of parts,
// so with those it depends only on the limit, and not on what other callers are doing.
func (run *loopRun) parts(work Cycles) int {
	switch examples := run.caller.symbols[BatchSize]; {
	case run.ByExamples && examples >= 2*leastExamples:
		work *= Cycles(examples * run.serial)
		return max(min(run.caller.freeThreads(), examples/leastExamples, work.threads()), 1)
	case run.Ranges[0].Serial:
		return 1
	case run.Sums != nil:
		return min(run.caller.threadLimit(), run.shared, maxSumParts)
	case work < 2*workPerThread:
		return 1
	}
	return min(run.caller.freeThreads(), run.shared, work.threads())
}

// sharesSums reports whether there is so much to add up that threads should meet again for it.
func (run *loopRun) sharesSums(parts int) bool {
	const manyBytes = 16 << 10
	bytes := 0
	for _, sum := range run.Sums {
		bytes += sum.Size
	}
	return bytes*(parts-1) >= manyBytes
}

// addSums adds one share of each helper's sums to the caller's. Each element meets its terms in the order of the parts.
func (run *loopRun) addSums(share, shares, parts int) {
	for _, helper := range run.caller.helpers[:parts-1] {
		for _, sum := range run.Sums {
			total := run.caller.floats(sum)
			from, to := portion(len(total), cacheLine/floatBytes, share, shares)
			total = total[from:to]
			for i, term := range helper.floats(sum)[from:to] {
				total[i] += term
			}
		}
	}
}

func (run *loopRun) do(part, parts int, _ *Args) (again bool) {
	if run.Sums != nil && run.isAdding[part] {
		run.addSums(part, parts, parts)
		return false
	}
	f := run.caller
	if part > 0 {
		f = f.helper(part)
		if run.Sums != nil {
			f.reserve(Sums, f.program.Scratch)
		}
		for _, sum := range run.Sums {
			clear(f.bytes(sum))
		}
	}
	if run.ByExamples && parts > 1 {
		f.member, f.members = part, parts
		run.take(f, 0, 1)
		f.members = 0
		return false
	}
	run.take(f, part, parts)
	if !run.sharesSums(parts) {
		return false
	}
	run.isAdding[part] = true
	return true
}

// take runs one part of the blocks on a frame.
func (run *loopRun) take(f *Frame, part, parts int) {
	first := f.ranges
	f.depth++
	f.ranges += len(run.Ranges)
	from, to := portion(run.shared, 1, part, parts)
	step := 1
	if run.Uneven {
		from, to, step = part, run.shared, parts
	}
	for i := from; i < to; i += step {
		for turn := i * run.serial; turn < (i+1)*run.serial; turn++ {
			run.moveTo(&f.cursor, first, turn)
			f.watch.goBack(run.firstStep)
			run.body(f)
		}
	}
	f.depth--
	f.ranges = first
}

// moveTo sets the block of one turn in each of the loop's ranges, which are numbered from first.
func (run *loopRun) moveTo(p *cursor, first, turn int) {
	if run.Reversed {
		turn = run.shared*run.serial - 1 - turn
	}
	for i := len(run.Ranges) - 1; i >= 0; i-- {
		size, extent, index := run.Ranges[i].Block, &run.extents[i], turn
		if i > 0 {
			blocks := ceilDiv(extent.count, size)
			index, turn = turn%blocks, turn/blocks
		}
		start := index * size
		p.At[first+i] = Address(start)
		p.blocks[first+i] = interval{extent.origin + start, min(size, extent.count-start)}
	}
}
