package ir

import (
	"slices"
)

// Graph builds nodes. It returns the same node for the same computation.
type Graph struct {
	Origin Origin // given to each new node

	nodes        nodeSet
	forms        nodeSet // the first node of each form, whose shapes and maps the others share
	placeholders int32
	words        int
}

// NewGraph returns an empty graph.
func NewGraph() *Graph { return &Graph{} }

// Len returns the number of nodes.
func (g *Graph) Len() int { return g.nodes.count }

// Words returns about how many words of memory the nodes take.
func (g *Graph) Words() int { return g.words }

// Add returns the graph's node that equals n.
func (g *Graph) Add(n Node) *Node {
	n.Maps = n.trimmedMaps()
	form := n.formHash()
	whole := n.hash(form)
	if known := g.nodes.find(whole, n.equals); known != nil {
		return known
	}
	added := new(Node)
	*added = n
	added.ID, added.Origin = g.Len(), g.Origin
	if first := g.forms.find(form, n.hasFormOf); first != nil {
		added.Shape = first.Shape
		added.Domain = first.Domain
		added.Maps = first.Maps
	} else {
		added.Shape = slices.Clip(n.Shape)
		added.Domain = slices.Clip(n.Domain)
		added.Maps = slices.Clip(slices.Clone(n.Maps))
		g.forms.insert(form, added)
		g.words += n.formWords()
	}
	g.nodes.insert(whole, added)
	g.words += nodeWords + len(n.Args)
	return added
}

// trimmedMaps returns each map within its domain, and copies them only if that changes one.
func (n *Node) trimmedMaps() []Map {
	maps, shared := n.Maps, true
	for k, m := range n.Maps {
		if trimmed := m.Within(n.Points(k)); len(m) > 0 && &trimmed[0] != &m[0] {
			if shared {
				maps, shared = slices.Clone(maps), false
			}
			maps[k] = trimmed
		}
	}
	return maps
}

// Like returns a node that does what n does to other arguments.
func (g *Graph) Like(n *Node, args ...*Node) *Node {
	changed := *n
	changed.Args = args
	return g.Add(changed)
}

// Replace passes old through rule, which may be nil, with its arguments looked up in replaced.
func (g *Graph) Replace(old *Node, replaced map[*Node]*Node, rule Rule) *Node {
	return g.replace(old, func(n *Node) *Node { return replaced[n] }, rule)
}

func (g *Graph) replace(old *Node, replaced func(*Node) *Node, rule Rule) *Node {
	args := make([]*Node, len(old.Args))
	for i, arg := range old.Args {
		args[i] = replaced(arg)
	}
	g.Origin = old.Origin
	if rule != nil {
		if n := rule(g, old, args); n != nil {
			return n
		}
	}
	return g.Like(old, args...)
}
