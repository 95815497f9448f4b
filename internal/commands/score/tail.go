package score

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/netc/netc/ir"
)

// tail is the end of a net, cheap to interpret, in which free variables stand for what the layers compute.
type tail struct {
	given   []*ir.Variable // the inputs and the targets
	outputs []ir.Assign
	losses  []ir.Assign                // the whole loss and then its terms, since a second head also pulls the target its way
	lengths map[*ir.Variable][]float64 // a short value for each of the net's run-time lengths
}

func newTail(model *ir.Model) tail {
	losses := []ir.Assign{{Value: model.Loss}}
	for _, term := range terms(model.Loss) {
		losses = append(losses, ir.Assign{Value: term})
	}
	const input, target, parameter = 1 << ir.Input, 1 << ir.Target, 1 << ir.Parameter
	roles := map[*ir.Node]uint{} // of the variables that each node depends on
	twins := model.Twins()
	cut := ir.Program{{Assigns: model.Outputs}, {Assigns: losses}}.Rewrite(func(g *ir.Graph, n *ir.Node, _ []*ir.Node) *ir.Node {
		if n.Op == ir.Read {
			roles[n] = 1 << n.Var.Role
		}
		for _, arg := range n.Args {
			roles[n] |= roles[arg]
		}
		switch depends := roles[n] & (input | target | parameter); {
		case twins[n.Var] != nil:
			return g.Read(twins[n.Var])
		case n.Op == ir.Contract && depends == input|parameter:
			return g.Read(&ir.Variable{Role: ir.Input, Shape: n.Shape})
		case n.Op.IsReduction() && depends == parameter: // a penalty on the weights
			return g.Read(&ir.Variable{Role: ir.Parameter, Shape: n.Shape})
		}
		return nil
	})
	t := tail{given: slices.Concat(model.Inputs, model.Targets), outputs: cut[0].Assigns, losses: cut[1].Assigns, lengths: map[*ir.Variable][]float64{}}
	for i, length := range model.Lengths {
		shortest := ir.Shortest(cut.Nodes(), ir.FirstLength+ir.Base(i), length.Bound)
		t.lengths[ir.LengthSettings[i]] = []float64{float64(min(shortest+2, length.Bound))}
	}
	model.Lengths.Derive(t.lengths, 0)
	return t
}

// size returns the number of elements of one example at the tail's lengths.
func (t tail) size(shape ir.Shape) int { return shape.Settled(t.lengths).Len() }

// terms returns the parts of which n is a sum, a mean or a positive multiple.
func terms(n *ir.Node) []*ir.Node {
	switch {
	case n.Op == ir.Add:
		return append(terms(n.Args[0]), terms(n.Args[1])...)
	case n.Op == ir.Sum, (n.Op == ir.Mul || n.Op == ir.Div) && isPositiveConstant(n.Args[1]):
		return terms(n.Args[0])
	case n.Op == ir.Mul && isPositiveConstant(n.Args[0]):
		return terms(n.Args[1])
	}
	return []*ir.Node{n}
}

func isPositiveConstant(n *ir.Node) bool {
	if n.Op == ir.View {
		return isPositiveConstant(n.Args[0])
	}
	return n.Op == ir.Const && n.Value > 0 || n.Var == ir.Examples
}

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

// draw gives a value to each variable of one example. Classes stay 0, and all but inputs are positive, as variances must be.
func (t tail) draw(nodes []*ir.Node, random *rand.Rand, p probe) map[*ir.Variable][]float64 {
	values := map[*ir.Variable][]float64{}
	for _, n := range nodes {
		if n.Op != ir.Read {
			continue
		}
		low, high := 0.1, 0.9
		if n.Type != ir.Float {
			low, high = 0, 0
		} else if n.Var.Role == ir.Input {
			low, high = -p.spread, p.spread
		}
		drawn := make([]float64, t.size(n.Shape))
		for i := range drawn {
			drawn[i] = low + (high-low)*random.Float64()
		}
		for i := p.period; p.period > 0 && i < len(drawn); i++ {
			drawn[i] = drawn[i-p.period]
		}
		values[n.Var] = drawn
	}
	maps.Copy(values, t.lengths)
	return values
}

func total(n *ir.Node, values map[*ir.Variable][]float64) (sum float64) {
	in := ir.NewInterpreter(1, values)
	for _, cast := range ir.Reachable(n) {
		// A guess at an integer has a fraction, which the loss must see.
		if cast.Op == ir.Cast && cast.Type == ir.Float && cast.Args[0].Op == ir.Read && cast.Args[0].Var.Role == ir.Target {
			in.Assume(cast, values[cast.Args[0].Var])
		}
	}
	for _, value := range in.Value(n) {
		sum += value
	}
	return sum
}

func convert[To, From float32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = To(value)
	}
	return converted
}
