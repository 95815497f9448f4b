// Package differentiate derives gradients in reverse mode. One rule for each primitive emits ordinary nodes,
// so the backward pass gets every optimisation that the forward pass gets.
package differentiate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/netc/netc/ir"
)

// Request returns the program that asks for a loss and then its gradient with respect to each variable.
func Request(loss *ir.Node, with []*ir.Variable) ir.Program {
	g, copies := ir.NewGraph(), map[*ir.Node]*ir.Node{}
	copyDepthFirst(g, loss, copies)
	ir.Relink(copies)
	assigns := []ir.Assign{{To: ir.Loss, Value: copies[loss]}}
	for _, v := range with {
		gradient := &ir.Variable{Name: v.Name, Role: ir.Gradient, Shape: v.Shape, Like: v}
		assigns = append(assigns, ir.Assign{To: gradient, Value: g.Read(gradient)})
	}
	return ir.Program{{Assigns: assigns}}
}

// Program replaces each read of a gradient by the nodes that compute it from Loss or its objective,
// and then removes the objectives and the primitives that only guide differentiation.
func Program(p ir.Program) ir.Program {
	wanted := map[*ir.Variable]map[*ir.Variable]bool{} // the parameters of each objective
	for _, n := range p.Nodes() {
		if n.Op == ir.Read && n.Var.Role == ir.Gradient {
			of := cmp.Or(n.Var.Of, ir.Loss)
			if wanted[of] == nil {
				wanted[of] = map[*ir.Variable]bool{}
			}
			wanted[of][n.Var.Like] = true
		}
	}
	if len(wanted) > 0 {
		p = withGradients(p, wanted)
		p[0].Assigns = slices.DeleteFunc(p[0].Assigns, func(a ir.Assign) bool { return a.To != ir.Loss && wanted[a.To] != nil })
	}
	return p.Rewrite(func(_ *ir.Graph, old *ir.Node, args []*ir.Node) *ir.Node {
		if old.Op == ir.StopGradient || old.Op == ir.WithGradient {
			return args[0]
		}
		return nil
	})
}

// withGradients builds the forward pass, the backward pass and the rest in that order, which later passes keep.
func withGradients(p ir.Program, wanted map[*ir.Variable]map[*ir.Variable]bool) ir.Program {
	g, copies := ir.NewGraph(), map[*ir.Node]*ir.Node{}
	losses := slices.DeleteFunc(slices.Clone(p[0].Assigns), func(a ir.Assign) bool { return a.To != ir.Loss && wanted[a.To] == nil })
	for _, loss := range losses {
		copyDepthFirst(g, loss.Value, copies)
	}
	ir.Relink(copies)
	gradients := map[*ir.Variable]*ir.Node{}
	for _, loss := range losses {
		maps.Copy(gradients, backpropagate(g, copies[loss.Value], wanted[loss.To]))
	}
	for _, old := range p.Nodes() {
		if old.Op == ir.Read && old.Var.Role == ir.Gradient {
			copies[old] = gradients[old.Var.Like]
			if copies[old] == nil {
				copies[old] = g.Splat(old, 0)
			}
		} else if copies[old] == nil {
			copies[old] = g.Replace(old, copies, nil)
		}
	}
	return p.Substitute(copies)
}

// copyDepthFirst builds each node just ahead of its first user, so that its gradient comes just after that user's.
func copyDepthFirst(g *ir.Graph, root *ir.Node, copies map[*ir.Node]*ir.Node) {
	pending := []*ir.Node{root}
	var visit func(n *ir.Node)
	visit = func(n *ir.Node) {
		if copies[n] != nil {
			return
		}
		for _, arg := range n.Args {
			visit(arg)
		}
		copies[n] = g.Replace(n, copies, nil)
		if n.Next != nil {
			pending = append(pending, n.Next)
		}
	}
	for i := 0; i < len(pending); i++ {
		visit(pending[i])
	}
}

func backpropagate(g *ir.Graph, loss *ir.Node, wanted map[*ir.Variable]bool) map[*ir.Variable]*ir.Node {
	nodes := ir.Reachable(loss)
	active := findActive(nodes, wanted)
	gradients := map[*ir.Variable]*ir.Node{}
	arriving := map[*ir.Node]total{}
	arrive := func(n, dx *ir.Node) { arriving[n] = arriving[n].plus(g, dx) }
	arrive(loss, g.Splat(loss, 1))

	// What a carry passes to the next step comes back from that step, through a carry that runs the other way.
	returning := map[*ir.Node]*ir.Node{}
	for _, n := range nodes {
		if n.Op == ir.Previous && active[n.Next] {
			g.Origin = derived(n.Origin)
			returning[n] = g.Previous(g.Splat(n.Args[0], 0), n.Shape, n.Axis, !n.Reversed)
			returning[n].Next = g.Splat(n, 0)
			arrive(n.Next, returning[n])
		}
	}
	for _, n := range slices.Backward(nodes) {
		if arriving[n].terms == 0 {
			continue
		}
		g.Origin = derived(n.Origin)
		dy := arriving[n].merged(g, 1).runs[0]
		if n.Op == ir.Read && wanted[n.Var] {
			gradients[n.Var] = dy
		}
		if returning[n] != nil {
			returning[n].Next = dy
		}
		for k, arg := range differentiableArgs(n) {
			if active[arg] {
				arrive(arg, gradient(g, n, k, dy))
			}
		}
	}
	return gradients
}

func derived(origin ir.Origin) ir.Origin {
	origin.Derived = true
	return origin
}

// findActive marks the nodes that a wanted variable reaches through differentiable operations.
func findActive(nodes []*ir.Node, wanted map[*ir.Variable]bool) map[*ir.Node]bool {
	active := map[*ir.Node]bool{}
	isActive := func(n *ir.Node) bool { return active[n] }
	for grew := true; grew; {
		grew = false
		for _, n := range nodes {
			if active[n] {
				continue
			}
			isWanted := n.Op == ir.Read && wanted[n.Var]
			if isWanted || active[n.Next] || slices.ContainsFunc(differentiableArgs(n), isActive) {
				active[n], grew = true, true
			}
		}
	}
	return active
}

// differentiableArgs leaves out what would get only zeros.
func differentiableArgs(n *ir.Node) []*ir.Node {
	if n.Op == ir.Sign {
		return nil
	}
	return n.GradientArgs()
}
