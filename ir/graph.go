// Package ir is netc's intermediate representation: a graph of a few tensor primitives with affine
// index maps, its verifier and printer, and a float64 interpreter that defines what they mean.
package ir

import (
	"math"
	"slices"
)

// Origin is the statement that a node comes from.
type Origin struct {
	File         string
	Line, Column int
	Text         string // the statement, on one line
	Derived      bool   // the node belongs to the statement's gradient
	Call         *Call  // the layer that the statement was in the middle of, if any
}

// Node is one immutable value. Op says which of the other fields count.
type Node struct {
	ID     int // greater than the IDs of the arguments
	Op     Op
	Type   Type
	Shape  Shape
	Args   []*Node
	Maps   []Map
	Domain Shape
	Axis   int
	Value  float64
	Var    *Variable
	Next   *Node // the one edge that may lead to a newer node, and the one field that is set later
	Origin Origin
}

// Points returns the domain that the node's k'th map starts from.
func (n *Node) Points(k int) Shape {
	switch n.Op {
	case Contract:
		return n.Domain
	case Sum, Scatter, ReduceMax, Place:
		return n.Args[k].Shape
	}
	return n.Shape
}

// Target returns the shape that the node's k'th map leads into.
func (n *Node) Target(k int) Shape {
	switch {
	case n.Op == Index:
		return nil
	case n.Op == View, n.Op == Gather, n.Op == Contract && k < 2:
		return n.Args[k].Shape
	}
	return n.Shape
}

// ResultMap returns the map from a reduction's points to its result.
func (n *Node) ResultMap() Map { return n.Maps[len(n.Maps)-1] }

// Is reports whether the node is the given constant.
func (n *Node) Is(value float64) bool { return n.Op == Const && n.Value == value }

