package passes

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// Plans holds the programs of a model, which agree on the Tables region. Each begins with the stage "prepare",
// which is empty in training.
type Plans struct {
	One   *plan.Program // predicts one example
	Batch *plan.Program // predicts up to Batch.Batch examples; nil where one at a time is best

	// The rest are nil for a net that cannot be trained. The last two agree on the Weights region.
	Loss    *plan.Program // the loss in prediction mode
	Step    *plan.Program // forward, and backward with the update fused in
	Unfused *plan.Program // forward, backward and update
}

// Compile plans a model. The trace may be nil.
func Compile(model *ir.Model, trace Trace) Plans {
	predict := ir.Program{{Name: "predict", Assigns: model.Outputs}}
	stored := slices.Concat(model.Weights, tables(model))
	ports := slices.Concat(stored, model.Inputs, assigned(model.Outputs))
	chunk := ir.Dim{Size: chunkSize(predict), Symbol: ir.BatchSize}
	infer := func(name string, p ir.Program, batch ir.Dim, external []*ir.Variable) *plan.Program {
		u := unit{program: p, batch: batch, external: external, variables: map[*ir.Variable]arrangement{}}
		return u.compile(name, trace)
	}
	plans := Plans{One: infer("one", predict, ir.Dim{Size: 1}, ports)}
	if chunk.Size > 1 {
		plans.Batch = infer("batch", predict, chunk, ports)
	}
	training := model.Training
	if training == nil {
		return plans
	}

	ports = slices.Concat(model.Inputs, model.Targets, []*ir.Variable{Loss})
	evaluate := ir.Program{{Name: "loss", Assigns: []ir.Assign{{To: Loss, Value: model.Loss}}}}
	plans.Loss = infer("loss", evaluate, chunk, slices.Concat(stored, ports))

	forward := ir.Stage{Name: "forward", Assigns: []ir.Assign{{To: Loss, Value: training.Loss}}}
	backward := ir.Stage{Name: "backward"}
	state := slices.DeleteFunc(assigned(training.Updates), func(v *ir.Variable) bool { return v.Role != ir.State })
	update := ir.Stage{Name: "update", Assigns: training.Updates}
	for _, n := range (ir.Program{update}).Nodes() {
		if n.Op == ir.Read && n.Var.Role == ir.Gradient {
			backward.Assigns = append(backward.Assigns, ir.Assign{To: n.Var, Value: n})
		}
	}
	shared := unit{
		training:  true,
		batch:     ir.Dim{Size: max(training.Batch, 2), Symbol: ir.BatchSize},
		external:  slices.Concat(stored, state, assigned(backward.Assigns), ports),
		variables: map[*ir.Variable]arrangement{},
	}
	step, unfused := shared, shared
	step.program = ir.Program{forward, {Name: "descend", Assigns: training.Updates}}
	unfused.program = ir.Program{forward, backward, update}
	plans.Step = step.compile("step", trace)
	plans.Unfused = unfused.compile("unfused", trace)
	return plans
}

func assigned(assigns []ir.Assign) []*ir.Variable {
	variables := make([]*ir.Variable, len(assigns))
	for i, assign := range assigns {
		variables[i] = assign.To
	}
	return variables
}

func tables(model *ir.Model) []*ir.Variable {
	all := ir.Program{{Assigns: model.Outputs}}
	if training := model.Training; training != nil {
		all = append(all, ir.Stage{Assigns: training.Updates}, ir.Stage{Assigns: []ir.Assign{{Value: model.Loss}, {Value: training.Loss}}})
	}
	var found []*ir.Variable
	for _, n := range all.Nodes() {
		if n.Op == ir.Read && n.Var.Role == ir.Table {
			found = append(found, n.Var)
		}
	}
	return found
}
