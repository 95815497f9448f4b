package elaborate

import (
	"maps"
	"slices"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

// What training does unless the train statement says otherwise.
const (
	defaultOptimizer  = "adam"
	defaultBatch      = 32
	defaultEpochs     = 10
	defaultValidation = 0.1 // for a net that has patience
)

// plan is a train statement, checked.
type plan struct {
	ir.Training // all but its graphs

	optimizer *layer
	args      []argument
	pos       dsl.Pos
	hooks     map[string]hook
}

// hook is a layer that training passes a value through.
type hook struct {
	callable
	pos dsl.Pos
}

// hookNames are the options that take the rate, the list of gradients, a weight and its new value.
var hookNames = []string{"schedule", "gradients", "penalty", "constraint"}

func (f *frame) defaultPlan(pos dsl.Pos) *plan {
	return &plan{
		Training:  ir.Training{Batch: defaultBatch, Epochs: defaultEpochs},
		optimizer: f.library.names[defaultOptimizer].(*layer), pos: pos, hooks: map[string]hook{},
	}
}

func (f *frame) planTraining(s *dsl.Train) {
	f.requireNet("train")
	f.refuseInEntry("train")
	if f.plan != nil {
		panic(failf("a net has one train statement, and there is one on line %d", f.plan.pos.Line))
	}
	p := f.defaultPlan(s.Start)
	if s.Optimizer != nil {
		f.try(s.Optimizer.At(), func() { f.chooseOptimizer(p, s.Optimizer) })
	}
	f.readPlanOptions(p, s.Options)
	f.plan = p

	// A rehearsal on a stand-in finds the faults of the optimiser and the hooks even if the net has others.
	rehearsal := *f
	rehearsal.pass = f.newPass(training)
	standIn := &ir.Variable{Name: "the weights", Role: ir.Parameter, Shape: ir.Dims(1, 1)}
	rehearsal.descend(&objective{plan: p, parameters: []*ir.Variable{standIn}}, nil, p)
}

func (f *frame) chooseOptimizer(p *plan, e dsl.Expr) {
	var args []argument
	chosen := f.stages(e)
	for w, ok := chosen.(*waiting); ok; w, ok = chosen.(*waiting) {
		chosen, args = w.callee, append(args, w.args...)
	}
	optimizer, _ := chosen.(*layer)
	if optimizer == nil || optimizer.Keyword != "optimizer" {
		panic(mismatch(chosen, "what follows train", "an optimiser, such as adam"))
	}
	p.optimizer, p.args, p.pos = optimizer, args, e.At()
	if optimizer.module.isLibrary && optimizer.Name.Text == ir.LBFGS {
		p.Solver, p.Batch = ir.LBFGS, 0
	}
}

func (f *frame) readPlanOptions(p *plan, options []*dsl.Option) {
	setters := map[string]func(value, string){
		"batch": func(v value, role string) {
			if p.Batch = 0; v != text("all") {
				p.Batch = asSize(v, role)
			}
		},
		"epochs":   func(v value, role string) { p.Epochs = asSize(v, role) },
		"patience": func(v value, role string) { p.Patience = asSize(v, role) },
		"validation": func(v value, role string) {
			if p.Validation = asFinite(v, role); p.Validation <= 0 || p.Validation >= 1 {
				panic(mismatch(v, role, "a fraction between 0 and 1"))
			}
		},
	}
	ofWholeNet := slices.Collect(maps.Keys(setters))
	for _, name := range hookNames {
		setters[name] = nil // only to be suggested
	}
	for _, option := range options {
		name, pos := option.Name.Text, option.Value.At()
		switch {
		case f.claims != nil && slices.Contains(ofWholeNet, name):
			f.report(option.Name.Pos, "all objectives share their batches and epochs, so "+name+" belongs in the net's own train statement")
		case p.Solver != "" && name != "penalty" && (name == "batch" || slices.Contains(hookNames, name)):
			f.report(option.Name.Pos, p.Solver+" searches along the true gradient of all examples, so it takes no "+name)
		case slices.Contains(hookNames, name):
			f.try(pos, func() { p.hooks[name] = hook{f.stages(option.Value), pos} })
		default:
			f.applyOptions([]*dsl.Option{option}, setters)
		}
	}
	if p.Patience > 0 && p.Validation == 0 {
		p.Validation = defaultValidation
	}
}
