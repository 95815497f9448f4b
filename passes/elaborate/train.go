package elaborate

import (
	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

// What training does unless the train statement says otherwise.
const (
	defaultOptimizer = "adam"
	defaultBatch     = 32
	defaultEpochs    = 10
)

// plan is a train statement, checked.
type plan struct {
	*ir.Training
	optimizer *layer
	args      []argument
	pos       dsl.Pos
}

func (f *frame) planTraining(s *dsl.Train) {
	f.requireNet("train")
	if f.plan != nil {
		panic(failf("a net has one train statement, and there is one on line %d", f.plan.pos.Line))
	}
	p := f.defaultPlan(s.Start)
	f.applyOptions(s.Options, map[string]func(value, string){
		"batch":  func(v value, role string) { p.Batch = asSize(v, role) },
		"epochs": func(v value, role string) { p.Epochs = asSize(v, role) },
	})
	if s.Optimizer != nil {
		chosen := f.stages(s.Optimizer)
		for w, ok := chosen.(*waiting); ok; w, ok = chosen.(*waiting) {
			chosen, p.args = w.callee, append(p.args, w.args...)
		}
		p.pos = s.Optimizer.At()
		if p.optimizer, _ = chosen.(*layer); p.optimizer == nil || p.optimizer.Keyword != "optimizer" {
			panic(mismatch(chosen, "what follows train", "an optimiser, such as adam").at(p.pos))
		}
	}
	f.plan = p

	// A rehearsal on a stand-in finds the optimiser's faults even if the net has others.
	rehearsal := *f
	rehearsal.pass = f.newPass(training)
	rehearsal.optimize(p, &ir.Variable{Name: "the parameter", Role: ir.Parameter, Shape: ir.Dims(1, 1)})
}

func (f *frame) defaultPlan(pos dsl.Pos) *plan {
	defaults := &ir.Training{Batch: defaultBatch, Epochs: defaultEpochs}
	return &plan{Training: defaults, optimizer: f.library.names[defaultOptimizer].(*layer), pos: pos}
}

func (f *frame) finishTraining(net *dsl.Net) {
	var learned map[*ir.Variable]bool
	if f.loss != nil {
		learned = f.learnedBy(f.loss)
	}
	switch {
	case f.faults != nil:
	case f.loss != nil && f.model.Loss == nil:
		f.report(net.Name.Pos, "every loss is under if training, so the net cannot be evaluated")
	case len(learned) > 0 && f.plan == nil:
		f.train(f.defaultPlan(net.Start), learned)
	case len(learned) > 0:
		f.train(f.plan, learned)
	case f.plan != nil && f.loss == nil:
		f.report(f.plan.pos, "there is nothing to train towards; write loss VALUE")
	case f.plan != nil:
		f.report(f.plan.pos, "the loss depends on no parameter that can be learned")
	}
}

func (f *frame) train(p *plan, learned map[*ir.Variable]bool) {
	for _, parameter := range f.model.Weights {
		if learned[parameter] {
			f.g.Origin = originOf(&dsl.Line{Start: p.pos, Text: "update " + parameter.Name})
			f.optimize(p, parameter)
		}
	}
	for _, variable := range f.updated {
		p.Updates = append(p.Updates, ir.Assign{To: variable, Value: f.current[variable]})
	}
	settleSparse(f.loss)
	p.Loss, f.model.Training = f.loss, p.Training
}

// optimize calls the optimiser for one parameter. Its body sees the gradient, the step and the run-time rate.
func (f *frame) optimize(p *plan, parameter *ir.Variable) {
	f.try(p.pos, func() {
		inner := p.optimizer.enter(f, p.pos, append([]argument{{value: f.read(parameter), pos: p.pos}}, p.args...))
		names := inner.scope.names
		if p.Rate = asFinite(names["rate"], "the rate"); p.Rate < 0 {
			panic(failf("the rate cannot be negative"))
		}
		gradient := &ir.Variable{Name: parameter.Name + "'", Role: ir.Gradient, Shape: parameter.Shape, Like: parameter}
		names[p.optimizer.Parameters[0].Name.Text+"'"] = f.read(gradient)
		names["rate"] = f.read(ir.Rate)
		names["step"] = tensor{Node: f.g.Cast(f.g.Read(ir.Step), ir.Float)}
		inner.optimizing = parameter
		f.store(parameter, parameter.Name, inner.finish())
	})
}

func (f *frame) declareOptimizerState(declared *dsl.Carried) {
	name, like := declared.Name, f.optimizing
	switch {
	case f.mutable[name.Text] != nil:
		panic(failf("the state %s is declared twice", name.Text).at(name.Pos))
	case declared.Shape != nil || declared.Start != nil:
		panic(failf("an optimiser's state has the shape of the parameter and starts at 0; write only state %s", name.Text).at(name.Pos))
	}
	f.bindVariable(name, &ir.Variable{Name: like.Name + ":" + name.Text, Role: ir.State, Shape: like.Shape, Like: like})
}
