package runtime

import (
	"math"
	"math/bits"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/netc/netc/runtime/cuda"
)

// A graph has fixed addresses, so all that differs from one run to the next is in a letter. The host writes that in pinned
// memory and has it copied to a mailbox at the start of the workspace. It lists moves, by which the graph's first kernel fetches
// the examples and its last one returns the results.

// letter is a letterhead, the moves, the packed examples, and room for the results.
type letter struct {
	cuda.Pinned
	parcel     cardBuffer // for examples that do not fit the mailbox
	sent, done cuda.Event

	examplesStart, resultsStart int
	lossOf                      int // if not 0, the post keeps the loss, which is the mean over so many examples
}

// letterhead starts with the Settings region. Kernels rely on its layout.
type letterhead struct {
	settings settings
	halt     uint32       // while it is not 0, no kernel changes a weight
	loss     uint32       // its bits, or unreported
	lossTo   cuda.Pointer // where the host has that field
}

const (
	haltOffset   = int(unsafe.Offsetof(letterhead{}.halt))
	lossOffset   = int(unsafe.Offsetof(letterhead{}.loss))
	lossToOffset = int(unsafe.Offsetof(letterhead{}.lossTo))

	// unreported is a NaN that arithmetic does not give.
	unreported = math.MaxUint32

	// mostInMailbox is the bytes of examples that travel with a letter. The driver queues so small a copy like a launch.
	mostInMailbox = 48 << 10
)

func moveOffset(number int) int {
	return roundUp(int(unsafe.Sizeof(letterhead{})), widestMove) + number*int(unsafe.Sizeof(move{}))
}

func (p *GPUProgram) mailboxBytes() int {
	return roundUp(moveOffset(len(p.In)+len(p.Out))+mostInMailbox, regionAlignment)
}

func (l *letter) head() *letterhead     { return (*letterhead)(unsafe.Pointer(&l.Bytes[0])) }
func (l *letter) move(number int) *move { return (*move)(unsafe.Pointer(&l.Bytes[moveOffset(number)])) }
func (l *letter) fitsMailbox() bool     { return l.resultsStart-l.examplesStart <= mostInMailbox }

// fit makes room for a routine's examples and results.
func (l *letter) fit(s *cuda.Session, r *routine, f *Frame) {
	examples := packedBytes(r.in, f)
	if r.resident != nil {
		examples = roundUp(wordBytes*f.examples, widestMove)
	}
	l.examplesStart = moveOffset(len(r.in) + len(r.out))
	l.resultsStart = l.examplesStart + examples
	if needed := l.resultsStart + packedBytes(r.out, f); needed > len(l.Bytes) {
		s.Unpin(l.Pinned)
		l.Pinned = s.Pin(withSlack(needed))
	}
	if !l.fitsMailbox() && examples > l.parcel.bytes {
		l.parcel.renew(s, withSlack(examples), "the examples of a batch")
	}
	if l.done == 0 {
		l.sent, l.done = s.NewEvent(), s.NewEvent()
	}
}

// withSlack rounds up by at most a quarter, so that lengths that keep growing cause few allocations.
func withSlack(bytes int) int { return roundUp(bytes, 1<<max(bits.Len(uint(bytes))-3, 0)) }

func (l *letter) write(r *routine, at *site) {
	*l.head() = letterhead{settings: at.settings, loss: unreported, lossTo: l.At.Plus(lossOffset)}
	l.lossOf = 0
	delivered := l.parcel.at
	if l.fitsMailbox() {
		delivered = at.locate(Settings).Plus(l.examplesStart)
	}
	if r.resident != nil {
		l.writeNumbers(r, at, delivered)
	} else {
		l.writeExamples(r, at, delivered)
	}
	start := l.resultsStart
	for i := range r.out {
		s := &r.out[i]
		rows, bytes := s.extent(at.Frame)
		*l.move(len(r.in) + i) = newMove(l.At.Plus(start), bytes, at.locate(s.Card), s.CardStride, rows, bytes)
		start += packedBytes(r.out[i:i+1], at.Frame)
	}
}

