package cuda

import (
	"fmt"
	"runtime"
	"unsafe"
)

// Pointer is an address as kernels see it.
type Pointer uint64

// Plus returns the address some bytes further on.
func (p Pointer) Plus(bytes int) Pointer { return p + Pointer(bytes) }

// Pinned is memory of the host that the card can reach by itself.
type Pinned struct {
	Bytes []byte
	At    Pointer
}

// Allocate returns memory of the card, aligned to 256 bytes and not cleared. An error would name the purpose.
func (s *Session) Allocate(bytes int, purpose string) Pointer {
	if s.Failed() {
		return 0
	}
	size := uintptr(max(bytes, 1)) // the driver refuses 0
	status := s.status(cuMemAlloc, s.result(0), size)
	if status == errorOutOfMemory {
		s.collect()
		status = s.status(cuMemAlloc, s.result(0), size)
	}
	if status == errorOutOfMemory {
		s.Fail(fmt.Errorf("%v has too little memory: %s are free, but %s are needed for %s", s.Card, spellBytes(s.FreeBytes()), spellBytes(bytes), purpose))
	}
	s.check(cuMemAlloc, status)
	if s.Failed() {
		return 0
	}
	return Pointer(s.own(uintptr(s.results[0]), cuMemFree))
}

func spellBytes(bytes int) string {
	if bytes < 1e9 {
		return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
	}
	return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
}

// Free undoes Allocate. It ignores 0.
func (s *Session) Free(p Pointer) { s.release(resource{uintptr(p), cuMemFree}) }

// FreeBytes returns how much of the card's memory nobody has.
func (s *Session) FreeBytes() int { return int(s.create(cuMemGetInfo, s.result(1))) }

// Pin returns new pinned memory.
func (s *Session) Pin(bytes int) Pinned {
	host := s.own(s.create(cuMemHostAlloc, uintptr(bytes), hostPortable|hostDeviceMap), cuMemFreeHost)
	start := s.created()
	at := s.create(cuMemHostGetDevicePointer, host, 0)
	if s.Failed() {
		return Pinned{}
	}
	return Pinned{unsafe.Slice(start, bytes), Pointer(at)}
}

// Unpin undoes Pin. It ignores the zero value.
func (s *Session) Unpin(p Pinned) {
	s.release(resource{uintptr(unsafe.Pointer(unsafe.SliceData(p.Bytes))), cuMemFreeHost})
}

// Clear queues the zeroing of some bytes.
func (s *Session) Clear(at Pointer, bytes int) {
	s.call(cuMemsetD8Async, uintptr(at), 0, uintptr(bytes), s.Card.work)
}

// Copy queues a copy within the card.
func (s *Session) Copy(to, from Pointer, bytes int) {
	s.call(cuMemcpyDtoDAsync, uintptr(to), uintptr(from), uintptr(bytes), s.Card.work)
}

// Upload copies to the card after the queued work, and waits.
func (s *Session) Upload(to Pointer, from []byte) {
	if len(from) > 0 {
		s.Send(to, from)
		s.Synchronize()
		runtime.KeepAlive(from)
	}
}

// Download copies from the card after the queued work, and waits.
func (s *Session) Download(to []byte, from Pointer) {
	if len(to) > 0 {
		s.call(cuMemcpyDtoHAsync, s.lendBytes(to), uintptr(from), uintptr(len(to)), s.Card.work)
		s.Synchronize()
		runtime.KeepAlive(to)
	}
}

// Send queues a copy from pinned memory, which must not change until that is done.
func (s *Session) Send(to Pointer, from []byte) {
	s.call(cuMemcpyHtoDAsync, uintptr(to), s.lendBytes(from), uintptr(len(from)), s.Card.work)
}

// SendAhead is Send for a copy that runs beside the work that is queued already. Later work waits for it, by the event.
func (s *Session) SendAhead(to Pointer, from []byte, sent Event) {
	s.call(cuMemcpyHtoDAsync, uintptr(to), s.lendBytes(from), uintptr(len(from)), s.Card.copies)
	s.call(cuEventRecord, uintptr(sent), s.Card.copies)
	s.call(cuStreamWaitEvent, s.Card.work, uintptr(sent), 0)
}
