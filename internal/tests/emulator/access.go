package emulator

import "bytes"

// An access is one thread's use of some bytes.
type access struct {
	warp   *warp
	lane   int
	thread thread
	space  *space
	offset int
	data   []byte
	cells  []cell
}

// A spaceOf picks global or shared memory.
type spaceOf func(w *warp) *space

func globalSpace(w *warp) *space { return &w.block.device.global }

func sharedSpace(w *warp) *space { return &w.block.shared }

// address adds the base and the offset that start at a source.
func (w *warp) address(s *space, source, lane int) uint64 {
	address := w.source(source)[lane] + w.source(source + 1)[lane]
	if s == &w.block.shared {
		return uint64(uint32(address))
	}
	return address
}

// access checks an address. Its result lasts until the next call.
func (w *warp) access(lane int, s *space, address uint64, size, align int) *access {
	r, offset, err := s.find(address, size)
	if err != nil {
		w.failf(lane, "%v", err)
	}
	if address&uint64(align-1) != 0 {
		w.failf(lane, "misaligned address: %#x in %s memory is no multiple of %d", address, s.name, align)
	}
	a := &w.latest
	a.lane = lane
	a.thread = w.thread(lane)
	a.space = s
	a.offset = offset
	a.data = r.data[offset:][:size]
	a.cells = r.cellsOf(offset, size)
	return a
}

func (a *access) fail(problem string) {
	a.warp.failf(a.lane, "offset %d in %s memory %s", a.offset, a.space.name, problem)
}

func (a *access) mustFollow(earlier stamp, verb string) {
	if earlier&inFlight != 0 {
		a.fail("is the target of a cp.async that has not been waited for")
	}
	if !a.warp.follows(a.thread, earlier) {
		a.fail("has a race: " + a.warp.block.culprit(earlier) + " " + verb + " it")
	}
}

func (a *access) read() []byte {
	for i := range a.cells {
		c := &a.cells[i]
		if c.write == never {
			a.fail("was never written")
		}
		a.mustFollow(c.write, "wrote")
		c.read = a.warp.addReader(a.thread, c.read)
	}
	return a.data
}

// mustBeConstant checks a load through the read-only cache, which does not see the launch's own stores.
func (a *access) mustBeConstant() {
	for _, c := range a.cells {
		if c.write.moment() >= a.warp.block.launched {
			a.fail("is loaded as read-only, but this launch wrote it")
		}
	}
}

func (a *access) write(data []byte, kind stamp) {
	changes := !bytes.Equal(a.data, data)
	for i := range a.cells {
		c := &a.cells[i]
		if changes || (c.write|kind)&inFlight != 0 {
			a.mustFollow(c.write, "wrote")
		}
		a.mustFollow(c.read, "read")
		c.write = a.warp.stamp(a.thread) | kind
	}
	copy(a.data, data)
}
