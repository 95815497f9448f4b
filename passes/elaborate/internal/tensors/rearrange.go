package tensors

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
)

// Reshape gives x another shape, of which one size may be shapes.Free.
func (b *Builder) Reshape(x *ir.Node, dims ir.Shape) *ir.Node {
	to, runs := b.lengths.Reshape(x.Shape.Example(), dims)
	hasVaryingStrides := func(r shapes.Regrouping) bool { return r.From[1:].Varies() || r.To[1:].Varies() }
	if slices.ContainsFunc(runs, hasVaryingStrides) {
		x = b.g.Reshape(b.PerExample(x), shapes.Of(true, shapes.WithoutUnits(x.Shape.Example())))
		axis := lead(x)
		for _, r := range runs {
			x = b.g.Split(b.g.Merge(x, axis, axis+len(r.From), r.Size), axis, r.To)
			axis += len(r.To)
		}
	}
	return b.g.Reshape(x, shapes.Of(x.Shape.HasBatch(), to))
}

// Transpose reorders the axes. Without an order it swaps the last two.
func (b *Builder) Transpose(x Tensor, order []int) Tensor {
	rank := x.Rank()
	if len(order) == 0 {
		if rank < 2 {
			panic(fault.Newf("%s does not have two axes to swap", x))
		}
		order = append(ir.AllAxes(rank-2), rank-1, rank-2)
	}
	axes := nodeAxes(x.Node, order)
	if len(axes) != rank {
		panic(fault.Newf("the order %s does not list each axis of %s; it is as for PyTorch's permute, without the batch",
			shapes.Format(ir.Dims(order...)), shapes.Format(x.Shape)))
	}
	return x.Rearranged(b.g.Transpose(x.Node, append(ir.AllAxes(lead(x.Node)), axes...)...))
}

// Broadcast repeats x to fill a shape.
func (b *Builder) Broadcast(x Tensor, dims ir.Shape) Tensor {
	if !shapes.Stretches(x.Shape.Example(), dims) {
		panic(fault.Newf("the shape %s does not stretch to %s", shapes.Format(x.Shape), shapes.Format(dims)))
	}
	return x.Rearranged(b.Expand(x.Node, shapes.Of(x.Shape.HasBatch(), dims)))
}

// Slice applies a selection to one axis, and keeps the axis.
func (b *Builder) Slice(x *ir.Node, axis int, s shapes.Selection) *ir.Node {
	dims := slices.Clone(x.Shape.Example())
	b.checkSelection(s, dims[axis])
	dims[axis] = s.Count
	shapes.Check(dims)
	if s.FromEnd {
		return b.g.Take(x, lead(x)+axis, s.Start, s.Count, s.Step)
	}
	m := ir.Identity(len(dims))
	m[axis].Offset, m[axis].Steps[axis] = s.Start, s.Step
	return b.view(x, dims, m)
}

// Select applies a selection to each axis.
func (b *Builder) Select(x Tensor, selections []shapes.Selection) Tensor {
	node, selections := x.Node, slices.Clone(selections)
	for axis, s := range selections {
		b.checkSelection(s, x.Dims()[axis])
		if s.FromEnd {
			node = b.Slice(node, axis, s)
			selections[axis] = shapes.Selection{Count: s.Count, Step: 1, Single: s.Single}
		}
	}
	dims, m := shapes.Selected(selections)
	return x.Rearranged(b.view(node, dims, m))
}

func (b *Builder) checkSelection(s shapes.Selection, axis ir.Dim) {
	if s != shapes.Run(0, axis) {
		b.lengths.RefuseFound(axis, "take a part")
	}
}

// Concat joins some parts along an axis.
func (b *Builder) Concat(axis int, parts ...*ir.Node) *ir.Node {
	first := parts[0].Shape.Example()
	axis, joined := shapes.Axis(axis, first), slices.Clone(first)
	lengths := make([]ir.Dim, len(parts))
	for i, part := range parts {
		b.lengths.Reconcile(first.With(axis, 1), part.Shape.Example())
		shapes.CheckAgreement(first, part.Shape.Example(), axis)
		lengths[i] = part.Shape.Example()[axis]
	}
	joined[axis] = b.lengths.Sum(lengths...)
	shapes.Check(joined)
	if anyBatched(parts...) {
		parts = slices.Clone(parts)
		for i, part := range parts {
			parts[i] = b.PerExample(part)
		}
	}
	return b.g.Join(lead(parts[0])+axis, joined[axis], parts...)
}

// Extend surrounds the last axes with fill. A negative margin crops.
func (b *Builder) Extend(x Tensor, before, after []int, fill float64) Tensor {
	if len(before) != len(after) || len(before) > x.Rank() {
		panic(fault.Newf("the margins %s and %s do not suit %s", shapes.Format(ir.Dims(before...)), shapes.Format(ir.Dims(after...)), x))
	}
	if !x.IsInteger() || !x.Type.HoldsNumber(fill) || math.Abs(fill) >= ir.ExactConstants {
		x = b.Real(x)
	}
	node, dims := x.Node, x.Dims()
	ahead, behind := make([]int, len(node.Shape)), make([]int, len(node.Shape))
	for i := range before {
		axis, start := len(dims)-len(before)+i, max(-before[i], 0)
		if before[i] > 0 || after[i] > 0 {
			b.lengths.RefuseFound(dims[axis], "be padded")
		}
		node = b.Slice(node, axis, shapes.Run(start, dims[axis].Plus(min(after[i], 0)-start)))
		dims[axis] = dims[axis].Plus(before[i] + after[i])
		ahead[lead(node)+axis] = max(before[i], 0)
		behind[lead(node)+axis] = max(after[i], 0)
	}
	shapes.Check(dims)
	return Tensor{Node: b.g.Pad(node, ahead, behind, fill)}
}
