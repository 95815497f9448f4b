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
	leases atomic.Pointer[[]*lease]
	hints  [64]atomic.Int32 // the lease that goroutines with a given hash last took, so that they do not collide
	grow   sync.Mutex
	team   teamMemory
}

// teamMemory holds the memory of a program's team, which serves one of its frames at a time.
type teamMemory struct {
	sync.Mutex
	run task // a *teamRun; the interface keeps its code out of programs that have no team
}

// lease is a frame and, while it is in use, the weights that it reads.
type lease struct {
	reading atomic.Pointer[snapshot]
	frame   *Frame
	_       [2 * cacheLine]byte
}

func (s *lease) release() { s.reading.Store(nil) }

// take claims a lease to read s from. It returns nil if there is one for each core and all are taken.
func (p *pool) take(s *snapshot) *lease {
	hint := &p.hints[uint32(uintptr(unsafe.Pointer(&s))>>11)*0x9e3779b9>>26] // a goroutine is known by its stack
	leases := p.all()
	for i, at := 0, int(hint.Load()); i < len(leases); i, at = i+1, at+1 {
		if at >= len(leases) {
			at = 0
		}
		if leases[at].reading.CompareAndSwap(nil, s) {
			if i > 0 {
				hint.Store(int32(at))
			}
			return leases[at]
		}
	}
	if len(leases) >= goruntime.GOMAXPROCS(0) {
		return nil
	}
	p.grow.Lock()
	if len(p.all()) == len(leases) {
		more := append(leases[:len(leases):len(leases)], new(lease))
		p.leases.Store(&more)
	}
	p.grow.Unlock()
	return p.take(s)
}

func (p *pool) all() []*lease {
	if leases := p.leases.Load(); leases != nil {
		return *leases
	}
	return nil
}

// dropFrames forgets the frames that are free. It takes each lease for a moment, as a reader of s.
func (p *pool) dropFrames(s *snapshot) {
	for _, lease := range p.all() {
		if lease.reading.CompareAndSwap(nil, s) {
			lease.frame = nil
			lease.release()
		}
	}
}
