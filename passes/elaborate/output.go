package elaborate

import (
	"slices"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/analysis"
	"github.com/netc/netc/passes/elaborate/internal/fault"
)

type output struct {
	ir.Assign
	pos dsl.Pos
}

func (f *frame) declareOutputs(s *dsl.Output) {
	if s.Value != nil {
		f.assign(s.Names, s.Value)
	}
	for _, name := range s.Names {
		f.try(name.Pos, func() {
			f.declareOnce("output", name)
			result := f.asTensor(f.eval(name), "an output")
			variable := &ir.Variable{Name: name.Text, Doc: s.Doc, Role: ir.Output}
			if result.Type.IsInteger() {
				variable.Type = result.Type
				variable.Classes = result.Classes
				variable.Names = f.build.ClassNames(result)
			}
			node := f.build.Trimmed(f.build.PerExample(f.g.Cast(result.Node, variable.Type)))
			variable.Shape = node.Shape
			f.outputs = append(f.outputs, output{ir.Assign{To: variable, Value: node}, name.Pos})
		})
	}
}

func (f *frame) finishPrediction(net *dsl.Net) {
	if f.model.Inputs == nil {
		f.report(noInput(net.Name))
	}
	f.model.Outputs = f.checkedOutputs(net.Name)
	f.model.Loss = f.totalLoss()
}

func noInput(of *dsl.Name) fault.Fault {
	return fault.Newf("%s has no input; write input NAME [SHAPE]", of.Text).At(of.Pos).UnlessFaulty()
}

// checkedOutputs returns the outputs of the net or of an entry.
func (f *frame) checkedOutputs(of *dsl.Name) (assigns []ir.Assign) {
	if f.outputs == nil {
		f.report(fault.Newf("%s has no output; write output NAME = VALUE", of.Text).At(of.Pos).UnlessFaulty())
	}
	for _, out := range f.outputs {
		assigns = append(assigns, out.Assign)
	}
	f.checkLengthsAreKnown()
	if analysis.TargetBehind(valuesOf(assigns)...) == nil {
		return assigns
	}
	for _, out := range f.outputs {
		if target := analysis.TargetBehind(out.Value); target != nil {
			f.report(fault.Newf("the output %s depends on the target %s, which prediction does not have", out.To.Name, target.Name).At(out.pos))
		}
	}
	return assigns
}

// checkLengthsAreKnown refuses an output that needs a length which only a target has.
func (f *frame) checkLengthsAreKnown() {
	for i, length := range f.lengths.Declared {
		if !f.isOnlyOfTargets(i) {
			continue
		}
		hasLength := func(dim ir.Dim) bool { return dim.Symbol.Base == ir.FirstLength+ir.Base(i) }
		needsLength := func(n *ir.Node) bool { return n.Var == ir.LengthSettings[i] || slices.ContainsFunc(n.Shape, hasLength) }
		for _, out := range f.outputs {
			if analysis.TargetBehind(out.Value) == nil && slices.ContainsFunc(ir.Reachable(out.Value), needsLength) {
				f.report(fault.Newf("the output %s depends on the length %s, which prediction does not know; declare it in an input",
					out.To.Name, length.Name).At(out.pos))
			}
		}
	}
}

// isOnlyOfTargets reports whether the i'th run-time length, or a part of it, is an axis of a target and of no input.
func (f *frame) isOnlyOfTargets(i int) bool {
	lengths := f.lengths.Declared
	if terms := lengths[i].Terms; terms != nil {
		return slices.ContainsFunc(terms, func(term ir.Dim) bool {
			return term.Varies() && f.isOnlyOfTargets(int(term.Symbol.Base-ir.FirstLength))
		})
	}
	hasAxis := func(v *ir.Variable) bool { return slices.Contains(v.Shape, lengths.Whole(i)) }
	return slices.ContainsFunc(f.model.Targets, hasAxis) && !slices.ContainsFunc(f.model.Inputs, hasAxis)
}

func valuesOf(assigns []ir.Assign) []*ir.Node { return ir.Program{{Assigns: assigns}}.Roots() }

// declareEntry runs a block whose inputs and outputs are those of a further way into the net.
func (f *frame) declareEntry(s *dsl.Entry) {
	f.declareOnce("entry", s.Name)
	if !f.isIn(predicting) {
		return
	}
	entry, weights := &ir.Entry{Name: s.Name.Text, Doc: s.Doc}, len(f.model.Weights)
	names, outputs, streamed := f.declared, f.outputs, f.streamed
	f.declared, f.outputs = map[declared]dsl.Pos{}, nil
	f.runWithin(f.scope.nested(), s.Body, func(e *enclosing) { e.entry = entry })
	entry.Outputs = f.checkedOutputs(s.Name)
	f.declared = names
	f.outputs = outputs
	f.streamed = streamed

	if slices.ContainsFunc(f.model.Weights[weights:], func(w *ir.Variable) bool { return w.Role == ir.Parameter }) {
		panic(fault.Newf("%s has parameters of its own, which nothing would train; call a shared layer of the net", entry.Name).At(s.Name.Pos).UnlessFaulty())
	}
	entry.Inputs = append(f.inheritedInputs(entry, s.Name.Pos), entry.Inputs...)
	if len(entry.Inputs) == 0 {
		panic(noInput(s.Name))
	}
	f.model.Entries = append(f.model.Entries, entry)
}

// inheritedInputs returns those of the net's inputs that an entry needs.
func (e *elaborator) inheritedInputs(entry *ir.Entry, pos dsl.Pos) []*ir.Variable {
	used := map[*ir.Variable]bool{}
	for n := range analysis.Behind(valuesOf(entry.Outputs)...) {
		used[n.Var] = true
	}
	for _, own := range entry.Inputs {
		if net := e.data[own.Name]; net != nil && net.Role == ir.Input && used[net] {
			panic(fault.Newf("%s needs two inputs named %s, its own and the net's", entry.Name, own.Name).At(pos))
		}
	}
	return slices.DeleteFunc(slices.Clone(e.model.Inputs), func(v *ir.Variable) bool { return !used[v] })
}
