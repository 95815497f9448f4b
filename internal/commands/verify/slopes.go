package verify

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/netc/netc/ir"
)

// slopeTolerance is the largest error in a slope that passes, as a part of the length of the gradient.
const slopeTolerance = 1e-4

// judgeSlopes compares the gradients of each objective with how it changes along a random direction.
// A difference that spans a corner of relu means nothing, so a failure counts only if it recurs at other weights.
func (b *batch) judgeSlopes() Finding {
	const retries = 3
	var worst Gap
	random := rand.New(rand.NewPCG(b.Seed, 3))
	for _, o := range b.objectives {
		b.compute(o.loss)
		b.solve(o)
		height := math.Abs(b.known[o.loss][0])
		o.in, o.corners = nil, nil // all targets have been judged, and the memory is needed
		gap := b.compareSlopes(o.loss, height, nil, o.exact, b.direction(o, random))
		for try := 0; try < retries && !(gap.Error <= slopeTolerance); try++ {
			weights := b.moved(nil, b.direction(o, random), 1e-4)
			gap = b.compareSlopes(o.loss, height, weights, evaluate(b.Interpreter(b.size, weights), o.gradients), b.direction(o, random))
		}
		worst.widen(gap)
	}
	return b.finding("finite differences", "interpreter", slopeTolerance, worst)
}

// direction returns a random change of each parameter that learns by an objective.
func (b *batch) direction(o *objective, random *rand.Rand) Values {
	direction := Values{}
	for _, v := range ir.Assigned(o.gradients) {
		steps := make([]float64, v.Shape.Len())
		for i := range steps {
			steps[i] = random.NormFloat64()
		}
		direction[v.Like] = steps
	}
	return direction
}

// moved returns weights, or if they are nil the trial's own, some way further along a direction.
func (b *batch) moved(weights, direction Values, distance float64) Values {
	if weights == nil {
		weights = b.Values
	}
	moved := Values{}
	for v, steps := range direction {
		moved[v] = floats.AddScaledTo(make([]float64, len(steps)), weights[v], distance, steps)
	}
	return moved
}

// compareSlopes returns how far the two slopes are apart at some weights, where the loss has about the given height.
func (b *batch) compareSlopes(loss *ir.Node, height float64, weights, gradients, direction Values) Gap {
	derived, length := 0.0, 0.0
	for _, v := range b.Gradients() {
		if gradient := gradients[v]; gradient != nil {
			derived += floats.Dot(gradient, direction[v.Like])
			length = math.Hypot(length, floats.Norm(gradient, 2))
		}
	}
	// The step changes the loss by about a billionth: little enough to miss corners, and far more than float64 rounds by.
	length = max(length, height/20, tiny)
	loss = holdStill(loss, b.Interpreter(b.size, weights))
	measured := fd.Derivative(func(distance float64) float64 {
		return b.Interpreter(b.size, b.moved(weights, direction, distance)).Value(loss)[0]
	}, 0, &fd.Settings{Formula: fd.Central, Step: 1e-9 * min(max(height/length, 0.01), 20)})
	detail := fmt.Sprintf("the gradients give a slope of %.6g, but the loss has one of %.6g%s", derived, measured, suspects(loss))
	return Gap{math.Abs(measured-derived) / length, detail}
}

// holdStill returns the function whose true gradient training is meant to follow. In it, what stop_gradient
// hides is a constant, and so is what straight_through adds to its argument.
func holdStill(loss *ir.Node, in *ir.Interpreter) *ir.Node {
	isInGradientBlock := map[*ir.Node]bool{}
	hasValue := func(n *ir.Node) bool {
		args := n.Args
		if n.Op == ir.WithGradient {
			args = args[:1]
		}
		isInGradientBlock[n] = n.Op == ir.Placeholder || slices.ContainsFunc(args, func(arg *ir.Node) bool { return isInGradientBlock[arg] })
		return !isInGradientBlock[n]
	}
	return ir.Program{{Assigns: []ir.Assign{{Value: loss}}}}.Rewrite(func(g *ir.Graph, old *ir.Node, args []*ir.Node) *ir.Node {
		constant := func(values []float64) *ir.Node {
			return g.Read(&ir.Variable{Role: ir.Table, Type: old.Type, Shape: old.Shape, Values: values})
		}
		switch call := old.Origin.Call; {
		case !hasValue(old):
		case old.Op == ir.StopGradient:
			return constant(in.Value(old))
		case old.Op == ir.WithGradient && call != nil && call.IsLibrary && call.Layer == "straight_through":
			_, inputs, _ := old.Declared()
			added := slices.Clone(in.Value(old))
			floats.Sub(added, in.Value(inputs[0]))
			return g.Apply(ir.Add, args[slices.Index(old.Args, inputs[0])], constant(added))
		}
		return nil
	}).Roots()[0]
}

// suspects points at the gradient blocks that the user has written.
func suspects(loss *ir.Node) string {
	var lines []string
	for _, n := range ir.Reachable(loss) {
		if call := n.Origin.Call; n.Op == ir.WithGradient && (call == nil || !call.IsLibrary) {
			lines = append(lines, fmt.Sprint("line ", n.Origin.Line))
		}
	}
	if lines == nil {
		return ""
	}
	return "; check the gradient block that is reached from " + strings.Join(slices.Compact(lines), " or ")
}
