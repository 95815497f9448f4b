package runtime

import (
	goruntime "runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

// pool lends out the frames of one program: at most one for each core, kept for the life of the model.
// A sync.Pool would drop them at each collection, and would grow with the goroutines.
type pool struct {
	seats atomic.Pointer[[]*seat]
	hints [64]atomic.Int32 // the seat that goroutines with a given hash last took, so that they do not collide
	grow  sync.Mutex
}

// seat is a frame and, while it is in use, the weights that it reads.
type seat struct {
	reading atomic.Pointer[snapshot]
	frame   *Frame
	_       [2 * cacheLine]byte
}

func (s *seat) leave() { s.reading.Store(nil) }

// take claims a seat to read s from. It returns nil if there is one for each core and all are taken.
func (p *pool) take(s *snapshot) *seat {
	hint := &p.hints[uint32(uintptr(unsafe.Pointer(&s))>>11)*0x9e3779b9>>26] // a goroutine is known by its stack
	seats := p.all()
	for i, at := 0, int(hint.Load()); i < len(seats); i, at = i+1, at+1 {
		if at >= len(seats) {
			at = 0
		}
		if seats[at].reading.CompareAndSwap(nil, s) {
			if i > 0 {
				hint.Store(int32(at))
			}
			return seats[at]
		}
	}
	if len(seats) >= goruntime.GOMAXPROCS(0) {
		return nil
	}
	p.grow.Lock()
	if len(p.all()) == len(seats) {
		more := append(seats[:len(seats):len(seats)], new(seat))
		p.seats.Store(&more)
	}
	p.grow.Unlock()
	return p.take(s)
}

func (p *pool) all() []*seat {
	if seats := p.seats.Load(); seats != nil {
		return *seats
	}
	return nil
}

// dropFrames forgets the frames that are free. It takes each seat for a moment, as a reader of s.
func (p *pool) dropFrames(s *snapshot) {
	for _, seat := range p.all() {
		if seat.reading.CompareAndSwap(nil, s) {
			seat.frame = nil
			seat.leave()
		}
	}
}
