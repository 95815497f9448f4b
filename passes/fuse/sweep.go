package fuse

import (
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// minSweptRows is how often a block of examples must use each weight to pay for reading it again.
const minSweptRows = 64

// FindSweeps gathers runs of groups that can take a few examples at a time, so that what one writes is
// still in the cache when the next reads it. A sum over the batch, such as batch norm's, ends a run.
func (f *Fusion) FindSweeps(batch int) {
	var order []*Group
	for rest := f.groups; len(rest) > 0; {
		s := sweeper{Fusion: f, batch: batch, inside: map[*Group]bool{}, late: map[*Group]bool{}, tensors: map[*ir.Node]bool{}}
		s.take(rest[0])
		taken := 1
		for taken < len(rest) && len(s.members) > 0 && s.take(rest[taken]) {
			taken++
		}
		if sweep := s.sweep(); sweep != nil {
			for _, g := range s.members {
				g.Sweep = sweep
			}
			order = append(order, slices.Concat(s.before, s.members, s.after)...)
		} else {
			order = append(order, rest[:taken]...)
		}
		rest = rest[taken:]
	}
	f.groups = order
}

// sweeper sorts groups into a sweep and those that run once, before or after it.
type sweeper struct {
	*Fusion
	batch                  int
	before, members, after []*Group
	inside                 map[*Group]bool
	late                   map[*Group]bool // their results are whole only after the sweep

	tensors             map[*ir.Node]bool
	perExample, weights int // the sizes of the tensors with a batch axis, and of the others
	fewestRows          int
}

// take reports whether the sweep can go on past g.
func (s *sweeper) take(g *Group) bool {
	follows := func(set map[*Group]bool) bool {
		return slices.ContainsFunc(g.after, func(other *Group) bool { return set[other] })
	}
	if len(s.members) > 0 && g.Stage != s.members[0].Stage {
		return false
	}
	switch {
	case g.body != nil:
		return false
	case len(g.Results) > 0 && g.hasBatchLoop():
		if follows(s.late) || !s.admit(g) {
			return false
		}
		s.late[g] = !g.Results[0].Value.Shape.HasBatch() && g.Results[0].Of == nil
	case follows(s.late), follows(s.inside) && len(g.Results) > 0:
		s.after, s.late[g] = append(s.after, g), true
		return true
	case !follows(s.inside):
		s.before = append(s.before, g)
		return true
	}
	s.members, s.inside[g] = append(s.members, g), true
	return true
}

// admit counts in the memory of a group that has a batch axis, if a few examples are enough for it.
func (s *sweeper) admit(g *Group) bool {
	if g.Domain().Varies() {
		return false // its bound says nothing of how many examples fit the cache
	}
	if first := g.Results[0]; len(g.Reductions) > 0 && !first.Value.Shape.HasBatch() && !g.Accumulates {
		return false
	}
	var tensors []*ir.Node
	for _, rd := range g.Reads {
		tensors = append(tensors, rd.Node)
	}
	for _, r := range g.Results {
		if r.Of == nil && s.Shared[r.Value] {
			tensors = append(tensors, r.Value)
		}
	}
	weights := 0
	for _, n := range tensors {
		if !n.Shape.HasBatch() {
			weights += n.Shape.Len()
		}
	}
	rows := g.Domain().Len() / s.batch / max(weights, 1)
	if len(g.Reductions) == 0 || g.Reductions[0].Op != ir.Contract {
		rows = minSweptRows
	}
	if (s.weights+weights)*4 > s.Machine.CacheShare || rows < minSweptRows/8 {
		return false
	}
	if s.weights += weights; s.fewestRows == 0 || rows < s.fewestRows {
		s.fewestRows = rows
	}
	for _, n := range tensors {
		if n.Shape.HasBatch() && !s.tensors[n] {
			s.tensors[n], s.perExample = true, s.perExample+n.ExampleBytes()
		}
	}
	return true
}

// sweep returns nil if the members would gain nothing. A sum on its own gains threads.
func (s *sweeper) sweep() *plan.Sweep {
	if len(s.members) == 0 || len(s.members) == 1 && !s.members[0].Accumulates || s.perExample*s.batch <= 2*s.Machine.CacheShare {
		return nil
	}
	examples := ints.FloorPowerOfTwo(s.Machine.CacheShare / 2 / s.perExample)
	for examples*s.fewestRows < minSweptRows {
		examples *= 2
	}
	return &plan.Sweep{Examples: examples}
}
