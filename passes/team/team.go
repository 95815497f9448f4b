// Package team plans how threads take one example through a stage together.
//
// Sharing each step by itself costs a fork and a join, leaves the light steps to one thread, and moves every buffer that
// is used again between the cores' caches. The members of a team have memory of their own, and keep their rows from step to step.
// A rehearsal follows the bytes that each writes and reads, and so finds the little that must be handed over: the rows
// next to a member's own for a convolution, or the keys and values for attention.
package team

import (
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

const (
	// worthwhile is the most of the time that may be left when the members are doubled.
	worthwhile = 0.9

	// A program that is shorter than so many meetings has nothing to share. One that is longer than so many
	// of the longest calls has steps that are worth sharing one by one, and would be slow to rehearse.
	leastMeetings, mostCalls = 16, 256

	// mostMessages bounds the generated tables of one size of team.
	mostMessages = 1500
)

type planner struct {
	machine    *plan.Machine
	program    *plan.Program
	body       []plan.Node
	weightLine plan.Cycles                // what it costs to read one
	lastUser   map[*plan.Buffer]plan.Node // of each but the outputs
}

// Plan says how threads may part a program's examples or, if it takes one, the axes of its steps.
func Plan(p *plan.Program, m *plan.Machine, batch ir.Dim) {
	if batch.IsUnit() {
		formTeam(p, m)
	} else {
		partExamples(p, m)
	}
}

// formTeam gives a program a team, if that pays.
func formTeam(p *plan.Program, m *plan.Machine) {
	stage := &p.Stages[1]
	// Products hide about half of the wait for their weights.
	pl := &planner{machine: m, program: p, body: stage.Body, weightLine: m.WeightCost(p.Sizes[plan.Prepared]) / 2}
	if !pl.isSuitable() {
		return
	}
	pl.findLastUsers()
	cuts, nodes := pl.search()
	t := &plan.Team{Nodes: nodes, Alone: pl.timeAlone()}
	members, time := 1, t.Alone
	for nodes > 0 && members < plan.MaxMembers {
		s := pl.schedule(2*members, cuts, nodes)
		if s.Time > worthwhile*time || countMessages(s) > mostMessages {
			break
		}
		t.Schedules = append(t.Schedules, s)
		members, time = s.Members, s.Time
	}
	if members == 1 {
		return
	}
	for step, c := range cuts {
		c.apply(step.Kernel, members)
	}
	stage.Team = t
}

// isSuitable reports whether every address is known, no step writes where members would meet,
// and the program is of a middling size, so that each member can have memory of its own.
func (p *planner) isSuitable() bool {
	if len(p.program.Longest) > 0 || p.program.Sizes[plan.Scratch] > p.machine.LastCache {
		return false
	}
	for _, step := range plan.Steps(p.body) {
		if step.In != nil && !step.In.IsRecurrence() && (step.Kernel == nil || scatters(step)) {
			return false
		}
		for operand, at := range step.Operands {
			isOwn := at.Region == plan.Scratch || at.Region >= plan.Private
			if at.Region == plan.PerExample || !isOwn && step.Kernel != nil && step.Kernel.StoresTo(operand) {
				return false
			}
		}
	}
	time := p.timeAlone()
	return p.machine.Meeting.Times(leastMeetings) <= time && time <= p.machine.LongestCall.Times(mostCalls)
}

func (p *planner) findLastUsers() {
	p.lastUser = map[*plan.Buffer]plan.Node{}
	for i, node := range p.body {
		for _, step := range plan.Steps(p.body[i : i+1]) {
			for _, at := range step.Operands {
				p.lastUser[at.Buffer] = node
			}
		}
	}
	for _, v := range p.program.Variables {
		if v.Role == ir.Output {
			delete(p.lastUser, v.Buffer)
		}
	}
}

func (p *planner) timeAlone() (time plan.Cycles) {
	for _, node := range p.body {
		time += p.time(partsOf(node, nil, 0, 1))
	}
	return time
}

func (p *planner) time(parts []part) (time plan.Cycles) {
	for _, part := range parts {
		time += part.time(p.machine, p.weightLine)
	}
	return time
}

// schedule rehearses a team that takes the first nodes. Its first member then does the rest.
func (p *planner) schedule(members int, cuts cuts, nodes int) plan.Schedule {
	r := p.rehearse(members)
	r.meetings = map[plan.Node][]plan.Message{}
	for _, node := range p.body[:nodes] {
		r.take(p.task(node, cuts, members))
	}
	for _, node := range p.body[nodes:] {
		r.takeAlone(p.task(node, nil, 1))
	}
	r.gatherOutputs()
	return plan.Schedule{Members: members, Time: r.time, Meetings: r.meetings}
}
