package elaborate

import (
	"cmp"
	"fmt"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

func (f *frame) finishTraining(net *dsl.Net) {
	f.mode = training
	if f.faults == nil || f.objectives == nil {
		f.shareParameters()
	}
	switch {
	case f.faults != nil:
	case f.totalLoss() != nil && f.model.Loss == nil:
		f.report(net.Name.Pos, "every loss is under if training, so the net cannot be evaluated")
	case len(f.parameters) > 0 || f.objectives != nil:
		if f.plan == nil {
			f.planTraining(&dsl.Train{Line: net.Line})
		}
		f.train(f.plan)
	case f.plan != nil && f.loss == nil:
		f.report(f.plan.pos, "there is nothing to train towards; write loss VALUE")
	case f.plan != nil:
		f.report(f.plan.pos, "the loss depends on no parameter that can be learned")
	}
}

// train builds one step, in which every objective descends from the same forward pass.
func (f *frame) train(main *plan) {
	t := &main.Training
	for i, o := range append([]*objective{f.objective}, f.objectives...) {
		if o.plan = cmp.Or(o.plan, main); o.plan.Solver != "" && f.objectives != nil {
			f.report(o.plan.pos, o.plan.Solver+" minimises one loss, so the net cannot have objectives")
		}
		var loss *ir.Variable
		if f.objectives != nil {
			loss = &ir.Variable{Name: fmt.Sprint("objective", i), Role: ir.Output}
		}
		if f.descend(o, loss, main); loss != nil && len(o.parameters) > 0 {
			t.Objectives = append(t.Objectives, ir.Assign{To: loss, Value: o.loss})
		}
	}
	for _, variable := range f.updated {
		t.Updates = append(t.Updates, ir.Assign{To: variable, Value: f.current[variable]})
	}
	t.Loss, t.Source, f.model.Training = f.totalLoss(), f.fingerprint(), t
	settleSparse(t.Loss)
}

// descend updates an objective's parameters by the gradient of a loss, which is nil for the whole.
// The trainer's rate is that of the main plan, and the others keep their proportion to it.
func (f *frame) descend(o *objective, loss *ir.Variable, main *plan) {
	p, gradients := o.plan, make(list, len(o.parameters))
	for i, w := range o.parameters {
		if f.about(p, "penalise "+w.Name); p.hooks["penalty"].callable != nil && isMatrix(w) {
			f.try(p.hooks["penalty"].pos, func() { o.loss = f.plus(o.loss, f.lossTerm(f.through(p, "penalty", f.read(w)))) })
		}
		gradients[i] = f.read(&ir.Variable{Name: w.Name + "'", Role: ir.Gradient, Shape: w.Shape, Like: w, Of: loss})
	}
	f.try(p.pos, func() {
		f.about(p, "adjust the gradients and the rate")
		rate := f.read(ir.Rate)
		if p != main && main.Rate == 0 {
			panic(failf("the rates of objectives follow the net's own, which therefore cannot be 0"))
		} else if p != main {
			rate = f.scaled(rate, p.Rate/main.Rate)
		}
		rate = f.asTensor(f.through(p, "schedule", rate), "the result of a schedule")
		adjusted := f.through(p, "gradients", gradients)
		if gradients, _ = adjusted.(list); len(gradients) != len(o.parameters) {
			panic(mismatch(adjusted, "what gradients returns", "a list with one for each parameter").at(p.hooks["gradients"].pos))
		}
		f.optimize(p, o.parameters, gradients, rate)
	})
}

// about names the origin of the nodes that follow from a plan.
func (p *pass) about(plan *plan, what string) {
	p.g.Origin = originOf(&dsl.Line{Start: plan.pos, Text: what})
}

// isMatrix tells weights, which penalties and constraints apply to, from biases and scales.
func isMatrix(w *ir.Variable) bool { return len(w.Shape) > 1 }

// through passes a value through one of a plan's hooks, if it has that.
func (f *frame) through(p *plan, name string, v value) value {
	h := p.hooks[name]
	if h.callable == nil {
		return v
	}
	weights := len(f.model.Weights)
	v = f.attempt(h.pos, func() value { return h.call(f.within(&owner{}), h.pos, []argument{{value: v, pos: h.pos}}) })
	if stopAtPoison(v); len(f.model.Weights) > weights {
		panic(failf("a layer for %s cannot have weights", name).at(h.pos))
	}
	return v
}

func (p *pass) scaled(x tensor, factor float64) tensor {
	if factor == 1 {
		return x
	}
	return tensor{Node: p.g.Apply(ir.Mul, x.Node, p.g.Splat(x.Node, factor))}
}
