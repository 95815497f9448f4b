package elaborate

import (
	"math"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/analysis"
	"github.com/netc/netc/passes/elaborate/internal/budget"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/naming"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
	"github.com/netc/netc/passes/elaborate/internal/tensors"
)

// declaration is where a weight comes from.
type declaration struct {
	declarer   *frame
	pos        dsl.Pos
	measuredIn int // for a statistic, the pass over the data that measures it
}

func (f *frame) declareWeight(s *dsl.Weight) {
	wanted := ir.Variable{Doc: s.Doc, Role: ir.Buffer, Shape: f.fixedShape(&s.Shaped)}
	home, frozen := f.groupNamed(s.Name.Text, naming.Leaf), false
	f.readOptions(s.Options, options{"frozen": into(f, &frozen, asBool), "name": into(f, &home, asWeightName)})
	if s.Keyword == "param" {
		wanted.Role = ir.Parameter
		wanted.Frozen = frozen || f.frozen
		wanted.Init = tensors.FanInInit(fanIn(wanted.Shape))
	}
	if s.Init != nil {
		wanted.Init = f.startingValues(f.eval(s.Init), wanted.Shape, s.Init.At())
	}
	if wanted.Role == ir.Parameter {
		wanted.Init = f.tunedInit(wanted.Shape, wanted.Init, s.Start)
	} else {
		f.useOptions("frozen") // which stops its updates
	}
	f.bindVariable(s.Name, f.weight(f.owner.Child(f.visit(s.Start), home), s.Name.Pos, wanted))
}

func asWeightName(v value, role string) naming.Group {
	name := asString(v, role)
	refuseIf(name == "", "a weight needs a name")
	return naming.Named(name)
}

// declaredShape evaluates the shape that follows a name.
func (f *frame) declaredShape(s *dsl.Shaped) (dims ir.Shape) {
	checkPlain(s.Name)
	if s.Shape != nil && !f.try(s.Shape.At(), func() { dims = shapes.Of(false, f.asShape(f.eval(s.Shape))) }) {
		panic(fault.Reported)
	}
	return dims
}

// fixedShape is declaredShape for what all examples share.
func (f *frame) fixedShape(s *dsl.Shaped) ir.Shape {
	dims := f.declaredShape(s)
	if dims.Varies() {
		panic(fault.Newf("%s would have the shape %s, which depends on a run-time length; "+
			"reduce that axis first, as mean or a global pool does", s.Name.Text, shapes.Format(dims)).At(s.Shape.At()))
	}
	return dims
}

// fanIn takes the first of several axes to count the outputs, as PyTorch does.
func fanIn(dims ir.Shape) float64 {
	if len(dims) > 1 {
		dims = dims[1:]
	}
	return shapes.Volume(dims)
}

func (e *elaborator) startingValues(start value, dims ir.Shape, pos dsl.Pos) ir.Init {
	switch v := start.(type) {
	case number:
		return ir.Init{Mean: asFinite(v, "a starting value")}
	case distribution:
		return ir.Init{Mean: v.mean, Uniform: v.uniform, Normal: v.normal}
	}
	if given, ok := e.literalShape(start); !ok || !given.Equal(dims) {
		panic(mismatch(start, "the starting value", "a number, uniform(…), normal(…) or a list of shape "+shapes.Format(dims)).At(pos))
	}
	return ir.Init{Values: each(e, start, "a starting value", asFinite)}
}

// weight returns the variable of a leaf, which the first visit declares.
func (f *frame) weight(leaf *naming.Owner, pos dsl.Pos, wanted ir.Variable) *ir.Variable {
	f.names.Reach(leaf)
	f.useOptions("name")
	if wanted.Role == ir.Parameter {
		f.useOptions("frozen", "rate_factor")
	}
	if leaf.Weight == nil {
		leaf.Weight = new(wanted)
		f.weights[leaf.Weight] = declaration{declarer: f, pos: pos}
		f.model.Weights = append(f.model.Weights, leaf.Weight)
		f.budget.Spend(budget.Weight)
	}
	if !leaf.Weight.Shape.Equal(wanted.Shape) {
		panic(fault.Newf("%s would have the shape %s here, but has %s in another use", leaf.Name(), wanted.Shape, leaf.Weight.Shape))
	}
	return leaf.Weight
}

// nameWeights runs once all calls are known.
func (e *elaborator) nameWeights() {
	taken := make(map[string]bool, len(e.model.Weights))
	for name, w := range e.root.Weights() {
		if d := e.weights[w]; taken[name] {
			d.declarer.report(fault.Newf("two weights are named %s; give each layer a name of its own, or declare one shared layer", name).At(d.pos))
		}
		w.Name, taken[name] = name, true
	}
}

// declareStatistic binds a name to the mean of a value over the training examples.
func (f *frame) declareStatistic(s *dsl.Statistic) {
	checkPlain(s.Name)
	f.group = s.Name.Text
	measured, start := f.asReal(f.eval(s.Value), "a statistic"), 0.0
	if measured.Shape.Varies() {
		panic(fault.Newf("a statistic has a fixed shape, not %s; take the mean along the run-time axes", shapes.Format(measured.Shape)).At(s.Value.At()))
	}
	f.readOptions(s.Options, options{"start": into(f, &start, asFinite)})
	leaf := f.owner.Child(f.visit(s.Start), f.groupNamed(s.Name.Text, naming.Leaf))
	isNew := leaf.Weight == nil
	if isNew && f.mode != predicting {
		panic(fault.Newf("a statistic is measured in prediction mode, so it cannot be under if training").UnlessFaulty())
	}
	unfitted := ir.Init{Mean: math.NaN()}
	variable := f.weight(leaf, s.Name.Pos, ir.Variable{Doc: s.Doc, Role: ir.Buffer, Shape: measured.Dims(), Init: unfitted})
	if isNew {
		f.addStatistic(variable, measured.Node)
	}
	stored := f.g.Read(variable) // NaN until it is fitted
	f.scope.bind(s.Name, tensor{Node: f.g.Apply(ir.Where, f.g.Apply(ir.Equal, stored, stored), stored, f.g.Splat(stored, start))})
}

// addStatistic has a statistic measured in the pass over the data after those that it depends on.
func (e *elaborator) addStatistic(variable *ir.Variable, measured *ir.Node) {
	d := e.weights[variable]
	for n := range analysis.Behind(measured) {
		e.budget.Spend(budget.Item)
		d.measuredIn = max(d.measuredIn, e.weights[n.Var].measuredIn+1)
	}
	e.weights[variable] = d
	e.model.Statistics = append(e.model.Statistics, ir.Statistic{To: variable, Value: e.build.PerExample(measured), Pass: d.measuredIn})
}