// Graph builds nodes. It returns the same node for the same computation.
type Graph struct {
	Origin Origin // given to each new node

	nodes        nodeSet
	forms        nodeSet // the first node of each form, whose shapes and maps the others share
	placeholders int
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
		added.Shape, added.Domain, added.Maps = first.Shape, first.Domain, first.Maps
	} else {
		added.Shape, added.Domain, added.Maps = slices.Clip(n.Shape), slices.Clip(n.Domain), slices.Clip(slices.Clone(n.Maps))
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

// Reachable returns the roots, which are of one graph, and all that they depend on, in the order in which they were built.
func Reachable(roots ...*Node) []*Node { return ReachableSince(0, roots...) }

// ReachableSince is Reachable, but stops at the nodes that are older than an ID.
func ReachableSince(oldest int, roots ...*Node) []*Node {
	var seen byID[*Node]
	for pending := slices.Clone(roots); len(pending) > 0; {
		n := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; n.ID < oldest {
			continue
		}
		if found := seen.at(n.ID - oldest); *found == nil {
			*found, pending = n, append(pending, n.Sources()...)
		} else if *found != n {
			panic("ir: nodes of two graphs are mixed")
		}
	}
	return slices.DeleteFunc(seen, func(n *Node) bool { return n == nil })
}

// byID holds something for each node of one graph, much more cheaply than a map.
type byID[T any] []T

func (s *byID[T]) at(id int) *T {
	if missing := id + 1 - len(*s); missing > 0 {
		*s = append(*s, make([]T, missing)...)
	}
	return &(*s)[id]
}

// Const returns a tensor that is value everywhere.
func (g *Graph) Const(t Type, shape Shape, value float64) *Node {
	if math.IsNaN(value) {
		value = math.NaN() // machines differ in the sign of the one that they compute
	}
	return g.Add(Node{Op: Const, Type: t, Shape: shape, Value: value})
}

// Splat returns a constant with the type and shape of like.
func (g *Graph) Splat(like *Node, value float64) *Node { return g.Const(like.Type, like.Shape, value) }

// Read returns a variable's value.
func (g *Graph) Read(v *Variable) *Node {
	return g.Add(Node{Op: Read, Type: v.Type, Shape: v.Shape, Var: v})
}

// Index returns the integers at(i).
func (g *Graph) Index(shape Shape, at Affine) *Node {
	return g.Add(Node{Op: Index, Type: Int, Shape: shape, Maps: []Map{{at}}})
}

// Apply returns an elementwise operation other than Cast, or StopGradient.
func (g *Graph) Apply(op Op, args ...*Node) *Node {
	t := args[len(args)-1].Type
	if op.IsComparison() {
		t = Bool
	}
	return g.Add(Node{Op: op, Type: t, Shape: args[0].Shape, Args: args})
}

// Cast converts x to another type.
func (g *Graph) Cast(x *Node, t Type) *Node {
	if x.Type == t {
		return x
	}
	return g.Add(Node{Op: Cast, Type: t, Shape: x.Shape, Args: []*Node{x}})
}

// View returns x[m(i)] for each i in shape.
func (g *Graph) View(x *Node, shape Shape, m Map) *Node {
	if m.Within(shape).IsIdentity(shape, x.Shape) {
		return x
	}
	return g.Add(Node{Op: View, Type: x.Type, Shape: shape, Args: []*Node{x}, Maps: []Map{m}})
}

// Gather returns x[m(i)] for each i in indices, with indices[i] in place of m[axis], which must be 0.
// The caller makes sure that the indices are in range.
func (g *Graph) Gather(x, indices *Node, axis int, m Map) *Node {
	return g.Add(Node{Op: Gather, Type: x.Type, Shape: indices.Shape, Args: []*Node{x, indices}, Maps: []Map{m}, Axis: axis})
}

// Reduce combines each x[i] into the element m(i) of a tensor of the given shape, by Sum or ReduceMax.
func (g *Graph) Reduce(op Op, x *Node, shape Shape, m Map) *Node {
	return g.Add(Node{Op: op, Shape: shape, Args: []*Node{x}, Maps: []Map{m}})
}

// Scatter is Reduce by Sum with indices[i] in place of m[axis], which must be 0.
func (g *Graph) Scatter(x, indices *Node, axis int, shape Shape, m Map) *Node {
	return g.Add(Node{Op: Scatter, Shape: shape, Args: []*Node{x, indices}, Maps: []Map{m}, Axis: axis})
}

// Place puts each parts[k][i] at maps[k](i) in a tensor that is fill elsewhere.
func (g *Graph) Place(shape Shape, fill float64, parts []*Node, maps []Map) *Node {
	return g.Add(Node{Op: Place, Type: parts[0].Type, Shape: shape, Args: parts, Maps: maps, Value: fill})
}

// Operand is a tensor and how a contraction's domain indexes it.
type Operand struct {
	*Node
	At Map
}

// Contract adds a·b into the element at(i) of a tensor of the given shape, for each i in domain.
func (g *Graph) Contract(domain Shape, a, b Operand, shape Shape, at Map) *Node {
	return g.Add(Node{Op: Contract, Shape: shape, Domain: domain, Args: []*Node{a.Node, b.Node}, Maps: []Map{a.At, b.At, at}})
}

// Operand returns a contraction's first or second operand.
func (n *Node) Operand(k int) Operand { return Operand{n.Args[k], n.Maps[k]} }

// Placeholder returns a new stand-in for a value.
func (g *Graph) Placeholder(t Type, shape Shape) *Node {
	g.placeholders++
	return g.Add(Node{Op: Placeholder, Type: t, Shape: shape, Axis: g.placeholders})
}

// WithGradient returns value, but differentiation passes gradients[k], an expression in cotangent,
// to inputs[k] and nothing to value itself.
func (g *Graph) WithGradient(value, cotangent *Node, inputs, gradients []*Node) *Node {
	args := slices.Concat([]*Node{value, cotangent}, inputs, gradients)
	return g.Add(Node{Op: WithGradient, Type: value.Type, Shape: value.Shape, Args: args})
}

// Declared returns what was given to WithGradient after the value.
func (n *Node) Declared() (cotangent *Node, inputs, gradients []*Node) {
	count := (len(n.Args) - 2) / 2
	return n.Args[1], n.Args[2 : 2+count], n.Args[2+count:]
}
