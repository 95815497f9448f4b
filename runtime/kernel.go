package runtime

import "unsafe"

// Args is what one call of a kernel works on. Assembly relies on its layout.
type Args struct {
	Start, Count [8]int // of the block, along each of the kernel's Loops; the last Start is how far a sweep's local buffers lag
	Pointers     [160]unsafe.Pointer
}

const sweepStart = len(Args{}.Start) - 1

// Code holds a kernel's function for each target. Where one is missing, the portable one serves.
type Code [targetCount]func(*Args)

// Kernel is one fused step of a net. Its outer loops are here in Go, so that each call into assembly is short.
type Kernel struct {
	Code       Code
	Loops      []Loop // outermost first
	Alternates bool   // on every other step of time, its outermost loop runs backwards
	InBand     int    // how many of the loops a band has taken over
	Work       Cycles // to be multiplied by the length of each symbolic loop
}

// Loop covers an axis, a block at each call.
type Loop struct {
	Length int
	Symbol Symbol // if not 0, it gives the length
	Block  int    // 0 for all at once
	Serial bool   // the blocks write to the same memory, so one thread must take them all
}

// job is a kernel with its lengths settled. Its parts are the combinations of blocks that are not serial.
type job struct {
	code  func(*Args)
	loops [8]Loop
	depth int
	parts int
	work  Cycles
	first int // the example that the batch starts at

	// backwards turns the outermost loop round, so that it starts on the weights that the last run left in the cache.
	backwards bool

	operands int
	args     Args
}

// whole describes all of a kernel as one block, and reports whether it is.
func (args *Args) whole(k *Kernel, symbols []int, first int) bool {
	for i := range k.Loops {
		loop, start := &k.Loops[i], 0
		length := loop.Length + symbols[loop.Symbol]
		if loop.Symbol == BatchSize {
			start = first
		}
		if args.Start[i], args.Count[i] = start, length; loop.Block > 0 && length > loop.Block {
			return false
		}
	}
	return true
}

// settle fills in the job and returns its work.
func (j *job) settle(k *Kernel, symbols []int) Cycles {
	j.depth, j.parts, j.work = len(k.Loops), 1, k.Work
	for i, loop := range k.Loops {
		if loop.Symbol != 0 {
			loop.Length = symbols[loop.Symbol]
			j.work *= Cycles(loop.Length)
		}
		if loop.Block == 0 {
			loop.Block = loop.Length
		}
		if !loop.Serial && loop.Length > loop.Block {
			j.parts *= loop.blocks()
		}
		j.loops[i] = loop
	}
	return j.work
}

func (l *Loop) blocks() int { return ceilDiv(l.Length, l.Block) }

// do runs one of several equal shares of the calls.
func (j *job) do(share, shares int, spare *Args) {
	if spare != &j.args {
		copy(spare.Pointers[:], j.args.Pointers[:j.operands])
		spare.Start[sweepStart] = j.args.Start[sweepStart]
	}
	j.descend(spare, 0, 0, j.parts, share*j.parts/shares, (share+1)*j.parts/shares)
}

// doBlock runs the calls that lie in a band's present block of the outermost loops.
func (j *job) doBlock(block *Args, depth int) {
	for i := 0; i < depth; i++ {
		start, count := block.Start[i], block.Count[i]
		if j.loops[i].Symbol == 0 {
			count = min(count, j.loops[i].Length-start)
		}
		if j.args.Start[i], j.args.Count[i] = start, count; count <= 0 {
			return
		}
	}
	j.descend(&j.args, depth, 0, j.parts, 0, j.parts)
}

// descend runs the loops from one depth inwards. They hold count parts from first on; it does those in [from, to).
func (j *job) descend(args *Args, depth, first, count, from, to int) {
	if depth == j.depth {
		j.code(args)
		return
	}
	loop, base, step := &j.loops[depth], 0, 0
	if loop.Symbol == BatchSize {
		base = j.first
	}
	if !loop.Serial && loop.Length > loop.Block {
		count /= loop.blocks()
		step = count
	}
	start, stride := 0, loop.Block
	if depth == 0 && j.backwards {
		last := loop.blocks() - 1
		start, stride, first, step = last*stride, -stride, first+last*step, -step
	}
	for ; start >= 0; start, first = start+stride, first+step {
		if first < to && first+count > from {
			args.Start[depth], args.Count[depth] = base+start, min(loop.Block, loop.Length-start)
			j.descend(args, depth+1, first, count, from, to)
		}
		if start+stride >= loop.Length {
			return
		}
	}
}
