package elaborate

import (
	"fmt"
	"slices"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

// state is a value that one step of a scan leaves for the next, or one call of a stream.
type state struct {
	ir.Carry
	name     *dsl.Name
	declarer *frame
	scan     *recurrence // nil outside one
}

func (f *frame) declareStates(s *dsl.State) {
	for _, declared := range s.States {
		f.group = declared.Name.Text
		if f.optimizing != nil {
			f.declareOptimizerState(declared)
		} else {
			f.declareState(declared)
		}
	}
}

func (f *frame) declareState(declared *dsl.Carried) {
	f.spend(weightSteps)
	s := &state{name: declared.Name, declarer: f, scan: f.scanning}
	s.Initial = f.initialState(declared)
	if s.scan == nil || s.scan.streamed {
		f.resume(s)
	}
	current := s.Initial
	if s.scan == nil {
		f.streamed = append(f.streamed, s)
	} else {
		s.Placeholder = f.g.Placeholder(ir.Float, s.Initial.Shape)
		current, s.scan.states = s.Placeholder, append(s.scan.states, s)
		f.learning[current] = true // it may; the rest of the step will tell
	}
	if f.states == nil {
		f.states = map[string]*state{}
	}
	f.states[s.name.Text] = s
	f.scope.bind(s.name, tensor{Node: current})
}

func (f *frame) initialState(declared *dsl.Carried) *ir.Node {
	dims := f.declaredShape(&declared.Shaped)
	start := f.real(f.asTensor(f.evalOr(declared.Start, number(0)), "the start of a state"))
	if f.scanning != nil && f.scanning.changes(start.Node) {
		panic(failf("the start of %s must be the same in every step", declared.Name.Text).at(declared.Start.At()))
	}
	if declared.Shape == nil {
		dims = start.dims()
	}
	if !stretches(start.dims(), dims) {
		panic(failf("%s has the shape %s, but starts as %s", declared.Name.Text, sizesOf(dims), start).at(declared.Start.At()))
	}
	return f.expand(start.Node, shapeOf(true, dims))
}

// changes reports whether a value depends on an element or a state.
func (r *recurrence) changes(n *ir.Node) bool {
	return slices.ContainsFunc(ir.ReachableSince(r.elements[0].Placeholder.ID, n), func(source *ir.Node) bool {
		return source.Op == ir.Placeholder &&
			(slices.ContainsFunc(r.elements, func(e ir.Element) bool { return e.Placeholder == source }) ||
				slices.ContainsFunc(r.states, func(s *state) bool { return s.Placeholder == source }))
	})
}

// resume makes a state start, in a stream, from what the last call left.
func (f *frame) resume(s *state) {
	switch {
	case !s.Initial.Is(0):
		panic(failf("a stream keeps %s, so it must start at 0", s.name.Text).at(s.name.Pos))
	case s.Initial.Shape.Varies():
		panic(failf("a stream keeps %s, so its shape cannot depend on a run-time length", s.name.Text).at(s.name.Pos))
	case f.mode == streaming:
		s.Initial = f.g.Read(&ir.Variable{Role: ir.Input, Shape: s.Initial.Shape})
	}
}

func (f *frame) updateState(s *state, update *dsl.Update) {
	name := s.name.Text
	if s.scan != f.scanning {
		panic(failf("%s must be declared and updated in the same scan, or both outside any", name).at(update.Name.Pos))
	}
	f.group = name
	t := f.real(f.asTensor(f.eval(update.Value), "the new value of "+name))
	if was := (tensor{Node: s.Initial}); !stretches(t.dims(), was.dims()) {
		panic(failf("%s is %s, but its new value is %s", name, was, t))
	}
	s.Next = f.expand(t.Node, s.Initial.Shape)
	f.scope.bind(update.Name, tensor{Node: s.Next})
}

// checkUpdated reports whether all the states have been updated.
func (p *pass) checkUpdated(states []*state) bool {
	sound, explained := true, p.faults != nil
	for _, s := range states {
		if s.Next == nil && !explained {
			s.declarer.report(s.name.Pos, fmt.Sprintf("the state %s never changes; write update %[1]s = VALUE", s.name.Text))
		}
		sound = sound && s.Next != nil
	}
	return sound
}

func (f *frame) finishStream() {
	if f.faults != nil {
		return
	}
	stream := &ir.Stream{}
	for i, s := range f.streamed {
		if target := targetBehind(s.Next); target != nil {
			s.declarer.report(s.name.Pos, "the state "+s.name.Text+" depends on the target "+target.Name+", which a stream does not have")
		}
		left := s.Initial.Var
		left.Name = fmt.Sprint(s.name.Text, "_", i)
		next := &ir.Variable{Name: "next_" + left.Name, Role: ir.Output, Shape: left.Shape}
		stream.State, stream.Next = append(stream.State, left), append(stream.Next, ir.Assign{To: next, Value: s.Next})
	}
	for i, out := range f.outputs {
		stream.Outputs = append(stream.Outputs, ir.Assign{To: f.model.Outputs[i].To, Value: out.Value})
	}
	f.model.Stream = stream
}
