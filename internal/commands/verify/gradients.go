package verify

import (
	"math"
	"slices"

	"github.com/netc/netc/internal/commands/engine/wire"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
)

// Gradients returns a variable for the gradient of each parameter that learns.
func (t *Trial) Gradients() (variables []*ir.Variable) {
	if t.Model.Training == nil {
		return nil
	}
	for _, n := range ir.Reachable(roots(t.Model.Training.Updates)...) {
		if n.Op == ir.Read && n.Var.Role == ir.Gradient {
			variables = append(variables, n.Var)
		}
	}
	return variables
}

// objective is a loss, and the gradients that are of it.
type objective struct {
	loss      *ir.Node
	gradients []ir.Assign

	// These are set when they are first needed.
	in      *ir.Interpreter
	exact   Values // of the gradients
	scales  map[*ir.Variable]float64
	corners *cornerSearch
}

// differentiate returns the loss of the whole net and those of its objective statements, if something learns by them.
func (t *Trial) differentiate() (objectives []*objective) {
	training := t.Model.Training
	if training == nil {
		return nil
	}
	for _, loss := range append([]ir.Assign{{Value: training.Loss}}, training.Objectives...) {
		variables := slices.DeleteFunc(t.Gradients(), func(v *ir.Variable) bool { return v.Of != loss.To })
		if len(variables) == 0 {
			continue
		}
		var learners []*ir.Variable
		for _, v := range variables {
			learners = append(learners, v.Like)
		}
		o := &objective{loss: loss.Value}
		for k, gradient := range passes.Gradients(loss.Value, learners) {
			o.gradients = append(o.gradients, ir.Assign{To: variables[k], Value: gradient})
		}
		objectives = append(objectives, o)
	}
	return objectives
}

func evaluate(in *ir.Interpreter, assigns []ir.Assign) Values {
	values := Values{}
	for _, assign := range assigns {
		values[assign.To] = in.Value(assign.Value)
	}
	return values
}

// solve has the interpreter find an objective's gradients, unless it has.
func (b *batch) solve(o *objective) {
	if o.exact != nil {
		return
	}
	o.in = b.Interpreter(b.size)
	o.exact = evaluate(o.in, o.gradients)
	o.scales = gradientScales(o.exact, b.Floor)
	if b.IsThorough {
		return
	}
	for _, gradient := range o.gradients { // a user's weights may make such terms far larger than any gradient
		o.scales[gradient.To] = max(o.scales[gradient.To], b.cancelled(o, gradient.Value)/500)
	}
}

// gradientScales returns what the errors of each gradient count against. One that is nearly zero, as that of
// a bias ahead of a batch norm is, holds only rounding, so it has a twentieth of the largest.
func gradientScales[T float](gradients map[*ir.Variable][]T, trialFloor float64) map[*ir.Variable]float64 {
	scales := map[*ir.Variable]float64{}
	floor := max(trialFloor/100, tiny)
	for v, gradient := range gradients {
		scales[v] = Magnitude(gradient)
		floor = max(floor, scales[v]/20)
	}
	for v, scale := range scales {
		scales[v] = max(scale, floor)
	}
	return scales
}

// cancelled returns the greatest sum of the magnitudes of a gradient's terms if they cancel exactly, and otherwise 0.
func (b *batch) cancelled(o *objective, gradient *ir.Node) float64 {
	terms := gradient
	for terms.Op == ir.Sum {
		terms = terms.Args[0]
	}
	if terms == gradient {
		return 0
	}
	magnitudes := slices.Clone(o.in.Value(terms))
	for i, term := range magnitudes {
		magnitudes[i] = math.Abs(term)
	}
	in := b.Interpreter(b.size)
	in.Assume(terms, magnitudes)
	if total := Magnitude(in.Value(gradient)); Magnitude(o.in.Value(gradient)) < 1e-10*total {
		return total
	}
	return 0
}

func (b *batch) judgeGradients(r *Runner) Report {
	train := r.newTrainer(r.weights, b.size)
	loss := train(wire.BatchLoss)
	step := r.backward(train)
	r.unload()
	if r.Err != nil {
		return nil
	}
	b.compute(b.Model.Loss)
	b.compute(append(roots(b.updatesOf(ir.Buffer)), b.Model.Training.Loss)...)
	losses := b.compareLoss("Loss", loss, b.Model.Loss)
	losses.widen(b.compareLoss("Forward", step.Loss, b.Model.Training.Loss))
	return Report{
		b.finding("Loss, Forward", r.Target, ValueTolerance, losses),
		b.finding("Backward", r.Target, gradientTolerance, b.compareGradients(step.Gradients)),
	}
}

func (b *batch) compareGradients(got Tensors) (worst Gap) {
	for _, o := range b.objectives {
		b.solve(o)
		compare := func(gradients []ir.Assign, want Values) (worst Gap) {
			for _, v := range ir.Assigned(gradients) {
				worst.widen(b.compareAt("the gradient of "+v.Like.Name, got[v], want[v], o.scales[v]))
			}
			return worst
		}
		gap := compare(o.gradients, o.exact)
		if gap.Error > gradientTolerance {
			if o.corners == nil {
				o.corners = newCornerSearch(o.in, o.gradients, o.scales)
			}
			gap = o.corners.explain(got, compare)
		}
		worst.widen(gap)
	}
	return worst
}
