package elaborate

import (
	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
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

	// These take the rate, the list of gradients, a weight and its new value.
	schedule, gradients, penalty, constraint hook
}

// hook is a layer that training passes a value through. The zero hook leaves the value alone.
type hook struct {
	layer  callable
	option *dsl.Option
}

func (f *frame) planTraining(s *dsl.Train) {
	if earlier := f.objective.plan; earlier != nil {
		panic(fault.Newf("a net has one train statement, and there is one on line %d", earlier.pos.Line))
	}
	p := &plan{optimizer: f.library.names[defaultOptimizer].(*layer), pos: s.Start}
	p.Batch, p.Epochs = defaultBatch, defaultEpochs
	if s.Optimizer != nil {
		f.try(s.Optimizer.At(), func() { f.chooseOptimizer(p, s.Optimizer) })
	}
	f.readOptions(s.Options, f.trainingOptions(p))
	if p.Patience > 0 && p.Validation == 0 {
		p.Validation = defaultValidation
	}
	f.objective.plan = p

	// A trial on a stand-in finds the faults of the optimiser and the hooks even if the net has others.
	trial := *f
	trial.pass = f.newPass(training)
	standIn := &ir.Variable{Name: "the weights", Role: ir.Parameter, Shape: ir.Dims(1, 1)}
	trial.descend(&objective{plan: p, parameters: []*ir.Variable{standIn}}, nil, p)
}

func (f *frame) chooseOptimizer(p *plan, e dsl.Expr) {
	var args []argument
	chosen := f.stages(e)
	for w, ok := chosen.(*waiting); ok; w, ok = chosen.(*waiting) {
		chosen = w.callable
		args = append(args, w.args...)
	}
	optimizer, _ := chosen.(*layer)
	if optimizer == nil || !optimizer.isOptimizer() {
		panic(mismatch(chosen, "what follows train", "an optimiser, such as adam"))
	}
	p.optimizer, p.args, p.pos = optimizer, args, e.At()
	if optimizer.module.isLibrary && optimizer.name() == ir.LBFGS {
		p.Solver, p.Batch = ir.LBFGS, 0
	}
}

func (f *frame) trainingOptions(p *plan) options {
	intoHook := func(h *hook) func(*dsl.Option) {
		return func(o *dsl.Option) { *h = hook{f.stages(o.Value), o} }
	}
	known := options{
		"batch":      into(f, &p.Batch, asBatch),
		"epochs":     into(f, &p.Epochs, asSize),
		"patience":   into(f, &p.Patience, asSize),
		"validation": into(f, &p.Validation, asProportion),
		"margin":     into(f, &p.Margin, asMargin),
		"refit":      into(f, &p.Refits, asBool),
		"time":       into(f, &p.Time, f.asColumns),
		"group":      into(f, &p.Group, asColumn),
		"every":      into(f, &p.Every, asInterval),
		"schedule":   intoHook(&p.schedule),
		"gradients":  intoHook(&p.gradients),
		"penalty":    intoHook(&p.penalty),
		"constraint": intoHook(&p.constraint),
	}
	refuse := func(reason string, names ...string) {
		for _, name := range names {
			known[name] = func(o *dsl.Option) { panic(fault.Newf(reason, name).At(o.Name.Pos)) }
		}
	}
	if p.Solver != "" {
		refuse(p.Solver+" searches along the true gradient of all examples, so it takes no %s", "batch", "schedule", "gradients", "constraint", "refit")
	}
	if f.objective.claims != nil {
		refuse("all objectives share their batches and epochs, so %s belongs in the net's own train statement",
			"batch", "epochs", "patience", "validation", "margin", "refit", "time", "group", "every")
	}
	return known
}

// asBatch returns 0 for all examples.
func asBatch(v value, role string) int {
	if v == text("all") {
		return 0
	}
	return asSize(v, role)
}

func asMargin(v value, role string) float64 {
	x := asFinite(v, role)
	if x < 0 {
		panic(mismatch(v, role, "0 or more"))
	}
	return x
}

func asColumn(v value, role string) string {
	name, _ := v.(text)
	if name == "" {
		panic(mismatch(v, role, "the name of a column, in quotes"))
	}
	return string(name)
}

func (f *frame) asColumns(v value, role string) []string {
	names := each(f.elaborator, v, role, asColumn)
	if len(names) == 0 {
		panic(mismatch(v, role, "one or more columns"))
	}
	return names
}

func asProportion(v value, role string) float64 {
	x := asFinite(v, role)
	if x <= 0 || x >= 1 {
		panic(mismatch(v, role, "a fraction between 0 and 1"))
	}
	return x
}
