package elaborate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/budget"
	"github.com/netc/netc/passes/elaborate/internal/fault"
)

// An optimiser does the same to all parameters of one shape. So it runs once for each, on stand-ins,
// and its nodes are copied for the parameters.

// recipe is what an optimiser has done to stand-ins.
type recipe struct {
	weight, gradient *ir.Node
	states           []*ir.Node  // their reads
	nodes            []*ir.Node  // those that depend on the stand-ins
	updates          []ir.Assign // of the states and the weight
}

// rehearsal is a running call of an optimiser.
type rehearsal struct {
	weight *ir.Variable    // the stand-in
	states map[string]bool // that it, or a layer that it calls, has declared
}

// situation is all that an optimiser can tell about a parameter.
type situation struct {
	weight, gradient *ir.Node // constants of their types and shapes
	classes          int
	rate             *ir.Node
}

// optimize updates some parameters. It counts their nodes before it builds any.
func (f *frame) optimize(p *plan, parameters []*ir.Variable, gradients list, rate tensor) {
	known := map[situation]*recipe{}
	recipes := make([]*recipe, len(parameters))
	nodes := f.g.Len()
	arriving := make([]tensor, len(parameters))
	for i, w := range parameters {
		f.g.Origin = originAt(p.pos, "update "+w.Name)
		arriving[i] = f.asTensor(gradients[i], "the gradient of "+w.Name)
		s := situation{f.g.Const(ir.Float, w.Shape, 0), f.g.Splat(arriving[i].Node, 0), arriving[i].Classes, rate.Node}
		if d, ok := f.weights[w]; ok {
			s.rate = f.scaled(rate, d.declarer.rateFactor).Node
		}
		recipes[i] = known[s]
		if recipes[i] == nil {
			recipes[i] = f.rehearse(p, w.Name, s)
		}
		// Random numbers and recurrences, which have a batch axis, must be each parameter's own.
		if !slices.ContainsFunc(recipes[i].nodes, func(n *ir.Node) bool { return n.Shape.HasBatch() }) {
			known[s] = recipes[i]
		}
		nodes += len(recipes[i].nodes)
		if nodes > budget.MaxNodes {
			panic(fault.Fatalf("with its optimiser the net has more than %d operations", budget.MaxNodes))
		}
	}
	counted := f.budget.Spent()
	for i, w := range parameters {
		f.g.Origin = originAt(p.pos, "update "+w.Name)
		f.follow(recipes[i], w, arriving[i].Node)
	}
	f.budget.Refund(f.budget.Spent() - counted)
}

// rehearse calls the optimiser. Its body sees the gradient and the run-time rate.
func (f *frame) rehearse(p *plan, name string, s situation) *recipe {
	w := &ir.Variable{Name: name, Role: ir.Parameter, Shape: s.weight.Shape}
	r := &recipe{weight: f.g.Read(w)}
	r.gradient = f.g.Read(&ir.Variable{Role: ir.Gradient, Type: s.gradient.Type, Shape: s.gradient.Shape, Like: w})
	updated, weights, loss := len(f.updated), len(f.model.Weights), f.objective.loss

	inner := p.optimizer.enter(f, p.pos, append([]argument{{value: tensor{Node: r.weight}, pos: p.pos}}, p.args...))
	names := inner.scope.names
	p.Rate = asFinite(names["rate"], "the rate")
	if p.Rate < 0 {
		panic(fault.Newf("the rate cannot be negative"))
	}
	names[p.optimizer.Parameters[0].Name.Text+"'"], names["rate"] = tensor{Node: r.gradient, Classes: s.classes}, tensor{Node: s.rate}
	f.optimizing = &rehearsal{w, map[string]bool{}}
	next := inner.finish()
	f.optimizing = nil
	if isMatrix(w) {
		next = f.through(p.constraint, next)
	}
	f.store(w, name, next)
	if len(f.model.Weights) > weights || f.objective.loss != loss {
		panic(fault.Newf("the layers that an optimiser calls cannot have weights or losses"))
	}

	r.updates = f.updatesSince(updated)
	f.updated = f.updated[:updated]
	r.findNodes()
	return r
}

func (r *recipe) findNodes() {
	depends := map[*ir.Node]bool{r.weight: true, r.gradient: true}
	for _, n := range ir.ReachableSince(r.weight.ID, valuesOf(r.updates)...) {
		switch {
		case n.Op == ir.Read && n.Var.Role == ir.State:
			depends[n] = true
			r.states = append(r.states, n)
		case n.Shape.HasBatch(), slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return depends[arg] }):
			depends[n] = true
			r.nodes = append(r.nodes, n)
		}
	}
}

// follow does to a parameter what a recipe did to its stand-in.
func (p *pass) follow(r *recipe, w *ir.Variable, gradient *ir.Node) {
	variables := map[*ir.Variable]*ir.Variable{r.weight.Var: w}
	own := func(standIn *ir.Variable) *ir.Variable {
		if variables[standIn] == nil {
			suffix := strings.TrimPrefix(standIn.Name, r.weight.Var.Name)
			variables[standIn] = &ir.Variable{Name: w.Name + suffix, Role: ir.State, Shape: w.Shape, Like: w}
		}
		return variables[standIn]
	}
	copies := make(map[*ir.Node]*ir.Node, len(r.nodes)+len(r.states)+2)
	copies[r.weight], copies[r.gradient] = p.g.Read(w), gradient
	for _, state := range r.states {
		copies[state] = p.g.Read(own(state.Var))
	}
	for _, n := range r.nodes {
		args := make([]*ir.Node, len(n.Args))
		for k, arg := range n.Args {
			args[k] = cmp.Or(copies[arg], arg)
		}
		copies[n] = p.g.Like(n, args...)
	}
	for _, n := range r.nodes {
		if n.Op == ir.Previous {
			copies[n].Next = cmp.Or(copies[n.Next], n.Next)
		}
	}
	for _, update := range r.updates {
		p.setCurrent(own(update.To), cmp.Or(copies[update.Value], update.Value))
	}
}

func (f *frame) declareOptimizerState(declared *dsl.Carried) {
	name, like := declared.Name, f.optimizing.weight
	switch {
	case f.optimizing.states[name.Text]:
		panic(fault.Newf("the state %s is declared twice", name.Text).At(name.Pos))
	case declared.Shape != nil || declared.Start != nil:
		panic(fault.Newf("an optimiser's state has the shape of the parameter and starts at 0; write only state %s", name.Text).At(name.Pos))
	}
	f.optimizing.states[name.Text] = true
	f.bindVariable(name, &ir.Variable{Name: like.Name + ":" + name.Text, Role: ir.State, Shape: like.Shape, Like: like})
}
