package elaborate

import (
	"fmt"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/analysis"
	"github.com/netc/netc/passes/elaborate/internal/budget"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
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
		if f.optimizing != nil && f.scanning == nil {
			f.declareOptimizerState(declared)
		} else {
			f.declareState(declared)
		}
	}
}

func (f *frame) declareState(declared *dsl.Carried) {
	f.budget.Spend(budget.Weight)
	s := &state{name: declared.Name, declarer: f, scan: f.scanning}
	s.Initial = f.initialState(declared)
	if s.scan == nil || s.scan.streamed {
		f.resume(s)
	}
	current := s.Initial
	if s.scan == nil {
		f.streamed = append(f.streamed, s)
	} else {
		s.Placeholder = f.g.Placeholder(s.Initial.Type, s.Initial.Shape)
		current = s.Placeholder
		s.scan.states = append(s.scan.states, s)
		f.learning[current] = true // it may; the rest of the step will tell
	}
	f.bindUpdatable(s.name, tensor{Node: current}, s)
}

func (f *frame) initialState(declared *dsl.Carried) *ir.Node {
	dims := f.declaredShape(&declared.Shaped)
	start := f.asQuantity(f.evalOr(declared.Start, number(0)), "the start of a state")
	if f.scanning != nil && f.scanning.changes(start.Node) {
		panic(fault.Newf("the start of %s must be the same in every step", declared.Name.Text).At(declared.Start.At()))
	}
	if declared.Shape == nil {
		dims = start.Dims()
	}
	if !shapes.Stretches(start.Dims(), dims) {
		panic(fault.Newf("%s has the shape %s, but starts as %s", declared.Name.Text, shapes.Format(dims), start).At(declared.Start.At()))
	}
	return f.build.Expand(start.Node, shapes.Of(true, dims))
}

// resume makes a state start, in a stream, from what the last call left.
func (f *frame) resume(s *state) {
	switch {
	case !s.Initial.Is(0):
		panic(fault.Newf("a stream keeps %s, so it must start at 0", s.name.Text).At(s.name.Pos))
	case s.Initial.Shape.Varies():
		panic(fault.Newf("a stream keeps %s, so its shape cannot depend on a run-time length", s.name.Text).At(s.name.Pos))
	case f.mode == streaming:
		s.Initial = f.g.Read(&ir.Variable{Role: ir.Input, Type: s.Initial.Type, Shape: s.Initial.Shape})
	}
}

func (s *state) update(f *frame, update *dsl.Update) {
	name := s.name.Text
	if s.scan != f.scanning {
		panic(fault.Newf("%s must be declared and updated in the same scan, or both outside any", name).At(update.Name.Pos))
	}
	was := tensor{Node: s.Initial}
	t := tensor{Node: f.asOperands("the new value of "+name, was, f.eval(update.Value))[1]}
	if t.Type != was.Type || !shapes.Stretches(t.Dims(), was.Dims()) {
		panic(fault.Newf("%s is %s, but its new value is %s", name, was, t))
	}
	s.Next = f.build.Expand(t.Node, s.Initial.Shape)
	f.scope.bind(update.Name, tensor{Node: s.Next})
}

// checkUpdated reports whether all the states have been updated.
func (e *elaborator) checkUpdated(states []*state) bool {
	sound, explained := true, e.faulty()
	for _, s := range states {
		if s.Next == nil && !explained {
			s.declarer.report(fault.Newf("the state %s never changes; write update %[1]s = VALUE", s.name.Text).At(s.name.Pos))
		}
		sound = sound && s.Next != nil
	}
	return sound
}

func (f *frame) finishStream() {
	if f.faulty() {
		return
	}
	stream := &ir.Stream{}
	for i, s := range f.streamed {
		if target := analysis.TargetBehind(s.Next); target != nil {
			s.declarer.report(fault.Newf("the state %s depends on the target %s, which a stream does not have", s.name.Text, target.Name).At(s.name.Pos))
		}
		left := s.Initial.Var
		left.Name = fmt.Sprint(s.name.Text, "_", i)
		next := &ir.Variable{Name: "next_" + left.Name, Role: ir.Output, Type: left.Type, Shape: left.Shape}
		stream.State = append(stream.State, left)
		stream.Next = append(stream.Next, ir.Assign{To: next, Value: s.Next})
	}
	for i, out := range f.outputs {
		to := f.model.Outputs[i].To
		if !out.Value.Shape.Equal(to.Shape) {
			f.report(fault.Newf("the output %s has the shape %s in Predict, but %s in a stream; an output cannot grow with a history",
				to.Name, shapes.Format(to.Shape), shapes.Format(out.Value.Shape)).At(out.pos))
		}
		stream.Outputs = append(stream.Outputs, ir.Assign{To: to, Value: out.Value})
	}
	f.model.Stream = stream
}
