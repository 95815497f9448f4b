package runtime

import (
	"math/bits"
	"unsafe"
)

const (
	// teamSizes counts the powers of two up to the most members that a team may have.
	teamSizes = 5

	// usualMail is how much of its box a member readies while it works.
	usualMail = 4 << 10
)

// Team is steps that some threads take one example through together. Each member has a Scratch region of its own.
// It takes its part of each loop and of each Range that has a Grain, and does every other step whole.
type Team struct {
	Segments []Segment
	Members  int    // the most that it gains from
	Mail     int    // the most bytes that a member sends at one meeting
	Work     Cycles // of one thread
}

// Segment is the steps up to a meeting, or up to either end of a recurrence.
type Segment struct {
	Steps    func(*Frame) // may be nil
	Messages Messages     // that are then handed over

	Turns    int // of the recurrence that it is in, or 0
	Reversed bool
	Closes   int // how many segments the recurrence has, if this is the last
}

// Messages holds those of each size of team, by its logarithm.
type Messages [teamSizes][]Message

// Message is Count runs of Bytes each, Stride apart, that go from one member's memory to the same place in others'.
type Message struct {
	From int
	To   uint16 // a bit for each member
	At   Address
	Step int // for each turn of a recurrence

	Bytes, Count, Stride int
}

// teamRun is a team at work. A round of it lasts from one meeting to the next.
type teamRun struct {
	*Team
	caller *Frame

	// Each member has two boxes, so that it can fill one while the others still read what it sent before.
	mail []byte

	scratch [][]byte // of each member but the first
	places  []place
	trial   trial
}

// place is how far a member has come.
type place struct {
	frame                *Frame
	segment, turn, round int
	awaited              []Message
	firstStep            int // where the stopwatch is at the start of a turn
	_                    apart
}

// Together runs a team's steps: with the free threads as its members if that has proved faster, and otherwise one by one.
func (f *Frame) Together(t *Team) {
	free := f.freeThreads()
	if free == 1 {
		// If other callers did not count this one, they would bring a worker onto its core.
		workers.callers.Add(1)
		defer workers.callers.Add(-1)
	}
	if free == 1 || !f.team.TryLock() {
		t.advance(f, new(place), 1)
		return
	}
	defer f.team.Unlock()
	if f.team.run == nil {
		f.team.run = &teamRun{Team: t, places: make([]place, t.Members), scratch: make([][]byte, t.Members)}
	}
	run := f.team.run.(*teamRun)
	f.enlist(free - 1)
	if run.trial.start(t.Work) {
		run.inTeam(f, min(1<<(bits.Len(uint(free))-1), t.Members))
	} else {
		t.advance(f, new(place), 1)
	}
	run.trial.end()
}

func (run *teamRun) inTeam(caller *Frame, members int) {
	if bytes := 2 * members * run.Mail; len(run.mail) < bytes {
		run.mail = allocate(bytes)
	}
	run.caller = caller
	caller.inParts(run, members)
	run.caller = nil
}

func (run *teamRun) do(member, members int, _ *Args) (again bool) {
	at := &run.places[member]
	if at.round == 0 {
		at.frame = run.join(member, members)
	}
	f := at.frame
	run.carry(at, receiving)
	at.round++
	prepareToWrite(run.box(member, at.round)[:min(run.Mail, usualMail)])
	at.awaited = run.advance(f, at, members)
	run.carry(at, sending)
	if at.awaited != nil {
		return true
	}
	*at = place{}
	f.members = 0
	return false
}

// join returns the frame of a member.
func (run *teamRun) join(member, members int) *Frame {
	f := run.caller
	if member > 0 {
		if run.scratch[member] == nil {
			run.scratch[member] = allocate(f.program.Scratch)
		}
		f = f.helper(member)
		f.set(Scratch, run.scratch[member])
	}
	f.member, f.members = member, members
	return f
}

// advance takes a member up to its next meeting, and returns the messages of that. They are nil at the end.
func (t *Team) advance(f *Frame, at *place, members int) []Message {
	for at.segment < len(t.Segments) {
		segment := &t.Segments[at.segment]
		if segment.Turns > 0 {
			at.enterTurn(f, segment)
		}
		if segment.Steps != nil {
			segment.Steps(f)
		}
		at.pass(f, segment)
		if messages := segment.Messages[bits.Len(uint(members))-1]; messages != nil {
			return messages
		}
	}
	return nil
}

func (at *place) enterTurn(f *Frame, segment *Segment) {
	time := at.turn
	if segment.Reversed {
		time = segment.Turns - 1 - time
	}
	f.At[0], f.blocks[0] = Address(time), interval{time, 1}
}

// pass moves on to the next segment, which after the last of a recurrence may be its first again.
func (at *place) pass(f *Frame, segment *Segment) {
	at.segment++
	switch {
	case segment.Closes == 0:
	case at.turn+1 < segment.Turns:
		at.segment -= segment.Closes
		at.turn++
		f.watch.goBack(at.firstStep)
		return
	default:
		at.turn = 0
	}
	if segment.Turns == 0 || segment.Closes > 0 {
		at.firstStep = f.watch.place()
	}
}

// box returns where a member puts what the others are to read in a round.
func (run *teamRun) box(member, round int) []byte {
	return run.mail[(2*member+round%2)*run.Mail:][:run.Mail]
}

type errand bool

const sending, receiving errand = true, false

// carry puts a member's own messages into its box, or takes those that are meant for it out of the others'.
func (run *teamRun) carry(at *place, way errand) {
	f := at.frame
	var filled [1 << (teamSizes - 1)]int
	for i := range at.awaited {
		p := &at.awaited[i]
		boxed := run.box(p.From, at.round)[filled[p.From]:]
		filled[p.From] += p.Bytes * p.Count
		if way == sending && p.From != f.member || way == receiving && p.To&(1<<f.member) == 0 {
			continue
		}
		first := unsafe.Add(f.pointer(p.At), p.Step*int(f.At[0]))
		for k := range p.Count {
			own := unsafe.Slice((*byte)(unsafe.Add(first, k*p.Stride)), p.Bytes)
			if way == sending {
				copy(boxed[k*p.Bytes:], own)
			} else {
				copy(own, boxed[k*p.Bytes:])
			}
		}
	}
}
