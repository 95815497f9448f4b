package forest

import (
	"math"
	"slices"
)

// Below returns the greatest number that is less than x.
func Below(x float32) float32 { return math.Nextafter32(x, float32(math.Inf(-1))) }

// withoutSets replaces each test of membership by a binary search among the members. The nodes keep their indices.
func withoutSets(nodes []Node, roots []int) []Node {
	if !slices.ContainsFunc(nodes, func(n Node) bool { return n.Test == Among }) {
		return nodes
	}
	s := searcher{slices.Clone(nodes)}
	isLink := links(nodes, roots)
	for i, n := range nodes {
		if n.Test != Among || isLink[i] {
			continue
		}
		n.Members = slices.Clone(n.Members)
		for isLink[n.No] {
			next := nodes[n.No]
			n.Members = append(n.Members, next.Members...)
			n.MissingIsYes = n.MissingIsYes || next.MissingIsYes
			n.No = next.No
		}
		root := s.set(n)
		s.nodes[i] = s.nodes[root]
	}
	return s.nodes
}

// links marks the nodes that only add members to their one parent's set. LightGBM's exporter spells a set as such a chain.
func links(nodes []Node, roots []int) []bool {
	parents, isLink := make([]int, len(nodes)), make([]bool, len(nodes))
	for _, root := range roots {
		parents[root]++
	}
	for _, n := range nodes {
		if n.Test != Leaf {
			parents[n.Yes]++
			parents[n.No]++
		}
	}
	for _, n := range nodes {
		if n.Test == Among && parents[n.No] == 1 {
			next := nodes[n.No]
			isLink[n.No] = next.Test == Among && next.Feature == n.Feature && next.Yes == n.Yes
		}
	}
	return isLink
}

// searcher adds nodes. Its methods return the index of the first.
type searcher struct{ nodes []Node }

func (s *searcher) add(n Node) int {
	s.nodes = append(s.nodes, n)
	return len(s.nodes) - 1
}

func (s *searcher) set(n Node) int {
	var edges []float32 // each member is above the first of a pair, and at most the second
	for _, member := range distinct(n.Members) {
		edges = append(edges, Below(member), member)
	}
	search := s.between(n, edges, 0, len(edges))
	if !n.MissingIsYes && len(edges) > 0 {
		return search
	}
	missing := n.No
	if n.MissingIsYes {
		missing = n.Yes
	}
	return s.add(Node{Test: AtMost, Feature: n.Feature, Threshold: float32(math.Inf(1)), Yes: search, No: missing})
}

// between finishes the search for a value that is above at least low of the edges, and at most high.
// A missing value is above them all.
func (s *searcher) between(n Node, edges []float32, low, high int) int {
	switch {
	case low < high:
		middle := (low + high) / 2
		yes, no := s.between(n, edges, low, middle), s.between(n, edges, middle+1, high)
		return s.add(Node{Test: AtMost, Feature: n.Feature, Threshold: edges[middle], Yes: yes, No: no})
	case low%2 == 1:
		return n.Yes
	}
	return n.No
}
