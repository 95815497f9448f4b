package verify

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/netc/netc/internal/conformance/driver"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
)

// gradients returns a variable for the gradient of each parameter that learns.
func (t *trial) gradients() (variables []*ir.Variable) {
	if t.Training == nil {
		return nil
	}
	for _, objective := range t.objectives() {
		for _, n := range (ir.Program{{Assigns: t.Training.Updates}}).Nodes() {
			if n.Op == ir.Read && n.Var.Role == ir.Gradient && n.Var.Of == objective.To {
				variables = append(variables, n.Var)
			}
		}
	}
	return variables
}

// objectives returns each loss that some gradients are of. That of the whole net has no variable.
func (t *trial) objectives() []ir.Assign {
	return append([]ir.Assign{{Value: t.Training.Loss}}, t.Training.Objectives...)
}

// learners returns the parameters that descend an objective.
func (t *trial) learners(objective ir.Assign) (parameters []*ir.Variable) {
	for _, gradient := range t.gradients() {
		if gradient.Of == objective.To {
			parameters = append(parameters, gradient.Like)
		}
	}
	return parameters
}

// slopes returns the interpreter's gradients of an objective, for each of its learners.
func (t *trial) slopes(objective ir.Assign, weights values) [][]float64 {
	learners := t.learners(objective)
	if learners == nil {
		return nil
	}
	if weights == nil && t.knownSlopes[objective] != nil {
		return t.knownSlopes[objective]
	}
	slopes := evaluate(t.interpreter(0, batch, weights), passes.Gradients(objective.Value, learners))
	if weights == nil {
		t.knownSlopes[objective] = slopes
	}
	return slopes
}

func (t *trial) gradientProbe() probe {
	p := probe{
		name: "Forward, Backward", runner: "driver.Gradients[model.Example](model.Read, model.NewTrainer)",
		batch: batch, tolerance: gradientTolerance, tensors: []string{"the loss"}, arePeers: true,
	}
	for _, gradient := range t.gradients() {
		p.tensors = append(p.tensors, "the gradient of "+gradient.Like.Name)
	}
	p.got = func(r driver.Result) [][]float64 {
		got := [][]float64{{float64(r.TrainingLoss)}}
		for _, gradient := range r.Gradients {
			got = append(got, convert[float64](gradient))
		}
		return got
	}
	p.want = func(weights values) [][]float64 {
		want := [][]float64{t.interpreter(0, batch, weights).Value(t.Training.Loss)}
		for _, objective := range t.objectives() {
			want = append(want, t.slopes(objective, weights)...)
		}
		return want
	}
	return p
}

// checkSlopes compares the gradients of each objective with how it changes along a random direction.
// A difference that spans a corner of relu means nothing, so a failure counts only if it recurs at other weights.
func (t *trial) checkSlopes() Finding {
	const retries = 3
	worst := Finding{Check: "finite differences", Target: "interpreter", Tolerance: slopeTolerance}
	for _, objective := range t.objectives() {
		if t.learners(objective) == nil {
			continue
		}
		gap, detail := t.slopeError(objective, nil)
		for try := 0; try < retries && !(gap <= slopeTolerance); try++ {
			gap, detail = t.slopeError(objective, t.moved(nil, t.direction(objective), 1e-4))
		}
		if !(gap <= worst.Error) && !math.IsNaN(worst.Error) {
			worst.Error, worst.Detail = gap, detail
		}
	}
	return worst
}

func (t *trial) direction(objective ir.Assign) values {
	direction := values{}
	for _, v := range t.learners(objective) {
		for range t.values[v] {
			direction[v] = append(direction[v], t.random.NormFloat64())
		}
	}
	return direction
}

// moved returns weights, or if they are nil the trial's own, some way further along a direction.
func (t *trial) moved(weights, direction values, distance float64) values {
	if weights == nil {
		weights = t.values
	}
	moved := values{}
	for v, steps := range direction {
		moved[v] = floats.AddScaledTo(make([]float64, len(steps)), weights[v], distance, steps)
	}
	return moved
}

// slopeError returns how far the two slopes are apart at some weights, as a part of the length of the gradient.
func (t *trial) slopeError(objective ir.Assign, weights values) (gap float64, detail string) {
	in, direction, learners := t.interpreter(0, batch, weights), t.direction(objective), t.learners(objective)
	derived, length := 0.0, 0.0
	for k, slopes := range t.slopes(objective, weights) {
		derived, length = derived+floats.Dot(slopes, direction[learners[k]]), math.Hypot(length, floats.Norm(slopes, 2))
	}
	// The step changes the loss by about a billionth: little enough to miss corners, and far more than float64 rounds by.
	loss, height := holdStill(objective.Value, in), math.Abs(in.Value(objective.Value)[0])
	length = max(length, height/20, tiny)
	measured := fd.Derivative(func(distance float64) float64 {
		return t.interpreter(0, batch, t.moved(weights, direction, distance)).Value(loss)[0]
	}, 0, &fd.Settings{Formula: fd.Central, Step: 1e-9 * min(max(height/length, 0.01), 20)})
	return math.Abs(measured-derived) / length,
		fmt.Sprintf("the gradients give a slope of %.6g, but the loss has one of %.6g%s", derived, measured, suspects(loss))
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
