package diagram

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/netc/netc/internal/ints"
)

// place is where a node lies, or where an edge crosses a rank.
type place struct {
	rank    int
	across  float64 // of its centre, along the rank
	breadth float64
	links   [2][]*place // to the rank before, and to the one after
}

// layout puts nodes into ranks, so that edges lead from each rank to the next (Sugiyama, Tagawa and Toda, 1981).
type layout struct {
	ranks  [][]*place
	nodes  []*place
	routes [][]*place // for each edge, from its source to its target
	extent float64    // across the ranks, from 0
}

const (
	gap       = 14 // between neighbours in a rank
	maxPlaces = 200_000
)

func newLayout(g *Graph, breadth func(Node) float64) (*layout, error) {
	l := &layout{}
	ranks := rank(g)
	places := len(g.Nodes)
	for _, e := range g.Edges {
		places += ints.Abs(ranks[e.To] - ranks[e.From])
	}
	if places > maxPlaces {
		return nil, fmt.Errorf("its nodes and edges would take %d places, and a picture has at most %d", places, maxPlaces)
	}
	for i, n := range g.Nodes {
		l.nodes = append(l.nodes, l.add(ranks[i], breadth(n)))
	}
	for _, e := range g.Edges {
		l.routes = append(l.routes, l.route(l.nodes[e.From], l.nodes[e.To]))
	}
	l.spread(!g.OfNeurons)
	return l, nil
}

// rank puts each node one rank after the last of its sources. An edge that closes a cycle does not count.
func rank(g *Graph) []int {
	sources, ranks := make([][]int, len(g.Nodes)), make([]int, len(g.Nodes))
	for _, e := range g.Edges {
		sources[e.To] = append(sources[e.To], e.From)
	}
	const unseen, open, done = 0, 1, 2
	states := make([]int, len(g.Nodes))
	var visit func(n int)
	visit = func(n int) {
		states[n] = open
		for _, source := range sources[n] {
			if states[source] == unseen {
				visit(source)
			}
			if states[source] == done {
				ranks[n] = max(ranks[n], ranks[source]+1)
			}
		}
		states[n] = done
	}
	for n := range slices.Backward(g.Nodes) {
		if states[n] == unseen {
			visit(n)
		}
	}
	// What has no source and is no input, such as a constant, moves up to its first user.
	firstUse := map[int]int{}
	for _, e := range g.Edges {
		if first, isUsed := firstUse[e.From]; sources[e.From] == nil && g.Nodes[e.From].Role != Input && (!isUsed || ranks[e.To] < first) {
			firstUse[e.From] = ranks[e.To]
		}
	}
	for n, first := range firstUse {
		ranks[n] = first - 1
	}
	return ranks
}

func (l *layout) add(rank int, breadth float64) *place {
	for len(l.ranks) <= rank {
		l.ranks = append(l.ranks, nil)
	}
	p := &place{rank: rank, breadth: breadth}
	l.ranks[rank] = append(l.ranks[rank], p)
	return p
}

func (l *layout) route(from, to *place) []*place {
	if from.rank > to.rank {
		route := l.route(to, from)
		slices.Reverse(route)
		return route
	}
	route := []*place{from}
	for rank := from.rank + 1; rank < to.rank; rank++ {
		route = append(route, l.add(rank, 0))
	}
	route = append(route, to)
	for i, next := range route[1:] {
		route[i].links[1] = append(route[i].links[1], next)
		next.links[0] = append(next.links[0], route[i])
	}
	return route
}

// spread sweeps down and up, drawing each place towards its neighbours in the rank just settled.
// It may reorder the places of a rank too, which untangles branches but would shuffle neurons.
func (l *layout) spread(reorders bool) {
	const sweeps = 9
	for _, places := range l.ranks {
		separate(places)
	}
	for sweep := range sweeps {
		side := sweep % 2
		ranks := slices.All(l.ranks)
		if side == 1 {
			ranks = slices.Backward(l.ranks)
		}
		for _, places := range ranks {
			for _, p := range places {
				p.across = p.pull(side)
			}
			if reorders {
				slices.SortStableFunc(places, func(p, q *place) int { return cmp.Compare(math.Round(p.across), math.Round(q.across)) })
			}
			separate(places)
		}
	}
	low, high := math.Inf(1), math.Inf(-1)
	everywhere := slices.Concat(l.ranks...)
	for _, p := range everywhere {
		low, high = min(low, p.across-p.breadth/2), max(high, p.across+p.breadth/2)
	}
	for _, p := range everywhere {
		p.across -= low
	}
	l.extent = high - low
}

// pull returns the mean position of the neighbours on one side.
func (p *place) pull(side int) float64 {
	if len(p.links[side]) == 0 {
		return p.across
	}
	total := 0.0
	for _, other := range p.links[side] {
		total += other.across
	}
	return total / float64(len(p.links[side]))
}

// separate moves places as little as it can, in the sense of least squares, so that none overlaps the next.
// Runs that collide move as one, by the mean of their wishes.
func separate(places []*place) {
	type run struct {
		count  int
		wishes float64 // the sum of the shifts that its places would like
	}
	shift := func(r run) float64 { return r.wishes / float64(r.count) }
	var runs []run
	packed := make([]float64, len(places))
	end := 0.0
	for i, p := range places {
		packed[i] = end + p.breadth/2
		end += p.breadth + gap
		r := run{1, p.across - packed[i]}
		for ; len(runs) > 0 && shift(runs[len(runs)-1]) > shift(r); runs = runs[:len(runs)-1] {
			r = run{r.count + runs[len(runs)-1].count, r.wishes + runs[len(runs)-1].wishes}
		}
		runs = append(runs, r)
	}
	i := 0
	for _, r := range runs {
		for range r.count {
			places[i].across = packed[i] + shift(r)
			i++
		}
	}
}
