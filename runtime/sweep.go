package runtime

// maxSweepParts bounds the copies of a sweep's sums, which one thread must add up.
const maxSweepParts = 16

// sweep is a batch on its way through some steps, in parts that threads can share out.
type sweep struct {
	examples, block int
	steps           func(*Frame)
	sums            []Buffer
	caller          *Frame
}

// Sweep takes a few examples at a time through some steps, so that they stay in the cache from one to the next.
// The number of parts, and so the rounding of the sums, depends only on the limit on threads.
func (f *Frame) Sweep(block int, steps func(*Frame), sums ...Buffer) {
	s := &f.sweep
	s.caller, s.examples, s.block, s.steps, s.sums = f, f.examples, block, steps, append(s.sums[:0], sums...)
	helpers := f.enlist(min(f.threadLimit(), s.blocks(), maxSweepParts))
	for _, helper := range helpers {
		if helper.regions[Sums>>regionShift] == nil {
			helper.set(Sums, allocate(f.program.Scratch))
		}
	}
	f.inParts(s, 1+len(helpers))
	f.job.first, f.symbols[BatchSize] = 0, f.examples

	for _, helper := range helpers {
		for _, sum := range s.sums {
			total, part := f.floats(sum), helper.floats(sum)
			for i := range total {
				total[i] += part[i]
			}
		}
	}
}

func (s *sweep) blocks() int { return ceilDiv(s.examples, s.block) }

func (s *sweep) do(part, parts int, _ *Args) {
	f := s.caller.part(part)
	for i := 0; part > 0 && i < len(s.sums); i++ {
		clear(f.floats(s.sums[i]))
	}
	start, end := part*s.blocks()/parts*s.block, min((part+1)*s.blocks()/parts*s.block, s.examples)
	for first := start; first < end; first += s.block {
		// Each block reuses the rows of the local buffers that belong to the part's first.
		f.job.first, f.job.args.Start[sweepStart], f.symbols[BatchSize] = first, first-start, min(s.block, end-first)
		f.watch.repeat(first > start)
		s.steps(f)
	}
}
