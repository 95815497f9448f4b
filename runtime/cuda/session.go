package cuda

import (
	"runtime"
	"time"
)

// Session is one user's share of a card. Its other methods may be called only between Enter and Leave.
// After one of them has failed the rest do nothing, and Leave returns the error.
// What a session owns is freed once nothing refers to the session.
type Session struct {
	caller
	Card  *Card
	owned map[resource]bool
}

// resource is something of the driver's, and the function that frees it.
type resource struct {
	handle uintptr
	free   function
}

// NewSession returns a session that owns nothing.
func (c *Card) NewSession() *Session {
	s := &Session{Card: c, owned: map[resource]bool{}}
	runtime.SetFinalizer(s, (*Session).abandon)
	return s
}

// Enter waits for the card. The driver knows the context by the thread, so the goroutine stays on that until Leave.
func (s *Session) Enter() {
	s.Card.lock.Lock()
	runtime.LockOSThread()
	s.call(cuCtxSetCurrent, s.Card.context)
}

// Leave returns the first error since Enter. Queued work goes on.
func (s *Session) Leave() error {
	err := s.err
	s.err = nil
	runtime.UnlockOSThread()
	s.Card.lock.Unlock()
	return err
}

func (s *Session) own(handle uintptr, free function) uintptr {
	if handle != 0 {
		s.owned[resource{handle, free}] = true
	}
	return handle
}

// release frees a resource, if the session owns it, once no queued work can need it.
func (s *Session) release(r resource) {
	if s.owned[r] {
		delete(s.owned, r)
		s.Synchronize()
		s.check(r.free, s.status(r.free, r.handle))
	}
}

// abandon must not wait for the card, since whoever has that may be waiting for this memory.
func (s *Session) abandon() {
	s.Card.litterLock.Lock()
	defer s.Card.litterLock.Unlock()
	for r := range s.owned {
		s.Card.litter = append(s.Card.litter, r)
	}
	go func() {
		s.Enter()
		s.sweep()
		_ = s.Leave() // a card that has failed will say so to its next user
	}()
}

// sweep frees what abandoned sessions owned.
func (s *Session) sweep() {
	s.Card.litterLock.Lock()
	litter := s.Card.litter
	s.Card.litter = nil
	s.Card.litterLock.Unlock()
	for _, r := range litter {
		s.own(r.handle, r.free)
		s.release(r)
	}
}

// collect frees the memory of unused sessions at once. Go does not know how much they hold, and so is in no hurry.
func (s *Session) collect() {
	const forFinalizers = 50 * time.Millisecond
	runtime.GC()
	time.Sleep(forFinalizers)
	s.sweep()
}
