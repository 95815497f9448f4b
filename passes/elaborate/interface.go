package elaborate

import (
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
	f.requireNet(s.Keyword)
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
	if field.IsByte {
		variable.Type, variable.Classes = ir.Int, 1<<8
	} else if field.Classes != nil {
		variable.Type, variable.Classes = ir.Int, asSize(f.eval(field.Classes), "the number of classes")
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
	case known.Role != variable.Role || known.Classes != variable.Classes || known.IsByte != variable.IsByte || !known.Shape.Equal(variable.Shape):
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
			node := f.perExample(f.g.Cast(f.asTensor(f.eval(name), "an output").Node, ir.Float))
			variable := &ir.Variable{Name: name.Text, Doc: s.Doc, Role: ir.Output, Shape: node.Shape}
			f.outputs = append(f.outputs, output{ir.Assign{To: variable, Value: node}, name.Pos})
		})
	}
}

func (f *frame) addLoss(s *dsl.Loss) {
	f.refuseInScan("a loss")
	f.group = "loss"
	term := f.real(f.asTensor(f.eval(s.Value), "a loss"))
	if term.Shape.Varies() || term.dims().Len() != 1 {
		panic(failf("a loss is one number for each example, not %s; take its mean or its sum", term).at(s.Value.At()))
	}
	total := f.reshaped(term.Node, nil)
	if total.Shape.HasBatch() {
		total = f.g.Apply(ir.Div, f.g.ReduceAxes(ir.Sum, total, 0), f.g.Read(ir.Examples))
	}
	if f.loss != nil {
		total = f.g.Apply(ir.Add, f.loss, total)
	}
	f.loss = total
}

func (f *frame) finishPrediction(net *dsl.Net) {
	switch {
	case f.faults != nil: // they may be why something is missing
	case f.model.Inputs == nil:
		f.report(net.Name.Pos, net.Name.Text+" has no input; write input NAME [SHAPE]")
	case f.outputs == nil:
		f.report(net.Name.Pos, net.Name.Text+" has no output; write output NAME = VALUE")
	}
	var values []*ir.Node
	for _, out := range f.outputs {
		values = append(values, out.Value)
	}
	tainted := targetBehind(values...) != nil
	for _, out := range f.outputs {
		if f.model.Outputs = append(f.model.Outputs, out.Assign); !tainted {
			continue
		}
		if target := targetBehind(out.Value); target != nil {
			f.report(out.pos, "the output "+out.To.Name+" depends on the target "+target.Name+", which prediction does not have")
		}
	}
	f.model.Loss = f.loss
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
