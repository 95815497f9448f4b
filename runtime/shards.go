package runtime

// shards is the frames that take a batch's chunks through a program side by side.
type shards struct {
	program *Program
	frames  []*Frame // starting with the caller's
	leases  []*lease // of the others
	chunks  []chunk  // of the present round, one for each busy frame

	// Each thread copies its own examples in and out, so that they cross between cores no more than they must.
	// Where that is not safe these are empty, and the caller copies all.
	in, out Records

	extremes []int // the examples that the program's Screen has caught
}

// chunk is some of the sorted examples.
type chunk struct {
	first, count int
	err          error // why they could not be loaded
}

// addShards adds a frame for each free thread, if each would have enough to do.
// A batch of one small chunk is better shared out step by step, where each thread reads only some of the weights.
// So are a few long examples.
func (m *Model) addShards(t *shards, s *snapshot, examples int) {
	p, f := t.program, t.frames[0]
	wanted := min(examples, (Cycles(examples) * p.Work).threads())
	if wanted < 2 || Cycles(p.Batch)*p.Work < workPerThread/2 {
		return
	}
	free := f.freeThreads()
	wanted = min(wanted, free)
	isSmallChunk := examples <= min(m.net.Chunk, p.Batch) && examples < wanted*p.LeastShard
	leavesMostIdle := 4*examples <= free && p.Work >= Cycles(free)*longWork
	if m.net.Lengths == nil && (isSmallChunk || leavesMostIdle) {
		return
	}
	for len(t.frames) < wanted {
		lease := m.shardPools[p.Slot].take(s)
		if lease == nil {
			return
		}
		t.leases = append(t.leases, lease)
		t.frames = append(t.frames, m.frameOf(lease, p))
		lease.frame.threads = 1
	}
}

// longWork is enough for a thread to gain from its share of every step of an example.
const longWork Cycles = 1 << 20

func (t *shards) release() {
	t.in, t.out = Records{}, Records{}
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
	if len(t.frames) > 1 && staysPut(b.first) && staysPut(out.first) {
		t.in, t.out = b.lent(), out.lent()
	}
	for first, alike := 0, 0; first < b.count; {
		for t.chunks = t.chunks[:0]; len(t.chunks) < len(t.frames) && first < b.count; {
			if alike == 0 {
				alike = f.alike(first, b.count)
			}
			count := f.chunk(p, first, alike, len(t.frames)-len(t.chunks), len(t.frames))
			t.chunks = append(t.chunks, chunk{first: first, count: count})
			first, alike = first+count, alike-count
		}
		if err := t.round(b, out, watch); err != nil {
			return 0, err
		}
		for i, c := range t.chunks {
			loss += t.account(t.frames[i], c.first, out)
		}
	}
	return loss, nil
}

// round takes each chunk through the program.
func (t *shards) round(b, out Records, watch *stopwatch) error {
	if t.in.count > 0 {
		t.run(len(t.chunks), watch)
		for _, c := range t.chunks {
			if c.err != nil {
				return c.err
			}
		}
		return nil
	}
	f := t.frames[0]
	for i, c := range t.chunks {
		if err := t.frames[i].load(t.program, b, f, c.first, c.count); err != nil {
			return err
		}
	}
	t.run(len(t.chunks), watch)
	if f.fault != nil {
		return f.fault
	}
	for i, c := range t.chunks {
		t.deliver(t.frames[i], c.first, out)
	}
	return nil
}

// deliver copies out the results of a frame's examples, which start at first among the sorted ones.
func (t *shards) deliver(member *Frame, first int, out Records) {
	if out.count > 0 {
		member.get(member.program.Out, t.frames[0], first, out)
	}
}

// account screens those examples. Where there is no out, it returns the sum of their losses.
func (t *shards) account(member *Frame, first int, out Records) (loss float64) {
	if t.program.Screen != nil {
		t.screen(member, first)
	}
	if out.count > 0 {
		return 0
	}
	return float64(member.examples) * float64(member.loss(member.program))
}

// run predicts on the first frames.
func (t *shards) run(frames int, watch *stopwatch) {
	f := t.frames[0]
	f.watch = watch
	watch.restart()
	f.inParts(t, frames)
	f.watch = nil
}

func (t *shards) do(frame, _ int, _ *Args) (again bool) {
	f := t.frames[frame]
	if t.in.count == 0 {
		f.program.Stages[0](f)
		return false
	}
	c := &t.chunks[frame]
	if err := f.load(t.program, t.in, t.frames[0], c.first, c.count); err != nil {
		c.err = err
		return false
	}
	f.program.Stages[0](f)
	t.deliver(f, c.first, t.out)
	return false
}
