package ir

import (
	"math"
	"slices"
)

// This file builds one node of each primitive.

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
	return g.Add(Node{Op: op, Type: x.Type, Shape: shape, Args: []*Node{x}, Maps: []Map{m}})
}

// Scatter is Reduce by Sum with indices[i] in place of m[axis], which must be 0.
func (g *Graph) Scatter(x, indices *Node, axis int, shape Shape, m Map) *Node {
	return g.Add(Node{Op: Scatter, Type: x.Type, Shape: shape, Args: []*Node{x, indices}, Maps: []Map{m}, Axis: axis})
}

// Place puts each parts[k][i] at maps[k](i) in a tensor that is fill elsewhere.
func (g *Graph) Place(shape Shape, fill float64, parts []*Node, maps []Map) *Node {
	return g.Add(Node{Op: Place, Type: parts[0].Type, Shape: shape, Args: parts, Maps: maps, Value: fill})
}

// Contract adds a·b into the element at(i) of a tensor of the given shape, for each i in domain.
// The operands are floats; or a is of Uint8x4 and b of signed words; or each is a Scale, a of signed words and b of unsigned ones.
func (g *Graph) Contract(domain Shape, a, b Operand, shape Shape, at Map) *Node {
	t := Float
	if a.Type.IsWord() {
		t = Int
	}
	return g.Add(Node{Op: Contract, Type: t, Shape: shape, Domain: domain, Args: []*Node{a.Node, b.Node}, Maps: []Map{a.At, b.At, at}})
}

// Quantise rounds x, adds a zero point, and holds the sum to an integer type.
func (g *Graph) Quantise(x, zero *Node, t Type) *Node {
	return g.Add(Node{Op: Quantise, Type: t, Shape: x.Shape, Args: []*Node{x, zero}})
}

// Pack returns bytes as words of a type, along an axis whose length WordBytes divides.
func (g *Graph) Pack(bytes *Node, axis int, t Type) *Node {
	shape := bytes.Shape.With(axis, bytes.Shape[axis].Size/WordBytes)
	return g.Add(Node{Op: Pack, Type: t, Shape: shape, Args: []*Node{bytes}, Axis: axis})
}

// Append returns x behind what a cache holds.
func (g *Graph) Append(cache *Variable, x *Node, axis int) *Node {
	return g.Add(Node{Op: Append, Type: x.Type, Shape: cache.Shape, Args: []*Node{x}, Var: cache, Axis: axis})
}

// Placeholder returns a new stand-in for a value.
func (g *Graph) Placeholder(t Type, shape Shape) *Node {
	g.placeholders++
	return g.Add(Node{Op: Placeholder, Type: t, Shape: shape, Number: g.placeholders})
}

// WithGradient returns value, but differentiation passes gradients[k], an expression in cotangent,
// to inputs[k] and nothing to value itself.
func (g *Graph) WithGradient(value, cotangent *Node, inputs, gradients []*Node) *Node {
	args := slices.Concat([]*Node{value, cotangent}, inputs, gradients)
	return g.Add(Node{Op: WithGradient, Type: value.Type, Shape: value.Shape, Args: args})
}
