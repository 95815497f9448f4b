package runtime

// band is a large tensor on its way through some steps, in blocks that threads can share out.
type band struct {
	caller *Frame
	loops  *Kernel
	steps  func(*Frame)

	job   job // runs the loops for this frame's part, and holds the present block
	first int // the stopwatch's place at the first step
}

// Band takes one block at a time of some loops through some steps, so that it stays in the cache from one to the next.
func (f *Frame) Band(loops *Kernel, steps func(*Frame)) {
	b := &f.band
	b.caller, b.loops, b.steps, b.first = f, loops, steps, f.watch.place()
	parts := min(b.job.settle(loops, f.symbols).threads(), b.job.parts)
	if parts > 1 {
		parts = min(parts, f.freeThreads())
	}
	f.inParts(b, 1+len(f.enlist(max(parts, 1))))
}

func (b *band) do(part, parts int, _ *Args) {
	f := b.caller.part(part)
	j := &f.band.job
	if j.code == nil {
		j.code = f.doBlock
	}
	if part > 0 {
		f.band.steps = b.steps
		j.settle(b.loops, f.symbols)
	}
	j.first = f.job.first
	j.do(part, parts, &j.args)
}

func (f *Frame) doBlock(*Args) {
	f.watch.goBack(f.band.first)
	f.band.steps(f)
}
