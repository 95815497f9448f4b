package elaborate

import (
	"maps"
	"slices"
	"strings"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/analysis"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
)

// declareGradient runs a block in which y' is given and each x' that it assigns goes to x.
func (f *frame) declareGradient(s *dsl.Gradient) {
	if !f.isIn(training) {
		return
	}
	y := f.build.Real(as[tensor](f.eval(s.Of), s.Of.Text, "a tensor"))
	cotangent := tensor{Node: f.g.Placeholder(ir.Float, y.Shape)}
	block := f.scope.nested()
	block.names[s.Of.Text+"'"] = cotangent
	f.runWithin(block, s.Body, func(e *enclosing) { e.differentiating = true })
	if f.result != nil {
		stopAtPoison(f.result)
		panic(fault.Newf("a gradient block assigns x' = …; it does not return"))
	}

	var inputs, gradients []*ir.Node
	for _, primed := range slices.Sorted(maps.Keys(block.names)) {
		name, isGradient := strings.CutSuffix(primed, "'")
		if v := block.names[primed]; isGradient && (name != s.Of.Text || !f.equal(v, cotangent)) {
			x := f.build.Real(as[tensor](f.eval(&dsl.Name{Pos: s.Start, Text: name}), name, "a tensor"))
			inputs = append(inputs, x.Node)
			gradients = append(gradients, f.gradientFor(x, name, v))
		}
	}
	for n := range f.learning.Flow(y.Node, inputs...) {
		if analysis.IsLearned(n) || n.Op == ir.Placeholder {
			panic(fault.Newf("%s depends on a parameter by a way that this block gives no gradient for", s.Of.Text))
		}
	}
	f.scope.bind(s.Of, tensor{Node: f.g.WithGradient(y.Node, cotangent.Node, inputs, gradients)})
}

// gradientFor fits a declared gradient to x. What all examples share gets the sum of theirs.
func (p *pass) gradientFor(x tensor, name string, v value) *ir.Node {
	dx := p.asReal(v, name+"'")
	if !shapes.Stretches(dx.Dims(), x.Dims()) {
		panic(fault.Newf("%s has the shape %s, but %s' has %s", name, shapes.Format(x.Shape), name, shapes.Format(dx.Shape)))
	}
	if dx.Shape.HasBatch() && !x.Shape.HasBatch() {
		dx.Node = p.g.ReduceAxes(ir.Sum, dx.Node, 0)
	}
	return p.build.Expand(dx.Node, x.Shape)
}
