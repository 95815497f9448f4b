package elaborate

import (
	"cmp"
	"fmt"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/analysis"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/naming"
)

func (f *frame) finishTraining(net *dsl.Net) {
	f.mode = training
	f.checkLossDeclared(net)
	if !f.faulty() || f.objectives == nil { // after a fault, the weights that objectives claim may be missing
		f.allotParameters()
	}
	switch own := f.objective; {
	case f.faulty():
	case f.totalLoss() != nil && f.model.Loss == nil:
		f.report(fault.Newf("every loss is under if training, so the net cannot be evaluated").At(net.Name.Pos))
	case len(own.parameters) > 0 || f.objectives != nil:
		if own.plan == nil {
			f.planTraining(&dsl.Train{Line: net.Line})
		}
		f.model.Training = f.trainingStep(own.plan)
	case own.plan != nil && own.loss == nil:
		f.report(fault.Newf("there is nothing to train towards; write loss VALUE").At(own.plan.pos))
	case own.plan != nil:
		f.report(fault.Newf("the loss depends on no parameter that can be learned").At(own.plan.pos))
	}
}

// trainingStep has every objective descend from the same forward pass.
func (f *frame) trainingStep(main *plan) *ir.Training {
	var parts []ir.Assign
	for i, o := range append([]*objective{f.objective}, f.objectives...) {
		o.plan = cmp.Or(o.plan, main)
		if f.objectives == nil {
			f.descend(o, nil, main)
			break
		}
		if o.plan.Solver != "" {
			f.report(fault.Newf("%s minimises one loss, so the net cannot have objectives", o.plan.Solver).At(o.plan.pos))
		}
		loss := &ir.Variable{Name: fmt.Sprint("objective", i), Role: ir.Output}
		f.descend(o, loss, main)
		if len(o.parameters) > 0 {
			parts = append(parts, ir.Assign{To: loss, Value: o.loss})
		}
	}
	t := main.Training // a copy, or the model would keep the plan, and so the syntax tree, alive
	t.Loss = f.totalLoss()
	t.Objectives = parts
	t.Updates = f.updatesSince(0)
	t.Source, t.Text = f.fingerprint(), f.text(f.module)
	analysis.SettleSparse(t.Loss)
	return &t
}

// descend updates an objective's parameters by the gradient of a loss, which is nil for the whole.
// The trainer's rate is that of the main plan, and the others keep their proportion to it.
func (f *frame) descend(o *objective, loss *ir.Variable, main *plan) {
	p, gradients := o.plan, make(list, len(o.parameters))
	for i, w := range o.parameters {
		f.g.Origin = originAt(p.pos, "penalise "+w.Name)
		if p.penalty.layer != nil && isMatrix(w) {
			f.try(p.penalty.option.Value.At(), func() { o.loss = f.plus(o.loss, f.meanLoss(f.through(p.penalty, f.read(w)))) })
		}
		gradients[i] = f.read(&ir.Variable{Name: w.Name + "'", Role: ir.Gradient, Shape: w.Shape, Like: w, Of: loss})
	}
	f.try(p.pos, func() {
		f.g.Origin = originAt(p.pos, "adjust the gradients and the rate")
		rate := f.read(ir.Rate)
		if p != main {
			refuseIf(main.Rate == 0, "the rates of objectives follow the net's own, which therefore cannot be 0")
			rate = f.scaled(rate, p.Rate/main.Rate)
		}
		rate = f.asTensor(f.through(p.schedule, rate), "the result of a schedule")
		returned := f.through(p.gradients, gradients)
		adjusted, _ := returned.(list)
		if len(adjusted) != len(gradients) {
			panic(mismatch(returned, "what gradients returns", "a list with one for each parameter").At(p.gradients.option.Value.At()))
		}
		f.optimize(p, o.parameters, adjusted, rate)
	})
}

// isMatrix tells weights, which penalties and constraints apply to, from biases and scales.
func isMatrix(w *ir.Variable) bool { return len(w.Shape) > 1 }

// through passes a value through a hook.
func (f *frame) through(h hook, v value) value {
	if h.layer == nil {
		return v
	}
	pos, weights := h.option.Value.At(), len(f.model.Weights)
	v = f.attempt(pos, func() value { return f.within(&naming.Owner{}).pipe(v, h.layer, pos) })
	stopAtPoison(v)
	if len(f.model.Weights) > weights {
		panic(fault.Newf("a layer for %s cannot have weights", h.option.Name.Text).At(pos))
	}
	return v
}

func (e *elaborator) scaled(x tensor, factor float64) tensor {
	if factor == 1 {
		return x
	}
	return tensor{Node: e.g.Apply(ir.Mul, x.Node, e.g.Splat(x.Node, factor))}
}
