package tensors

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
)

// This file keeps the spare elements of an axis whose length the net finds from every result. See ir.Trim.

// AsLength returns the axis that has a count of elements, held from 0 to a bound.
func (b *Builder) AsLength(count Tensor, bound int) ir.Dim {
	if count.Rank() > 0 {
		panic(fault.Newf("the count must be one number, not %s", count))
	}
	if bound >= ir.ExactIntegers {
		panic(fault.Newf("a length that depends on values must have a bound below %d, not %d", ir.ExactIntegers, bound))
	}
	return b.lengths.Find(b.PerExample(b.g.Cast(b.AsClass(count, bound+1, nil).Node, ir.Float)), bound)
}

// size returns the length of an axis as a scalar.
func (b *Builder) size(d ir.Dim) *ir.Node {
	if count := b.lengths.Count(d); count != nil {
		return b.g.SymbolAt(d.Symbol, count)
	}
	return b.g.Length(d)
}

// masked returns x with fill in place of the spare elements along some axes of one example.
func (b *Builder) masked(x *ir.Node, axes []int, fill float64) *ir.Node {
	dims := x.Shape.Example()
	for _, axis := range axes {
		if !b.lengths.Declared.IsFound(dims[axis]) {
			continue
		}
		line := slices.Concat(dims[axis:axis+1], slices.Repeat(ir.Dims(1), len(dims)-axis-1))
		positions := b.g.Cast(b.g.Index(line, ir.Identity(len(line))[0]), ir.Float)
		x = b.Elementwise(ir.Where, b.Elementwise(ir.Less, positions, b.size(dims[axis])), x, b.g.Const(x.Type, nil, fill))
	}
	return x
}

func least(t ir.Type) float64 {
	if t.IsInteger() {
		return t.Number(t.Least())
	}
	return math.Inf(-1)
}

// maskedOperands readies those of Define, so that no spare point reaches an element of the result that is not spare.
func (b *Builder) maskedOperands(at ir.Map, points ir.Shape, operands []ir.Operand) []ir.Operand {
	operands = slices.Clone(operands)
	isMasked := make([]bool, len(points))
	staysApart := func(point int) bool {
		target := at.IndexedBy(point)
		return target >= 0 && !at[target:target+1].Overlaps(points)
	}
	for k, x := range operands {
		for axis, d := range x.Shape.Example() {
			point, isPlain := x.At[axis].Plain()
			if !isPlain || points[point] != d {
				b.lengths.RefuseFound(d, "slide a window or take a part")
			} else if !staysApart(point) {
				operands[k].Node = b.masked(operands[k].Node, []int{axis}, 0)
				isMasked[point] = true
			}
		}
	}
	for point, d := range points {
		if !staysApart(point) && !isMasked[point] {
			b.lengths.RefuseFound(d, "add up a tensor that lacks the axis")
		}
	}
	return operands
}

// Trimmed returns an output without its spare elements.
func (b *Builder) Trimmed(x *ir.Node) *ir.Node {
	if !slices.ContainsFunc(x.Shape, b.lengths.Declared.IsFound) {
		return x
	}
	var sizes []*ir.Node
	for _, d := range x.Shape.Example() {
		size := b.size(d)
		sizes = append(sizes, b.Reshape(b.g.Cast(b.g.Apply(ir.Max, size, b.g.Splat(size, 0)), ir.Int), ir.Dims(1)))
	}
	return b.g.Trim(x, b.Concat(0, sizes...))
}

// Rank returns the positions of the count greatest elements along the last axis.
func (b *Builder) Rank(x Tensor, count int) Tensor {
	return Tensor{Node: b.g.Rank(b.rankable(b.Quantity(x), count), count)}
}

// Suppress returns the positions of the count best boxes that no better one overlaps by too much, and then -1.
func (b *Builder) Suppress(scores, boxes Tensor, overlap float64, count int) Tensor {
	keys := b.rankable(b.Real(scores), count)
	given := boxes.Dims()
	sets := boxes.Rank() - 2
	dims := scores.Dims()
	if sets < 0 || sets >= len(dims) || !given.Equal(slices.Concat(dims[:sets], dims[len(dims)-1:], ir.Dims(ir.BoxCorners))) {
		panic(fault.Newf("the boxes %s do not suit the scores %s; boxes [n, 4] take scores [n] or [classes, n]", shapes.Format(given), shapes.Format(dims)))
	}
	return Tensor{Node: b.g.Suppress(keys, b.PerExample(b.Real(boxes).Node), overlap, count)}
}

func (b *Builder) rankable(x Tensor, count int) *ir.Node {
	if x.Rank() == 0 || x.Dims()[x.Rank()-1].Size < count {
		panic(fault.Newf("%s has fewer than %d elements along its last axis", shapes.Format(x.Shape), count))
	}
	return b.PerExample(b.masked(x.Node, []int{x.Rank() - 1}, least(x.Type)))
}
