package rounding

import (
	"slices"

	"github.com/netc/netc/ir"
)

// rewriter copies the nodes of one mode.
type rewriter struct {
	*compiler
	isTraining bool
	isForward  map[*ir.Node]bool     // the rest is the optimiser's, which sees nothing rounded
	sites      map[*ir.Node][]Site   // those that are rounded, by their users
	shared     map[*ir.Node]string   // the rounding through which all users read a value
	copies     map[*ir.Node]*ir.Node // of the old nodes
	rounded    map[*ir.Node]*ir.Node // what users read in place of a copy
}

func (c *compiler) newRewriter(forward []*ir.Node, isTraining bool) *rewriter {
	w := &rewriter{
		compiler: c, isTraining: isTraining, isForward: map[*ir.Node]bool{}, sites: map[*ir.Node][]Site{},
		shared: map[*ir.Node]string{}, copies: map[*ir.Node]*ir.Node{}, rounded: map[*ir.Node]*ir.Node{},
	}
	for _, n := range ir.Reachable(forward...) {
		w.isForward[n] = true
	}
	for _, site := range Sites(forward) {
		if stored := c.weights[site.Weight]; stored != nil {
			site.Name = stored.Input
		}
		r, isRounded := c.used.Roundings[site.Name]
		if !isRounded {
			continue
		}
		w.sites[site.User] = append(w.sites[site.User], site)
		for _, producer := range site.Producers() {
			if r.IsShared && w.shared[producer] == "" {
				w.shared[producer] = site.Name
			}
		}
	}
	return w
}

func (w *rewriter) copyAll(roots []*ir.Node) {
	nodes := ir.Reachable(roots...)
	for _, old := range nodes {
		w.Origin = old.Origin
		w.copies[old] = w.copy(old)
		if stored := w.weights[old.Var]; stored != nil && w.isTraining {
			w.rounded[old] = stored.round(w.Graph, w.copies[old], func(whole *ir.Node) *ir.Node { return whole })
		} else if name := w.shared[old]; name != "" {
			w.rounded[old] = w.roundValue(w.copies[old], name, nil)
		}
	}
	for _, old := range nodes {
		if old.Op == ir.Previous {
			w.copies[old].Next = w.copies[old.Next]
		}
	}
}

func (w *rewriter) copy(old *ir.Node) *ir.Node {
	args := make([]*ir.Node, len(old.Args))
	for k, arg := range old.Args {
		args[k] = w.copies[arg]
		if rounded := w.rounded[arg]; rounded != nil && w.isForward[old] {
			args[k] = rounded
		}
	}
	for _, site := range w.sites[old] {
		if slices.ContainsFunc(site.Producers(), func(n *ir.Node) bool { return w.shared[n] != site.Name }) {
			args[site.Arg] = w.roundOperand(site)
		}
	}
	switch {
	case old.Op == ir.Read && w.weights[old.Var] != nil && !w.isTraining:
		return w.weights[old.Var].decode(w.Graph)
	case old.Op == ir.Gather && w.weights[old.Args[0].Var] != nil && w.isTraining:
		// Rounding only the rows that are looked up keeps a step on a large table cheap.
		lookUp := func(whole *ir.Node) *ir.Node { return w.Like(old, whole, args[1]) }
		return w.weights[old.Args[0].Var].round(w.Graph, lookUp(w.copies[old.Args[0]]), lookUp)
	case old.Op == ir.Previous: // the two modes must not share one, since their cycles differ
		return w.Previous(args[0], old.Shape, old.Axis, old.Reversed)
	case old.Op == ir.Placeholder: // nor may it be mistaken for one that is made here
		return w.Placeholder(old.Type, old.Shape)
	}
	return w.Like(old, args...)
}

// roundOperand rounds a site's source, and moves the result as the source was moved.
func (w *rewriter) roundOperand(site Site) *ir.Node {
	var x *ir.Node
	if site.IsShares() {
		x = w.roundShares(site)
	} else {
		x = w.roundValue(w.copies[site.Source], site.Name, site.SummedAxes())
	}
	for _, move := range slices.Backward(site.moves()) {
		if move.Op == ir.Append {
			x = w.Append(new(*move.Var), x, move.Axis) // a cache of its own, since others may read the steps unrounded
		} else {
			x = w.Like(move, x)
		}
	}
	return x
}

func (w *rewriter) assigns(old []ir.Assign) []ir.Assign {
	assigns := slices.Clone(old)
	for i := range assigns {
		assigns[i].Value = w.copies[old[i].Value]
	}
	return assigns
}
