package passes

import (
	"cmp"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/arrange"
	"github.com/netc/netc/passes/lower"
	"github.com/netc/netc/passes/plan"
	"github.com/netc/netc/passes/winograd"
)

// typicalFullBatch is the size that training on all examples at once is planned for.
const typicalFullBatch = 256

func (c *compiler) train() {
	batch := max(cmp.Or(c.Training.Batch, typicalFullBatch), 2) // an axis of 1 would be simplified away
	step := ir.Program{
		{Name: "forward", Assigns: append([]ir.Assign{{To: ir.Loss, Value: c.Training.Loss}}, c.Training.Objectives...)},
		{Name: "descend", Assigns: c.Training.Updates},
	}
	lookups := findLookups(c.Weights, step)
	if !c.Machine.IsGPU {
		c.Lookups = lookups
		step = narrowLookups(step, lookups)
	}
	gradient, update, kept := c.unfuse(step)
	if c.Machine.IsGPU && lookups != nil {
		step, gradient, update = c.maskLookups(lookups, step, gradient, update)
	}

	state := slices.DeleteFunc(ir.Assigned(c.Training.Updates), func(v *ir.Variable) bool { return v.Role != ir.State })
	use := lower.Use{
		Training: true,
		Batch:    ir.Dim{Size: batch, Symbol: ir.BatchSize},
		External: slices.Concat(c.Weights, c.tables, state, kept, counts(c.Used), c.Inputs, c.Targets, []*ir.Variable{ir.Loss}),
	}
	shared := arrange.Variables{}
	unfused := c.newJob("gradient", gradient, use, winograd.Always, shared)
	c.sideBySide(
		func() { c.Step = c.compile("step", step, use, winograd.Always, shared) },
		func() { c.advance(unfused, firstWithLayouts) }, // the step chooses those
	)
	c.Gradient = c.finish(unfused)
	c.Update = c.compile("update", update, use, winograd.Always, shared)
}

// reopened returns a copy of a program, and the graph that more nodes can be added to.
func reopened(p ir.Program) (ir.Program, *ir.Graph) {
	g, copies := ir.NewGraph(), map[*ir.Node]*ir.Node{}
	for _, old := range p.Nodes() {
		copies[old] = g.Replace(old, copies, nil)
	}
	return p.Substitute(copies), g
}

// unfuse cuts a step in two at the gradients and the buffers' next values, which it keeps in variables.
func (c *compiler) unfuse(step ir.Program) (gradient, update ir.Program, kept []*ir.Variable) {
	step, g := reopened(step)

	c.Kept = map[*ir.Variable]*ir.Variable{}
	backward, updates := ir.Stage{Name: "backward"}, slices.Clone(step[1].Assigns)
	keep := func(of *ir.Variable, value *ir.Node) *ir.Node {
		v := &ir.Variable{Name: of.Name + ":kept", Role: ir.State, Shape: of.Shape, Like: of}
		c.Kept[of] = v
		kept = append(kept, v)
		g.Origin = value.Origin
		earlier := g.Add(ir.Node{Op: ir.Read, Shape: value.Shape, Var: v})
		if of.Role == ir.Parameter {
			value = c.overTurns(g, earlier, value)
		}
		backward.Assigns = append(backward.Assigns, ir.Assign{To: v, Value: value})
		return earlier
	}
	for i, assign := range updates {
		if assign.To.Role == ir.Buffer {
			updates[i].Value = keep(assign.To, assign.Value)
		}
	}
	update = ir.Program{{Name: "apply", Assigns: updates}}.Rewrite(func(into *ir.Graph, old *ir.Node, _ []*ir.Node) *ir.Node {
		if old.Op == ir.Read && old.Var.Role == ir.Gradient {
			return into.Like(keep(old.Var.Like, old))
		}
		return nil
	})
	return ir.Program{step[0], backward}, update, kept
}

// overTurns adds a turn's share of a value to what the earlier turns have kept, if examples may take turns.
func (c *compiler) overTurns(g *ir.Graph, earlier, value *ir.Node) *ir.Node {
	if c.Lengths == nil {
		return value
	}
	setting := func(v *ir.Variable) *ir.Node { return g.Broadcast(g.Read(v), value.Shape) }
	sum := g.Apply(ir.Where, setting(plan.IsFirstTurn), g.Splat(value, 0), earlier)
	return g.Apply(ir.Add, sum, g.Apply(ir.Mul, value, setting(plan.Share)))
}
