package elaborate

import (
	"slices"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

// This file runs the statements that say what goes into a net and what comes out.

type output struct {
	ir.Assign
	pos dsl.Pos
}

// declareOnce keeps the names of one kind apart. Inputs and targets are one kind.
func (f *frame) declareOnce(kind string, name *dsl.Name) {
	if earlier, ok := f.declared[kind+name.Text]; ok {
		panic(failf("%s is declared already, on line %d", name.Text, earlier.Line).at(name.Pos))
	}
	f.declared[kind+name.Text] = name.Pos
}

func (f *frame) declareData(s *dsl.Data) {
	if f.requireNet(s.Keyword); s.Keyword == "target" {
		f.refuseInEntry(s.Keyword)
	}
	for _, field := range s.Fields {
		f.scope.bind(field.Name, f.attempt(field.Name.Pos, func() value {
			variable := f.dataVariable(s, field)
			return tensor{f.g.Read(variable), variable.Classes}
		}))
	}
}

func (f *frame) dataVariable(s *dsl.Data, field *dsl.Field) *ir.Variable {
	f.declareOnce("data ", field.Name)
	dims := f.declaredShape(&dsl.Shaped{Name: field.Name, Shape: f.declareLengths(field.Shape, s.Keyword)})
	variable := &ir.Variable{Name: field.Name.Text, Doc: s.Doc, Shape: shapeOf(true, dims), IsByte: field.IsByte}
	switch {
	case field.IsByte:
		variable.Type, variable.Classes = ir.Int, 1<<8
	case field.Classes != nil:
		f.declareClasses(variable, field.Classes)
	case field.IsImage && s.Keyword == "target":
		panic(failf("only an input can be an image"))
	case field.IsImage:
		variable.Image = f.declareImage(dims, field.Options)
	}
	if field.Column != nil {
		variable.Column = string(as[text](f.eval(field.Column), "the name of a column", "a string"))
	}
	if f.entry != nil {
		f.entry.Inputs = append(f.entry.Inputs, variable)
		return variable
	}
	declared := &f.model.Inputs
	if s.Keyword == "target" {
		variable.Role, declared = ir.Target, &f.model.Targets
	}
	known := f.data[variable.Name]
	switch {
	case known == nil:
		f.data[variable.Name], *declared = variable, append(*declared, variable)
		return variable
	case known.Role != variable.Role || known.Classes != variable.Classes || known.IsByte != variable.IsByte ||
		!slices.Equal(known.Names, variable.Names) || !known.Shape.Equal(variable.Shape):
		panic(failf("%s must be declared the same in training and in prediction", variable.Name))
	}
	return known
}

func (f *frame) declareOutputs(s *dsl.Output) {
	f.requireNet("output")
	if s.Value != nil {
		f.assign(s.Names, s.Value)
	}
	for _, name := range s.Names {
		f.try(name.Pos, func() {
			checkPlain(name)
			f.declareOnce("output ", name)
			result := f.asTensor(f.eval(name), "an output")
			variable := &ir.Variable{Name: name.Text, Doc: s.Doc, Role: ir.Output}
			if result.Type == ir.Int {
				variable.Type, variable.Classes, variable.Names = ir.Int, result.classes, f.namesOf(result.Node)
			}
			node := f.perExample(f.g.Cast(result.Node, variable.Type))
			variable.Shape = node.Shape
			f.outputs = append(f.outputs, output{ir.Assign{To: variable, Value: node}, name.Pos})
		})
	}
}

func (f *frame) addLoss(s *dsl.Loss) {
	if f.refuseInScan("a loss"); f.layer == nil {
		f.refuseInEntry("loss")
	}
	f.group = "loss"
	term := f.eval(s.Value)
	f.try(s.Value.At(), func() {
		if total := f.lossTerm(term); f.entry == nil {
			f.loss = f.plus(f.loss, total)
		}
	})
}

// lossTerm returns the mean of one number for each example.
func (p *pass) lossTerm(v value) *ir.Node {
	term := p.real(p.asTensor(v, "a loss"))
	if term.Shape.Varies() || term.dims().Len() != 1 {
		panic(failf("a loss is one number for each example, not %s; take its mean or its sum", term))
	}
	total := p.reshaped(term.Node, nil)
	if total.Shape.HasBatch() {
		total = p.g.Apply(ir.Div, p.g.ReduceAxes(ir.Sum, total, 0), p.g.Read(ir.Examples))
	}
	return total
}

func (f *frame) finishPrediction(net *dsl.Net) {
	if f.faults == nil && f.model.Inputs == nil { // a fault may be why
		f.report(net.Name.Pos, net.Name.Text+" has no input; write input NAME [SHAPE]")
	}
	f.model.Outputs, f.model.Loss = f.checkedOutputs(net.Name), f.totalLoss()
}

// checkedOutputs returns the outputs of the net or of an entry.
func (f *frame) checkedOutputs(of *dsl.Name) (assigns []ir.Assign) {
	if f.faults == nil && f.outputs == nil {
		f.report(of.Pos, of.Text+" has no output; write output NAME = VALUE")
	}
	for _, out := range f.outputs {
		assigns = append(assigns, out.Assign)
	}
	if targetBehind(ir.Program{{Assigns: assigns}}.Roots()...) == nil {
		return assigns
	}
	for _, out := range f.outputs {
		if target := targetBehind(out.Value); target != nil {
			f.report(out.pos, "the output "+out.To.Name+" depends on the target "+target.Name+", which prediction does not have")
		}
	}
	return assigns
}

// targetBehind returns a target that the roots depend on, or nil.
func targetBehind(roots ...*ir.Node) *ir.Variable {
	for _, n := range ir.Reachable(roots...) {
		if n.Op == ir.Read && n.Var.Role == ir.Target {
			return n.Var
		}
	}
	return nil
}
