package team

import (
	"maps"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// rehearsal takes a team through a stage, and follows which member holds which bytes.
type rehearsal struct {
	*planner
	members  int
	time     plan.Cycles
	holdings map[*plan.Buffer]holding

	last     plan.Node                    // of the stage, or nil at its start
	meeting  plan.Node                    // that the latest meeting follows
	meetings map[plan.Node][]plan.Message // nil where only the time matters
}

// holding is the bytes of a buffer that not every member has computed. Its slices never change.
type holding struct {
	owned, received []spans // by each member
	isFresh         bool    // some were written after the latest meeting
}

func (p *planner) rehearse(members int) *rehearsal {
	r := &rehearsal{planner: p, members: members, holdings: map[*plan.Buffer]holding{}}
	for _, v := range p.program.Variables {
		if v.Region == plan.Scratch && v.Role != ir.Output {
			h := r.holding(v.Buffer)
			h.owned[0], h.isFresh = whole(v.Buffer), true
			r.holdings[v.Buffer] = h
		}
	}
	return r
}

func (r *rehearsal) clone() *rehearsal {
	clone := *r
	clone.holdings = maps.Clone(r.holdings)
	return &clone
}

// holding returns a copy that may be changed.
func (r *rehearsal) holding(b *plan.Buffer) holding {
	h, isKnown := r.holdings[b]
	if !isKnown {
		return holding{owned: make([]spans, r.members), received: make([]spans, r.members)}
	}
	return holding{slices.Clone(h.owned), slices.Clone(h.received), h.isFresh}
}

// take has the team do a task.
func (r *rehearsal) take(t *task) {
	r.prepare(t)
	for _, u := range t.uses {
		r.write(u, t.isParted)
	}
	for step, deliveries := range t.broadcasts {
		r.post(step, deliveries)
	}
	r.last = t.node
	for _, u := range t.uses {
		if r.lastUser[u.Buffer] == t.node {
			delete(r.holdings, u.Buffer)
		}
	}
}

// takeAlone has the first member do a task after the team has ended.
func (r *rehearsal) takeAlone(t *task) {
	last := r.last
	r.take(t)
	r.last = last
}

// prepare gives the members of a task what they lack for it, and counts its time.
func (r *rehearsal) prepare(t *task) {
	var lacked []delivery
	for _, u := range t.uses {
		for member, read := range u.reads {
			lacked = append(lacked, r.lacks(member, u.Buffer, read)...)
		}
	}
	r.deliver(lacked)
	r.time += t.time
}

func (r *rehearsal) gatherOutputs() {
	for _, v := range r.program.Variables {
		if v.Role == ir.Output {
			r.deliver(r.lacks(0, v.Buffer, whole(v.Buffer)))
		}
	}
}

func (r *rehearsal) lacks(member int, b *plan.Buffer, read spans) (lacked []delivery) {
	h := r.holdings[b]
	for owner, owned := range h.owned {
		if owner == member {
			continue
		}
		if bytes := read.intersection(owned).without(h.received[member]); bytes != nil {
			lacked = append(lacked, delivery{plan.Address{Buffer: b}, owner, member, bytes})
		}
	}
	return lacked
}

// deliver adds to the latest meeting, unless that came too early for some of the bytes.
func (r *rehearsal) deliver(lacked []delivery) {
	if slices.ContainsFunc(lacked, func(d delivery) bool { return r.holdings[d.at.Buffer].isFresh }) {
		r.meet()
	}
	for _, d := range lacked {
		h := r.holding(d.at.Buffer)
		h.received[d.to] = h.received[d.to].union(d.bytes)
		r.holdings[d.at.Buffer] = h
	}
	r.time += r.carriage(lacked)
	r.post(r.meeting, lacked)
}

func (r *rehearsal) meet() {
	r.time += r.meetingTime(r.members)
	r.meeting = r.last
	for b, h := range r.holdings {
		h.isFresh = false
		r.holdings[b] = h
	}
}

func (r *rehearsal) post(after plan.Node, deliveries []delivery) {
	if r.meetings == nil {
		return
	}
	for _, d := range deliveries {
		r.meetings[after] = withMessages(r.meetings[after], d)
	}
}

// write notes that earlier values count no more. Unless the new ones are parted, every member has them.
func (r *rehearsal) write(u use, isParted bool) {
	all := merged(slices.Concat(u.writes...))
	if _, isHeld := r.holdings[u.Buffer]; len(all) == 0 || !isHeld && !isParted {
		return
	}
	h := r.holding(u.Buffer)
	for member := range r.members {
		h.owned[member] = h.owned[member].without(all)
		h.received[member] = h.received[member].without(all)
		if isParted {
			h.owned[member] = h.owned[member].union(u.writes[member])
			h.isFresh = true
		}
	}
	r.holdings[u.Buffer] = h
}

// isLike reports whether two rehearsals would go on in the same way.
func (r *rehearsal) isLike(other *rehearsal) bool {
	return maps.EqualFunc(r.holdings, other.holdings, func(a, b holding) bool {
		return a.isFresh == b.isFresh && slices.EqualFunc(a.owned, b.owned, slices.Equal) && slices.EqualFunc(a.received, b.received, slices.Equal)
	})
}
