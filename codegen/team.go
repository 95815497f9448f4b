package codegen

import (
	"math/bits"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/passes/plan"
)

// segment is nodes that a team does without meeting.
type segment struct {
	body   []plan.Node
	end    plan.Node  // what its messages follow
	in     *plan.Loop // the recurrence around it, or nil
	closes int
}

// inTeam returns the statements of a stage that has a team.
func (w *stageWriter) inTeam(stage plan.Stage) []jen.Code {
	t, name := stage.Team, w.partName("Team")
	segments := segmentsOf(t, stage.Body[:t.Nodes], nil)
	if meetsAfter(t, nil) {
		segments = slices.Insert(segments, 0, segment{})
	}
	w.file.declare(jen.Var().Id(name).Op("=").Add(w.rt("Team").Add(rows(
		scalar("Members", t.Schedules[len(t.Schedules)-1].Members),
		scalar("Mail", ints.RoundUp(mostSent(t), 2*w.plans.Machine.CacheLine)),
		number("Work", float32(t.Alone)),
		table("Segments", w.rt("Segment"), each(segments, func(l segment) jen.Code { return w.segment(t, l) })),
	))))
	return append([]jen.Code{jen.Id("f").Dot("Together").Call(jen.Op("&").Id(name))}, w.statements(stage.Body[t.Nodes:])...)
}

func meetsAfter(t *plan.Team, node plan.Node) bool {
	return slices.ContainsFunc(t.Schedules, func(s plan.Schedule) bool { return s.Meetings[node] != nil })
}

// segmentsOf cuts some nodes at every meeting, and opens up the recurrences that have any.
func segmentsOf(t *plan.Team, body []plan.Node, in *plan.Loop) (segments []segment) {
	start := 0
	endAt := func(end int) {
		if end > start {
			segments = append(segments, segment{body: body[start:end], end: body[end-1], in: in})
		}
		start = end
	}
	for i, node := range body {
		loop, _ := node.(*plan.Loop)
		switch {
		case loop != nil && slices.ContainsFunc(loop.Body, func(step plan.Node) bool { return meetsAfter(t, step) }):
			endAt(i)
			turn := segmentsOf(t, loop.Body, loop)
			turn[len(turn)-1].closes = len(turn)
			segments = append(append(segments, turn...), segment{end: loop})
			start++
		case meetsAfter(t, node):
			endAt(i + 1)
		}
	}
	endAt(len(body))
	return segments
}

func (w *stageWriter) segment(t *plan.Team, l segment) jen.Code {
	var fields, sizes []jen.Code
	if l.body != nil {
		fields = append(fields, field("Steps", jen.Func().Add(w.onFrame(w.statements(l.body)))))
	}
	for _, s := range t.Schedules {
		if messages := s.Meetings[l.end]; messages != nil {
			sizes = append(sizes, jen.Lit(bits.Len(uint(s.Members))-1).Op(":").Values(each(messages, w.message)...))
		}
	}
	if sizes != nil {
		fields = append(fields, field("Messages", w.rt("Messages").Add(rows(sizes...))))
	}
	if l.in != nil {
		fields = append(fields, scalar("Turns", l.in.Axes[0].Size), scalar("Reversed", l.in.Reversed), scalar("Closes", l.closes))
	}
	return rows(fields...)
}

func (w *stageWriter) message(p plan.Message) jen.Code {
	at := w.address(plan.Address{Buffer: p.At.Buffer, Offset: p.At.Offset})
	return jen.Values(scalar("From", p.From), scalar("To", int(p.To)), field("At", at), scalar("Step", p.At.Steps[0]),
		scalar("Bytes", p.Bytes), scalar("Count", p.Count), scalar("Stride", p.Stride))
}

// mostSent returns the bytes that any member sends at any meeting.
func mostSent(t *plan.Team) (most int) {
	for _, s := range t.Schedules {
		for _, messages := range s.Meetings {
			var sent [plan.MaxMembers]int
			for _, p := range messages {
				sent[p.From] += p.Bytes * p.Count
			}
			most = max(most, slices.Max(sent[:]))
		}
	}
	return most
}
