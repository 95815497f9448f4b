package neurons

import (
	"cmp"
	"slices"
	"strings"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
)

// This file orders neurons into levels, each of which depends only on those before it.

// Value computes an array of neurons, and all that it depends on, for a use at some place.
func (g *Graph) Value(u *Units, at dsl.Pos) *ir.Node {
	if u.value == nil {
		s := schedule{Graph: g, usedOn: at.Line}
		for _, id := range u.IDs {
			s.add(id)
		}
		s.addPeers()
		g.computeLevels(s.ordered)
		u.value = g.build.Reshape(g.collect(g.cellsOf(u.IDs)), u.Dims)
	}
	return u.value
}

// CheckUnused finds the cycles and repeated edges that no value has run into. try runs each check, and survives its fault.
func (g *Graph) CheckUnused(try func(dsl.Pos, func()) bool) {
	for id, u := range g.units {
		if u.neuron != nil && u.level == 0 && u.edges != nil {
			try(u.array.Name.Pos, func() { (&schedule{Graph: g}).add(ID(id)) })
		}
	}
}

// refuse reports a fault where the neuron was declared, which may be in a call that has returned.
func (n *neuron) refuse(f fault.Fault) {
	n.array.Declarer.Report(f)
	panic(fault.Reported)
}

// schedule gives levels to the neurons that are yet to be computed.
type schedule struct {
	*Graph
	usedOn  int32
	ordered []ID
	path    []ID // from a needed neuron back towards its sources
}

const onPath = -1 // the level of a neuron while its sources are being scheduled

// add returns the level of a unit. What has been computed is at level 0.
func (s *schedule) add(id ID) int {
	if id == constantUnit || s.unit(id).Vector != nil {
		return 0
	}
	n := s.unit(id).neuron
	switch {
	case n.level == onPath && slices.Contains(s.path, id):
		s.refuseCycle(id)
	case n.level == onPath:
		panic(fault.Reported) // an earlier schedule failed here
	case n.level > 0:
		return n.level
	case n.edges == nil:
		n.refuse(fault.Newf("no edge leads to %s before its value is needed", n).At(n.array.Name.Pos).UnlessFaulty())
	}
	n.level = onPath
	n.usedOn = s.usedOn
	s.path = append(s.path, id)
	slices.SortStableFunc(n.edges, func(a, b edge) int { return cmp.Compare(a.from, b.from) })
	level := 1
	for i, e := range n.edges {
		if i > 0 && n.edges[i-1].from == e.from {
			n.refuse(fault.Newf("this repeats an edge to %s", n).At(e.statement.Start))
		}
		level = max(level, s.add(e.from)+1)
	}
	n.level = level
	s.path = s.path[:len(s.path)-1]
	s.ordered = append(s.ordered, id)
	return level
}

// addPeers takes in the connected neurons of the same statements, so that y1, y2 are one step however they are used.
func (s *schedule) addPeers() {
	for done := 0; done < len(s.ordered); { // the list grows meanwhile
		peers := s.unit(s.ordered[done]).array.Population
		done++
		if !peers.scheduled {
			peers.scheduled = true
			for _, id := range peers.members {
				if s.unit(id).edges != nil {
					s.add(id)
				}
			}
		}
	}
}

func (s *schedule) refuseCycle(start ID) {
	const shown = 20
	cycle := s.path[slices.Index(s.path, start):]
	names := []string{s.unit(start).String()}
	for _, id := range slices.Backward(cycle) {
		names = append(names, s.unit(id).String())
	}
	if len(names) > shown {
		names = slices.Replace(names, shown-1, len(names)-1, "…")
	}
	// The edge that was written last is most likely the one to blame.
	var last *dsl.Line
	for i, id := range cycle {
		for _, e := range s.unit(id).edges {
			if e.from == cycle[(i+1)%len(cycle)] && (last == nil || e.statement.Start.Offset > last.Start.Offset) {
				last = e.statement
			}
		}
	}
	s.unit(start).refuse(fault.Newf("the edges form a cycle: %s", strings.Join(names, " -> ")).At(last.Start))
}

func (g *Graph) computeLevels(ids []ID) {
	defer func(origin ir.Origin) { g.g.Origin = origin }(g.g.Origin)
	slices.SortFunc(ids, func(a, b ID) int {
		return cmp.Or(cmp.Compare(g.unit(a).level, g.unit(b).level), cmp.Compare(a, b))
	})
	for _, level := range groupBy(ids, func(id ID) int { return g.unit(id).level }) {
		for _, members := range g.splitLevel(level) {
			g.computeBlock(members)
		}
	}
}

// splitLevel sets apart each large group of neurons with the same sources, which is a dense layer.
func (g *Graph) splitLevel(level []ID) [][]ID {
	const leastNeurons, mostGroups = 4, 8
	var blocks [][]ID
	var rest []ID
	for _, alike := range groupBy(level, func(id ID) string { return g.unit(id).sourceKey() }) {
		if len(alike) >= max(leastNeurons, len(level)/mostGroups) {
			blocks = append(blocks, alike)
		} else {
			rest = append(rest, alike...)
		}
	}
	slices.Sort(rest)
	// Weights have one owner, so neurons from different calls of layers never share a block.
	var split [][]ID
	for _, block := range append(blocks, rest) {
		split = append(split, groupBy(block, func(id ID) Declarer { return g.unit(id).array.Declarer })...)
	}
	return split
}

// groupBy partitions items by a key. Groups, and the items in them, keep their order.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	positions := map[K]int{}
	for _, item := range items {
		k := key(item)
		i, ok := positions[k]
		if !ok {
			i = len(groups)
			positions[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
