package passes

import (
	"cmp"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
	"github.com/netc/netc/passes/scores"
	"github.com/netc/netc/passes/tile"
)

// rematerialise has the backward stage compute a convolution's input again, from a tensor that it keeps anyway.
// Normalising, activating and transforming a few examples in the cache is faster than fetching them from memory.
// Of the scores of a long attention it keeps only each query's greatest and total.
func rematerialise(p ir.Program, m *plan.Machine, recomputed []*scores.Matrix) ir.Program {
	if len(p) < 2 {
		return p
	}
	r := rematerialiser{
		machine: m, source: map[*ir.Node]*ir.Node{},
		forward: map[*ir.Node]bool{}, kept: map[*ir.Node]bool{}, dropped: map[*ir.Node]bool{},
	}
	r.choose(p, recomputed)
	return r.rebuild(p)
}

type rematerialiser struct {
	machine *plan.Machine
	forward map[*ir.Node]bool
	kept    map[*ir.Node]bool     // what the backward stage reads
	dropped map[*ir.Node]bool     // what it will compute again
	source  map[*ir.Node]*ir.Node // the nearest node that all of an example's way to a node leads through
}

func (r rematerialiser) choose(p ir.Program, recomputed []*scores.Matrix) {
	cycles := p.Loops()
	for _, n := range p[:1].Nodes() {
		r.forward[n] = true
		if cycles[n] == nil {
			r.findSource(n)
		}
	}
	backward := slices.DeleteFunc(p.Nodes(), func(n *ir.Node) bool { return r.forward[n] })
	for _, n := range backward {
		for _, arg := range n.Args {
			r.kept[arg.BeneathViews()] = true
		}
	}
	for _, n := range backward {
		if n.Op == ir.Contract && !n.Shape.HasBatch() && tile.SuitsBatchLoop(r.machine, n.Domain, n.Bytes()) {
			r.drop(n.Args[0])
			r.drop(n.Args[1])
		}
	}
	for _, matrix := range recomputed {
		for _, n := range matrix.Nodes {
			r.dropped[n] = r.forward[n] && cycles[n] == nil
		}
	}
}

// rebuild gives the backward stage its own twin of each dropped node, just ahead of the first use.
func (r rematerialiser) rebuild(p ir.Program) ir.Program {
	g, copies, twins := ir.NewGraph(), map[*ir.Node]*ir.Node{}, map[*ir.Node]*ir.Node{}
	var late func(old *ir.Node) *ir.Node
	late = func(old *ir.Node) *ir.Node {
		if r.forward[old] && !r.dropped[old] && !r.dropped[old.BeneathViews()] {
			return copies[old]
		}
		if twins[old] == nil {
			n := *old
			n.Args = make([]*ir.Node, len(old.Args))
			for k, arg := range old.Args {
				n.Args[k] = late(arg)
			}
			n.Again = r.dropped[old]
			g.Origin = old.Origin
			twins[old] = g.Add(n)
		}
		return twins[old]
	}
	for _, old := range p.Nodes() {
		if r.forward[old] {
			copies[old] = g.Replace(old, copies, nil)
		} else {
			copies[old] = late(old)
		}
	}
	return p.Substitute(copies)
}

// findSource sets the source of a node that only moves or maps the elements of one tensor.
func (r rematerialiser) findSource(n *ir.Node) {
	if !n.Op.IsElementwise() && n.Op != ir.View && n.Op != ir.Place {
		return
	}
	var common *ir.Node
	for _, arg := range n.Args {
		if below := arg.BeneathViews(); !below.Shape.HasBatch() || below.Op == ir.Const {
			continue
		}
		for common = cmp.Or(common, arg); common != arg; {
			if common.ID < arg.ID {
				common, arg = arg, common
			}
			common = r.source[common]
			if common == nil {
				return
			}
		}
	}
	r.source[n] = common
}

// isMuchSmaller reports whether keeping one tensor in place of another saves over a fifth, which is more than a margin of padding.
func isMuchSmaller(n, than *ir.Node) bool { return 5*n.Shape.Len() < 4*than.Shape.Len() }

// drop marks the way to x from the earliest of its sources that is kept or much smaller, unless that way only pads.
func (r rematerialiser) drop(x *ir.Node) {
	if !r.forward[x] || !x.Shape.HasBatch() || x.Bytes() <= r.machine.CacheShare {
		return
	}
	anchor := x
	for n := r.source[x]; n != nil; n = r.source[n] {
		if r.kept[n] || isMuchSmaller(n, anchor) {
			anchor = n
		}
	}
	way := []*ir.Node{x}
	for i := 0; i < len(way); i++ {
		for _, arg := range way[i].Args {
			if way[i] != anchor && r.source[arg] != nil && arg.ID > anchor.ID && !slices.Contains(way, arg) {
				way = append(way, arg)
			}
		}
	}
	if x != anchor && slices.ContainsFunc(way, func(n *ir.Node) bool { return n.Op.IsElementwise() }) {
		for _, n := range way {
			r.dropped[n] = true
		}
	}
}
