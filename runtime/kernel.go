package runtime

import "unsafe"

const maxRanges = 8

// Args is what one call of a kernel works on. Assembly relies on its layout.
type Args struct {
	Start, Count [maxRanges]int // of the call's block, in each of the kernel's Ranges
	Origin       [maxRanges]int // of those that lie within a loop, along the whole axis
	Pointers     [160]unsafe.Pointer
}

// Code holds a kernel's function for each target. Where one is missing, that of its base serves, or else the portable one.
type Code [targetCount]func(*Args)

func (c *Code) serving(t Target) func(*Args) {
	for c[t] == nil && t != Portable {
		t = targetTable[t].fallback
	}
	return c[t]
}

// Kernel is one fused step of a net. Its outer loops are here in Go, so that each call into assembly is short.
type Kernel struct {
	Code       Code
	Ranges     []Range // outermost first
	Alternates bool    // on every other step of time, its outermost range runs backwards
	ByRows     bool    // threads share out the inner ranges before the outermost
	Work       Cycles  // to be multiplied by the length of each range that is not fixed
}

// Range is an axis that is covered a block at a time.
type Range struct {
	Length int
	Symbol Symbol // if not 0, it gives the length
	Within int    // if not 0, only the present block of that range of the enclosing loops is covered; they count from 1
	Block  int    // 0 for all at once
	Grain  int    // if not 0, a thread may take any part that starts at a multiple of this, as a member of a team does
	Serial bool   // one thread must take all the blocks, in order
}

func (r *Range) isFixed() bool { return r.Symbol == 0 && r.Within == 0 }

// extent returns how much of a range there is to cover, and where that starts on its axis.
func (f *Frame) extent(r *Range) (length, origin int) {
	if r.Within == 0 {
		return r.Length + f.symbols[r.Symbol], 0
	}
	b := &f.blocks[r.Within-1]
	if r.Symbol == 0 {
		return min(b.count, r.Length-b.origin), b.origin
	}
	return b.count, b.origin
}

// Run does one step.
func (f *Frame) Run(k *Kernel, operands ...Address) {
	args := &f.job.args
	for i, at := range operands {
		args.Pointers[i] = f.pointer(at)
	}
	code := k.Code.serving(CurrentTarget())
	isOneCall := true
	for i := range k.Ranges {
		r := &k.Ranges[i]
		length := r.Length + f.symbols[r.Symbol]
		if r.Within > 0 {
			length, args.Origin[i] = f.extent(r)
		}
		start := 0
		if r.Grain > 0 && f.members > 0 {
			start, length = portion(length, r.Grain, f.member, f.members)
			length -= start
		}
		if length <= 0 { // the kernel's axis is shorter than the loop's, or has fewer grains than the team has members
			f.watch.lap()
			return
		}
		args.Start[i], args.Count[i] = start, length
		isOneCall = isOneCall && (r.Block == 0 || length <= r.Block)
	}
	if isOneCall {
		code(args)
	} else {
		f.runBlocks(k, code, len(operands))
	}
	f.watch.lap()
}

// job is a kernel with its lengths settled. Its parts are the combinations of blocks that are not serial.
type job struct {
	code   func(*Args)
	ranges [maxRanges]Range
	starts [maxRanges]int
	depth  int
	parts  int

	// backwards turns the outermost range round, so that it starts on the weights that the last run left in the cache.
	backwards bool
	byRows    bool

	operands int
	args     Args
}

// runBlocks makes the calls of a kernel whose whole extent the job's Args describe.
func (f *Frame) runBlocks(k *Kernel, code func(*Args), operands int) {
	j := &f.job
	j.backwards = k.Alternates && f.At[0]%2 == 1
	work := j.settle(k, code, operands)
	if work < 2*workPerThread || j.parts == 1 || f.threads == 1 {
		j.do(0, 1, &j.args)
	} else {
		threads := min(f.freeThreads(), work.threads())
		j.refine(threads)
		share(j, min(threads, j.parts), f.cores(), &j.args)
	}
}

const (
	// leastExamples is how many a thread needs to reuse the weights that it loads.
	leastExamples = 4

	// tileRows is how many examples a product needs to hide its wait for weights. Fewer take about as long.
	tileRows = 6
)

// refine takes the batch in smaller blocks, if there are fewer parts than threads.
func (j *job) refine(threads int) {
	for i := range j.ranges[:j.depth] {
		if r := &j.ranges[i]; j.parts < threads && r.Symbol == BatchSize && r.Grain > 0 && !r.Serial {
			others := j.parts / r.blocks()
			r.Block = min(r.Block, leastExamples*ceilDiv(r.Length, leastExamples*ceilDiv(threads, others)))
			j.parts = others * r.blocks()
		}
	}
}

// settle gives the job a kernel's ranges, at the lengths that its Args count, and returns their work.
func (j *job) settle(k *Kernel, code func(*Args), operands int) Cycles {
	work := k.Work
	j.byRows = k.ByRows
	j.code = code
	j.operands = operands
	j.depth = len(k.Ranges)
	j.parts = 1
	for i, r := range k.Ranges {
		r.Length = j.args.Count[i]
		j.starts[i] = j.args.Start[i]
		switch {
		case r.Symbol == BatchSize && r.Grain > 0 && i > 0: // inside panels of weights
			work *= Cycles(max(r.Length, tileRows))
		case !r.isFixed():
			work *= Cycles(r.Length)
		}
		if r.Block == 0 {
			r.Block = r.Length
		}
		if r.isShared() {
			j.parts *= r.blocks()
		}
		j.ranges[i] = r
	}
	return work
}

func (r *Range) blocks() int    { return ceilDiv(r.Length, r.Block) }
func (r *Range) isShared() bool { return !r.Serial && r.Length > r.Block }

// do runs one of several equal shares of the calls.
func (j *job) do(share, shares int, spare *Args) (again bool) {
	if spare != &j.args {
		copy(spare.Pointers[:], j.args.Pointers[:j.operands])
		spare.Origin = j.args.Origin
	}
	from, to := share*j.parts/shares, (share+1)*j.parts/shares
	if !j.byRows || shares == 1 {
		j.descend(spare, 0, 0, j.parts, from, to)
		return false
	}
	// The parts are numbered with the outermost range as the last digit.
	r := &j.ranges[0]
	blocks := r.blocks()
	for block := range blocks {
		spare.Start[0] = block * r.Block
		spare.Count[0] = min(r.Block, r.Length-block*r.Block)
		j.descend(spare, 1, 0, j.parts/blocks, ceilDiv(from-block, blocks), ceilDiv(to-block, blocks))
	}
	return false
}

// descend runs the ranges from one depth inwards. They hold count parts from first on; it does those in [from, to).
func (j *job) descend(args *Args, depth, first, count, from, to int) {
	if depth == j.depth {
		j.code(args)
		return
	}
	r, step := &j.ranges[depth], 0
	if r.isShared() {
		count /= r.blocks()
		step = count
	}
	start, stride := 0, r.Block
	if depth == 0 && j.backwards {
		last := r.blocks() - 1
		start, stride = last*stride, -stride
		first, step = first+last*step, -step
	}
	for ; start >= 0; start, first = start+stride, first+step {
		if first < to && first+count > from {
			args.Start[depth] = j.starts[depth] + start
			args.Count[depth] = min(r.Block, r.Length-start)
			j.descend(args, depth+1, first, count, from, to)
		}
		if start+stride >= r.Length {
			return
		}
	}
}
