package score

import (
	"maps"
	"math/rand/v2"

	"github.com/netc/netc/ir"
)

// Match returns a scorer for each target that one of the net's outputs predicts.
//
// Shapes cannot tell: a net may have two heads of one size, or compare its output with the logarithm of the target.
// Nor can patterns, since users write their own losses. So Match asks the loss itself. An output predicts a target
// if, whatever the layers compute, the value that it stands for is the target for which the loss would be least.
func Match(model *ir.Model) []Scorer {
	if model.Loss == nil {
		return nil
	}
	net := newTail(model)
	var scorers []Scorer
	for _, target := range model.Targets {
		for _, p := range probes {
			if scorer, found := net.match(target, p); found {
				scorers = append(scorers, scorer)
				break
			}
		}
	}
	return scorers
}

// probe says how to draw examples, and how strictly to judge an output by them.
type probe struct {
	spread      float64 // of what the layers compute
	excused     float64 // the share of rivals that may have a lower loss than the guess
	onlyClasses bool
}

// Class weights move the least loss away from the likeliest class, unless the net is nearly sure. So the second probe makes it sure.
var probes = []probe{{spread: 3}, {spread: 60, excused: 0.1, onlyClasses: true}}

// tail is the end of a net, cheap to interpret, in which free variables stand for what the layers compute.
type tail struct {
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
	t := tail{outputs: cut[0].Assigns, losses: cut[1].Assigns, lengths: map[*ir.Variable][]float64{}}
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

func (t tail) match(target *ir.Variable, p probe) (Scorer, bool) {
	for _, loss := range t.losses {
		for k := range kindCount {
			if p.onlyClasses && k == quantity {
				continue
			}
			for _, output := range t.outputs {
				for _, r := range k.readings(target, output.To) {
					if scorer := (Scorer{target, output.To, k, r}); t.minimises(scorer, output.Value, loss.Value, p) {
						return scorer, true
					}
				}
			}
		}
	}
	return Scorer{}, false
}

// minimises reports whether, on random examples, no rival of the scorer's guess but the excused gives a lower loss, and many a higher.
func (t tail) minimises(s Scorer, output, loss *ir.Node, p probe) bool {
	const trials = 32
	random := rand.New(rand.NewPCG(1, 1))
	nodes := ir.Reachable(output, loss)
	rivals, beaten, better := 0, 0, 0
	for trial := range trials {
		values := t.draw(nodes, random, p.spread)
		guess := make([]float32, t.size(s.Target.Shape))
		s.read(convert[float32](ir.NewInterpreter(1, values).Value(output)), guess)
		if values[s.Target] = convert[float64](guess); !allows(s.Target, values[s.Target]) {
			return false
		}
		least := total(loss, values)
		for _, rival := range s.kind.rivals(values[s.Target], random.IntN(len(guess)), s.Target.Classes) {
			values[s.Target] = rival
			rivals++
			if other := total(loss, values); other > least {
				beaten++
			} else if other != least { // lower, or NaN
				better++
			}
		}
		if float64(better) > p.excused*float64(rivals/(trial+1)*trials) {
			return false
		}
	}
	return beaten > rivals/4
}

// draw gives a value to each variable of one example. Classes stay 0, and all but inputs are positive, as variances must be.
func (t tail) draw(nodes []*ir.Node, random *rand.Rand, spread float64) map[*ir.Variable][]float64 {
	values := map[*ir.Variable][]float64{}
	for _, n := range nodes {
		if n.Op != ir.Read {
			continue
		}
		low, high := 0.1, 0.9
		if n.Type != ir.Float {
			low, high = 0, 0
		} else if n.Var.Role == ir.Input {
			low, high = -spread, spread
		}
		drawn := make([]float64, t.size(n.Shape))
		for i := range drawn {
			drawn[i] = low + (high-low)*random.Float64()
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
