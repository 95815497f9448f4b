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
	Legs    []Leg
	Members int    // the most that it gains from
	Mail    int    // the most bytes that a member sends at one meeting
	Work    Cycles // of one thread
}

// Leg is the steps up to a meeting, or up to either end of a recurrence.
type Leg struct {
	Steps   func(*Frame) // may be nil
	Parcels Parcels      // that are then handed over

	Turns    int // of the recurrence that it is in, or 0
	Reversed bool
	Closes   int // how many legs the recurrence has, if this is the last
}

// Parcels holds those of each size of team, by its logarithm.
type Parcels [teamSizes][]Parcel

// Parcel is Count runs of Bytes each, Stride apart, that go from one member's memory to the same place in others'.
type Parcel struct {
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
	frame            *Frame
	leg, turn, round int
	awaited          []Parcel
	firstStep        int // where the stopwatch is at the start of a turn
	_                apart
}

// Together runs a team's steps: with the free threads as its members if that has proved faster, and otherwise one by one.
func (f *Frame) Together(t *Team) {
	free := f.freeThreads()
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

// advance takes a member up to its next meeting, and returns the parcels of that. They are nil at the end.
func (t *Team) advance(f *Frame, at *place, members int) []Parcel {
	for at.leg < len(t.Legs) {
		leg := &t.Legs[at.leg]
		if leg.Turns > 0 {
			at.enterTurn(f, leg)
		}
		if leg.Steps != nil {
			leg.Steps(f)
		}
		at.pass(f, leg)
		if parcels := leg.Parcels[bits.Len(uint(members))-1]; parcels != nil {
			return parcels
		}
	}
	return nil
}

func (at *place) enterTurn(f *Frame, leg *Leg) {
	time := at.turn
	if leg.Reversed {
		time = leg.Turns - 1 - time
	}
	f.At[0], f.blocks[0] = Address(time), interval{time, 1}
}

// pass moves on to the next leg, which after the last of a recurrence may be its first again.
func (at *place) pass(f *Frame, leg *Leg) {
	at.leg++
	switch {
	case leg.Closes == 0:
	case at.turn+1 < leg.Turns:
		at.leg -= leg.Closes
		at.turn++
		f.watch.goBack(at.firstStep)
		return
	default:
		at.turn = 0
	}
	if leg.Turns == 0 || leg.Closes > 0 {
		at.firstStep = f.watch.place()
	}
}

// box returns where a member puts what the others are to read in a round.
func (run *teamRun) box(member, round int) []byte {
	return run.mail[(2*member+round%2)*run.Mail:][:run.Mail]
}

type errand bool

const sending, receiving errand = true, false

// carry puts a member's own parcels into its box, or takes those that are meant for it out of the others'.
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
