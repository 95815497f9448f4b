package elaborate

import (
	"maps"
	"slices"
	"strings"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

// declareGradient runs a block in which y' is given and each x' that it assigns goes to x.
func (f *frame) declareGradient(s *dsl.Gradient) {
	if !f.isIn(training) {
		return
	}
	y := f.real(as[tensor](f.eval(s.Of), s.Of.Text, "a tensor"))
	cotangent := tensor{Node: f.g.Placeholder(ir.Float, y.Shape)}
	outer, block := f.scope, f.scope.nested()
	block.names[s.Of.Text+"'"] = cotangent
	nested := f.differentiating
	f.scope, f.differentiating = block, true
	f.run(s.Body)
	if f.scope, f.differentiating = outer, nested; f.result != nil {
		stopAtPoison(f.result)
		panic(failf("a gradient block assigns x' = …; it does not return"))
	}

	var inputs, gradients []*ir.Node
	for _, primed := range slices.Sorted(maps.Keys(block.names)) {
		name, isGradient := strings.CutSuffix(primed, "'")
		if v := block.names[primed]; isGradient && (name != s.Of.Text || !f.equal(v, cotangent)) {
			x := f.real(as[tensor](f.eval(&dsl.Name{Pos: s.Start, Text: name}), name, "a tensor"))
			inputs, gradients = append(inputs, x.Node), append(gradients, f.gradientFor(x, name, v))
		}
	}
	f.flow(y.Node, inputs, func(n *ir.Node) {
		if isLearned(n) || n.Op == ir.Placeholder {
			panic(failf("%s depends on a parameter by a way that this block gives no gradient for", s.Of.Text))
		}
	})
	f.scope.bind(s.Of, tensor{Node: f.g.WithGradient(y.Node, cotangent.Node, inputs, gradients)})
}

// gradientFor fits a declared gradient to x. What all examples share gets the sum of theirs.
func (p *pass) gradientFor(x tensor, name string, v value) *ir.Node {
	dx := p.real(p.asTensor(v, name+"'"))
	if !stretches(dx.dims(), x.dims()) {
		panic(failf("%s has the shape %s, but %s' has %s", name, sizesOf(x.Shape), name, sizesOf(dx.Shape)))
	}
	if dx.Shape.HasBatch() && !x.Shape.HasBatch() {
		dx.Node = p.g.ReduceAxes(ir.Sum, dx.Node, 0)
	}
	return p.expand(dx.Node, x.Shape)
}

func isLearned(n *ir.Node) bool {
	return n.Op == ir.Read && n.Var.Role == ir.Parameter && !n.Var.Frozen
}

// upstream returns the nodes that n passes a gradient to. For Sign that gradient is zero.
func upstream(n *ir.Node) []*ir.Node {
	switch {
	case n.Type != ir.Float || n.Op == ir.StopGradient || n.Op == ir.Floor:
		return nil
	case n.Op == ir.WithGradient:
		_, inputs, _ := n.Declared()
		return inputs
	}
	return n.Sources()
}

// learns reports whether a gradient of n would reach a parameter.
func (e *elaborator) learns(n *ir.Node) bool {
	learns, known := e.learning[n]
	if !known {
		if n.Op == ir.Previous {
			learns = e.cycleLearns(n)
		} else {
			learns = isLearned(n) || slices.ContainsFunc(upstream(n), e.learns)
		}
		e.learning[n] = learns
	}
	return learns
}

// cycleLearns is learns for a node that lies upstream of itself.
func (e *elaborator) cycleLearns(previous *ir.Node) bool {
	seen := map[*ir.Node]bool{}
	for pending := []*ir.Node{previous}; len(pending) > 0; pending = pending[1:] {
		n := pending[0]
		learns, known := e.learning[n]
		if learns || isLearned(n) {
			return true
		}
		if !known && !seen[n] {
			seen[n], pending = true, append(pending, upstream(n)...)
		}
	}
	return false
}

// flow visits the nodes that a gradient passes on its way from root to a parameter, short of the barriers.
func (e *elaborator) flow(root *ir.Node, barriers []*ir.Node, visit func(*ir.Node)) {
	seen := map[*ir.Node]bool{}
	for _, n := range barriers {
		seen[n] = true
	}
	for pending := []*ir.Node{root}; len(pending) > 0; pending = pending[1:] {
		if n := pending[0]; !seen[n] && e.learns(n) {
			seen[n] = true
			visit(n)
			pending = append(pending, upstream(n)...)
		}
	}
}

// learnedBy returns the parameters that a loss trains.
func (p *pass) learnedBy(loss *ir.Node) map[*ir.Variable]bool {
	learned := map[*ir.Variable]bool{}
	p.flow(loss, nil, func(n *ir.Node) {
		if isLearned(n) {
			learned[n.Var] = true
		}
		if call := p.signs[n]; call != nil {
			call.blameCaller("its gradient is zero wherever it exists, so the weights before it would never learn; " +
				"write straight_through(sign) to pass the gradient on unchanged, or use tanh")
		}
	})
	return learned
}
