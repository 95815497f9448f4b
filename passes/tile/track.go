package tile

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/fuse"
)

// axisMap says where one axis of a group's domain leads in some tensors: straight along one of a tensor's axes,
// or else nowhere or astray.
type axisMap map[*ir.Node]int

const (
	nowhere = -1 // the tensor is the same all along the axis
	astray  = -2 // it is indexed in a window, with a stride or an offset, or in two ways
)

// through returns where m leads an axis of its domain.
func through(m ir.Map, axis int) int {
	if axis < 0 {
		return axis
	}
	target := m.IndexedBy(axis)
	if target < 0 {
		return nowhere
	}
	if _, plain := m[target].Plain(); !plain {
		return astray
	}
	return target
}

func (m axisMap) record(n *ir.Node, axis int) {
	if earlier, known := m[n]; known && earlier != axis {
		axis = astray
	}
	m[n] = axis
}

// loads follows an axis of a group's domain into what the group reads.
func (t *tiler) loads(g *fuse.Group, along int) axisMap {
	type visit struct {
		node *ir.Node
		axis int
	}
	loads, seen := axisMap{}, map[visit]bool{}
	var follow func(n *ir.Node, axis int)
	follow = func(n *ir.Node, axis int) {
		if seen[visit{n, axis}] {
			return
		}
		seen[visit{n, axis}] = true
		if n.Op == ir.Read || t.IsRoot[n] && !g.Computes(n) {
			loads.record(n, axis)
			return
		}
		if n.Op.IsReduction() {
			axis = along
		}
		if n.Op == ir.Pack && axis == n.Axis {
			axis = astray
		}
		for k, arg := range n.Args {
			if n.Op == ir.Contract || k == 0 && (n.Op == ir.View || n.Op == ir.Gather) {
				follow(arg, through(n.Maps[k], axis))
			} else {
				follow(arg, axis)
			}
		}
	}
	for _, r := range g.Results {
		follow(r.Value, through(g.ResultMap(), along))
	}
	return loads
}

// stores follows an axis of a group's domain into its results. A part counts for each Place around it too.
func (t *tiler) stores(g *fuse.Group, along int) axisMap {
	stores := axisMap{}
	for _, r := range g.Results {
		axis, home := through(g.ResultMap(), along), r.Part
		if home.Of == nil {
			stores.record(r.Value, axis)
			home = t.Home[r.Value]
		}
		for ; home.Of != nil; home = t.Home[home.Of] {
			axis = through(home.At, axis)
			stores.record(home.Of, axis)
		}
	}
	return stores
}

// outermost returns the tensor in whose memory n lies.
func (t *tiler) outermost(n *ir.Node) *ir.Node {
	for t.Home[n].Of != nil {
		n = t.Home[n].Of
	}
	return n
}

// stored returns the tensors that a group writes to.
func (t *tiler) stored(g *fuse.Group) (tensors []*ir.Node) {
	for _, r := range g.Results {
		n := r.Of
		if n == nil && (t.Shared[r.Value] || t.Home[r.Value].Of != nil) {
			n = r.Value
		}
		if n != nil && !slices.Contains(tensors, t.outermost(n)) {
			tensors = append(tensors, t.outermost(n))
		}
	}
	return tensors
}

// reads reports whether a group reads a tensor or a part of it.
func (t *tiler) reads(g *fuse.Group, tensor *ir.Node) bool {
	return slices.ContainsFunc(g.Reads, func(rd fuse.Read) bool { return t.outermost(rd.Node) == tensor })
}

// touched returns the tensors that a group writes to or reads.
func (t *tiler) touched(g *fuse.Group) []*ir.Node {
	tensors := t.stored(g)
	for _, rd := range g.Reads {
		if n := t.outermost(rd.Node); !slices.Contains(tensors, n) {
			tensors = append(tensors, n)
		}
	}
	return tensors
}
