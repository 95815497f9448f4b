package tensors

import (
	"math"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
)

// Reduction says what a sum or a maximum runs over.
type Reduction struct {
	Axes  []int
	Keep  bool // leaves those axes with length 1
	Batch bool // runs over the examples too
}

// Reduce combines elements by ir.Sum or ir.ReduceMax.
func (b *Builder) Reduce(op ir.Op, x Tensor, r Reduction) Tensor {
	x = b.Quantity(x)
	neutral := 0.0
	if op == ir.ReduceMax {
		neutral = least(x.Type)
	}
	x.Node = b.masked(x.Node, shapes.Axes(r.Axes, x.Dims()), neutral)
	reduced := nodeAxes(x.Node, r.Axes)
	if r.Batch {
		if !x.Shape.HasBatch() {
			panic(fault.Newf("this tensor is the same for every example, so it has no statistics over the batch"))
		}
		reduced = append(reduced, 0)
	}
	if len(reduced) == 0 {
		return x
	}
	result := b.g.ReduceAxes(op, x.Node, reduced...)
	if r.Keep {
		dims := x.Dims()
		axes := shapes.Axes(r.Axes, dims)
		for _, axis := range axes {
			dims[axis] = ir.Dim{Size: 1}
		}
		result = b.view(result, dims, ir.Dropping(len(dims), axes...))
	}
	return Tensor{Node: result}
}

// IsMax is true at the first greatest element along some axes. NaN counts as infinity, since it wins a ReduceMax.
func (b *Builder) IsMax(x Tensor, axes []int) Tensor {
	ranked := b.Quantity(x).Node
	if ranked.Type == ir.Float {
		ranked = b.g.Apply(ir.Where, b.g.Apply(ir.Equal, ranked, ranked), ranked, b.g.Splat(ranked, math.Inf(1)))
	}
	ranked = b.masked(ranked, shapes.Axes(axes, x.Dims()), least(ranked.Type))
	return Tensor{Node: b.g.IsFirstMax(b.g.ReduceAxes(ir.ReduceMax, ranked, nodeAxes(ranked, axes)...))}
}

// Define returns the tensor whose element at(i) sums, for each i among the points, one operand or the product of two.
// It is a view, a placement, a sum or a contraction, whichever is least.
func (b *Builder) Define(dims ir.Shape, at ir.Map, points ir.Shape, operands ...ir.Operand) *ir.Node {
	operands = b.maskedOperands(at, points, operands)
	x, y := operands[0], operands[len(operands)-1]
	if len(operands) == 2 && x.Type.IsInteger() { // a contraction is of floats
		products := b.Elementwise(ir.Mul, b.view(x.Node, points, x.At), b.view(y.Node, points, y.At))
		return b.Define(dims, at, points, ir.Operand{Node: products, At: ir.Identity(len(points))})
	}
	batched := anyBatched(x.Node, y.Node)
	shape, m := shapes.Of(batched, dims), withBatch(at, len(points), batched, batched)
	if len(operands) == 2 {
		x.At = withBatch(x.At, len(points), batched, x.Shape.HasBatch())
		y.At = withBatch(y.At, len(points), batched, y.Shape.HasBatch())
		if batched {
			points = append(ir.Shape{ir.Batch}, points...)
		}
		return b.g.Contract(points, x, y, shape, m)
	}
	if at.Repeats(points) {
		return b.g.Reduce(ir.Sum, b.view(x.Node, points, x.At), shape, m)
	}
	if back, ok := at.Inverse(points, dims); ok {
		return b.view(x.Node, dims, x.At.After(back, len(dims)))
	}
	return b.g.Place(shape, 0, []*ir.Node{b.view(x.Node, points, x.At)}, []ir.Map{m})
}
