package tensors

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
)

// Builder adds to a graph. Its methods take the shapes, axes and maps of one example.
type Builder struct {
	g          *ir.Graph
	lengths    *shapes.Lengths
	tables     map[string]*ir.Variable // by contents
	classNames map[*ir.Node][]string
}

// NewBuilder returns a builder for a graph.
func NewBuilder(g *ir.Graph, lengths *shapes.Lengths) *Builder {
	return &Builder{g, lengths, map[string]*ir.Variable{}, map[*ir.Node][]string{}}
}

// Number returns a constant scalar.
func (b *Builder) Number(x float64) *ir.Node { return b.g.Const(ir.Float, nil, x) }

// Length returns a number that follows from a run-time length, as a scalar.
func (b *Builder) Length(x shapes.Fraction) *ir.Node {
	whole := b.size(x.Dim)
	if x.Divisor == 1 {
		return whole
	}
	return b.g.Apply(ir.Div, whole, b.g.Splat(whole, float64(x.Divisor)))
}

// Table returns a constant tensor. Equal tables are one variable.
func (b *Builder) Table(t ir.Type, dims ir.Shape, values []float64) *ir.Node {
	shapes.Check(dims)
	if !slices.ContainsFunc(values, func(v float64) bool { return v != values[0] }) {
		return b.g.Const(t, dims, values[0])
	}
	key := fmt.Append(nil, t, dims)
	for _, v := range values {
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(v))
	}
	variable := b.tables[string(key)]
	if variable == nil {
		variable = &ir.Variable{Name: fmt.Sprint("table", len(b.tables)), Role: ir.Table, Type: t, Shape: dims, Values: values}
		b.tables[string(key)] = variable
	}
	return b.g.Read(variable)
}

// CheckQuantity refuses a tensor in arithmetic. The numbers of more than two classes mean nothing as quantities.
func CheckQuantity(t Tensor) {
	if t.Classes > 2 {
		panic(fault.Newf("a class(%d) is not a quantity; write one_hot(…), or float(…) if its number is meant", t.Classes))
	}
}

// Real readies a tensor for arithmetic on floats.
func (b *Builder) Real(t Tensor) Tensor {
	CheckQuantity(t)
	return Tensor{Node: b.g.Cast(t.Node, ir.Float)}
}

// Quantity is Real, but leaves integers as they are.
func (b *Builder) Quantity(t Tensor) Tensor {
	if t.IsInteger() {
		return t
	}
	return b.Real(t)
}

// Integer converts a tensor to an integer type.
func (b *Builder) Integer(t Tensor, to ir.Type) Tensor {
	if t.Op == ir.Cast && t.Type == ir.Float && t.Args[0].Op == ir.Index { // positions, before any is rounded
		t.Node = t.Args[0]
	}
	return Tensor{Node: b.g.Cast(t.Node, to)}
}

// Elementwise broadcasts the operands against each other.
func (b *Builder) Elementwise(op ir.Op, operands ...*ir.Node) *ir.Node {
	var dims ir.Shape
	for _, operand := range operands {
		common, ok := dims.Common(operand.Shape.Example())
		if !ok {
			b.lengths.Reconcile(dims, operand.Shape.Example())
			panic(fault.Newf("the shapes %s and %s do not match; counted from the last axis, their sizes must be equal or 1",
				shapes.Format(dims), shapes.Format(operand.Shape)))
		}
		dims = common
	}
	shape := shapes.Of(anyBatched(operands...), dims)
	expanded := make([]*ir.Node, len(operands))
	for i, operand := range operands {
		expanded[i] = b.Expand(operand, shape)
	}
	return b.g.Apply(op, expanded...)
}

// Expand repeats x to fill the shape of a node, matching the batch and the last axes.
func (b *Builder) Expand(x *ir.Node, shape ir.Shape) *ir.Node {
	switch {
	case x.Shape.Equal(shape):
		return x
	case x.Op == ir.Const:
		return b.g.Const(x.Type, shape, x.Value)
	case !x.Shape.HasBatch():
		return b.g.Broadcast(x, shape)
	}
	axes := make([]int, len(x.Shape))
	for i := 1; i < len(axes); i++ {
		axes[i] = len(shape) - len(axes) + i
		if x.Shape[i].IsUnit() {
			axes[i] = -1
		}
	}
	return b.g.View(x, shape, ir.Select(len(shape), axes...))
}

// PerExample gives x a batch axis if it has none.
func (b *Builder) PerExample(x *ir.Node) *ir.Node {
	return b.Expand(x, shapes.Of(true, x.Shape.Example()))
}

// view is ir.Graph.View for one example.
func (b *Builder) view(x *ir.Node, dims ir.Shape, m ir.Map) *ir.Node {
	batched := x.Shape.HasBatch()
	return b.g.View(x, shapes.Of(batched, dims), withBatch(m, len(dims), batched, batched))
}

func anyBatched(nodes ...*ir.Node) bool {
	return slices.ContainsFunc(nodes, func(n *ir.Node) bool { return n.Shape.HasBatch() })
}

// withBatch extends a map for one example, whose domain has the given rank, to a batched domain and tensor.
func withBatch(m ir.Map, rank int, domainBatched, tensorBatched bool) ir.Map {
	if !domainBatched {
		return m
	}
	m = m.After(ir.Dropping(rank+1, 0), rank+1)
	if tensorBatched {
		m = append(ir.Select(rank+1, 0), m...)
	}
	return m
}