func (l *letter) writeExamples(r *routine, at *site, delivered cuda.Pointer) {
	start := 0
	for i := range r.in {
		s := &r.in[i]
		s.pack(l.Bytes[l.examplesStart+start:], at.Frame)
		*l.move(i) = s.fetch(at, delivered.Plus(start))
		start += packedBytes(r.in[i:i+1], at.Frame)
	}
}

func (l *letter) writeNumbers(r *routine, at *site, delivered cuda.Pointer) {
	copyWords(unsafe.Pointer(&l.Bytes[l.examplesStart]), at.pointer(numberPort.At), at.examples)
	for i := range r.in {
		*l.move(i) = r.in[i].fetch(at, r.resident[i])
		l.move(i).rows = delivered
	}
}

// fetch returns the move that brings a transfer to its place from where it lies packed.
func (s *GPUTransfer) fetch(at *site, packed cuda.Pointer) move {
	rows, bytes := s.extent(at.Frame)
	return newMove(at.locate(s.Card), s.CardStride, packed, bytes, rows, bytes)
}

func (l *letter) send(s *cuda.Session, mailbox cuda.Pointer) {
	if l.fitsMailbox() {
		s.Send(mailbox, l.Bytes[:l.resultsStart])
		return
	}
	s.SendAhead(l.parcel.at, l.Bytes[l.examplesStart:l.resultsStart], l.sent)
	s.Send(mailbox, l.Bytes[:l.examplesStart])
}

// read gives a frame the results of a letter that is done.
func (l *letter) read(r *routine, f *Frame) {
	start := l.resultsStart
	for i := range r.out {
		r.out[i].unpack(f, l.Bytes[start:])
		start += packedBytes(r.out[i:i+1], f)
	}
}

// post holds a session's letters.
type post struct {
	queued []*letter // oldest first
	spare  []*letter
	losses []turnLoss // of the letters that are done, for whoever has asked for them to take
}

// turnLoss is the mean loss of some examples.
type turnLoss struct {
	mean     float32
	examples int
}

// isFull reports whether the host is far enough ahead to keep the card busy. Large letters stand for long steps.
func (p *post) isFull() bool {
	const fewest, most, large = 3, 16, 4 << 20
	return len(p.queued) >= most || len(p.queued) >= fewest && len(p.queued[0].Bytes) >= large
}

// blank returns the spare letter that await will take, with room for a routine.
func (p *post) blank(s *cuda.Session, r *routine, f *Frame) *letter {
	for p.isFull() {
		p.receive(s)
	}
	if len(p.spare) == 0 {
		p.spare = append(p.spare, new(letter))
	}
	l := p.spare[len(p.spare)-1]
	l.fit(s, r, f)
	return l
}

// await notes that a letter is done once all work is that has been queued.
func (p *post) await(s *cuda.Session, l *letter) {
	s.Record(l.done)
	p.spare = p.spare[:len(p.spare)-1]
	p.queued = append(p.queued, l)
}

// receive waits for the oldest letter.
func (p *post) receive(s *cuda.Session) {
	l := p.queued[0]
	s.Wait(l.done)
	if l.lossOf > 0 && !s.Failed() {
		p.losses = append(p.losses, turnLoss{math.Float32frombits(l.head().loss), l.lossOf})
	}
	p.queued = slices.Delete(p.queued, 0, 1)
	p.spare = append(p.spare, l)
}

// receiveLoss waits only for the loss of the newest letter, so that the caller can ready the next batch while the card goes backward.
func (p *post) receiveLoss(s *cuda.Session) float32 {
	for len(p.queued) > 1 {
		p.receive(s)
	}
	l := p.queued[0]
	for isPending := true; isPending && atomic.LoadUint32(&l.head().loss) == unreported; {
		isPending = s.IsPending(l.done)
	}
	return math.Float32frombits(atomic.LoadUint32(&l.head().loss))
}

func (p *post) receiveAll(s *cuda.Session) {
	for len(p.queued) > 0 {
		p.receive(s)
	}
}

// discard frees the memory of all letters.
func (p *post) discard(s *cuda.Session) {
	p.receiveAll(s)
	for _, l := range p.spare {
		s.Unpin(l.Pinned)
		l.Pinned = cuda.Pinned{}
		l.parcel.free(s)
	}
}
