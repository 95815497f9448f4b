package runtime

// team is the frames that take a batch's chunks through a program side by side. The caller copies
// all examples in and out, so that no other thread sees its memory.
type team struct {
	program *Program
	frames  []*Frame // starting with the caller's
	seats   []*seat  // of the others
}

// recruit adds the free seats, up to one for each free thread, if each would have enough to do.
// A batch of one chunk is better shared out step by step, where each thread reads only some of the weights.
func (m *Model) recruit(t *team, s *snapshot, examples int) {
	p, f := t.program, t.frames[0]
	if f.threads == 1 || examples <= min(m.net.Chunk, p.Batch) && m.net.Lengths == nil || int64(p.Batch)*p.Work < workPerThread/2 {
		return
	}
	wanted := int(min(int64(f.freeThreads()), int64(examples), int64(examples)*p.Work/workPerThread))
	for tries := 2 * wanted; len(t.frames) < wanted && tries > 0; tries-- {
		if seat := m.pools[p.Slot].take(s); seat != nil {
			t.seats, t.frames = append(t.seats, seat), append(t.frames, m.furnish(seat, p))
			seat.frame.threads = 1
		}
	}
}

func (t *team) dismiss() {
	for _, seat := range t.seats {
		seat.reading.Store(nil)
	}
}

// run predicts on the first frames.
func (t *team) run(frames int, watch *stopwatch) {
	f := t.frames[0]
	if frames > 1 {
		threads := f.threads
		f.threads = 1
		share(t, frames, nil)
		f.threads = threads
		return
	}
	f.watch = watch
	watch.restart()
	t.do(0, 1, nil)
	f.watch = nil
}

func (t *team) do(frame, _ int, _ *Args) { t.program.Stages[0](t.frames[frame]) }
