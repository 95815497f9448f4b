package runtime

// shards is the frames that take a batch's chunks through a program side by side. The caller copies
// all examples in and out, so that no other thread sees its memory.
type shards struct {
	program *Program
	frames  []*Frame // starting with the caller's
	leases  []*lease // of the others

	extremes []int // the examples that the program's Screen has caught
}

// addShards adds a frame for each free thread, if each would have enough to do.
// A batch of one chunk is better shared out step by step, where each thread reads only some of the weights.
func (m *Model) addShards(t *shards, s *snapshot, examples int) {
	p, f := t.program, t.frames[0]
	isOneChunk := examples <= min(m.net.Chunk, p.Batch) && m.net.Lengths == nil
	if f.threads == 1 || isOneChunk || Cycles(p.Batch)*p.Work < workPerThread/2 {
		return
	}
	wanted := min(f.freeThreads(), examples, (Cycles(examples) * p.Work).threads())
	for len(t.frames) < wanted {
		lease := m.shardPools[p.Slot].take(s)
		if lease == nil {
			return
		}
		t.leases, t.frames = append(t.leases, lease), append(t.frames, m.frameOf(lease, p))
		lease.frame.threads = 1
	}
}

func (t *shards) release() {
	for _, lease := range t.leases {
		lease.release()
	}
}

// predict takes a sorted batch through the program, a chunk on each frame at a time.
// Where there is no out, it returns the sum of the examples' losses.
func (t *shards) predict(b Records, out Records, watch *stopwatch) (loss float64, err error) {
	p, f := t.program, t.frames[0]
	t.extremes = t.extremes[:0]
	if p.Convoys != nil {
		return p.Convoys(t, b.lent(), out.lent(), watch)
	}
	for first, alike := 0, 0; first < b.count; {
		done, busy := first, 0
		for ; busy < len(t.frames) && first < b.count; busy++ {
			if alike == 0 {
				alike = f.alike(first, b.count)
			}
			count := f.chunk(p, first, alike, len(t.frames)-busy, len(t.frames))
			if err := t.frames[busy].load(p, b, f, first, count); err != nil {
				return 0, err
			}
			first, alike = first+count, alike-count
		}
		t.run(busy, watch)
		if f.fault != nil {
			return 0, f.fault
		}
		for _, member := range t.frames[:busy] {
			loss += t.collect(member, done, out)
			done += member.examples
		}
	}
	return loss, nil
}

// collect takes the results of a frame's examples, which start at first among the sorted ones.
// Where there is no out, it returns the sum of their losses.
func (t *shards) collect(member *Frame, first int, out Records) (loss float64) {
	if t.program.Screen != nil {
		t.screen(member, first)
	}
	if out.count == 0 {
		return float64(member.examples) * float64(member.loss(member.program))
	}
	member.get(member.program.Out, t.frames[0], first, out)
	return 0
}

// run predicts on the first frames.
func (t *shards) run(frames int, watch *stopwatch) {
	f := t.frames[0]
	f.watch = watch
	watch.restart()
	f.inParts(t, frames)
	f.watch = nil
}

func (t *shards) do(frame, _ int, _ *Args) {
	f := t.frames[frame]
	f.program.Stages[0](f)
}
