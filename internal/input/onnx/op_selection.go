package onnx

import (
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

// This file converts the operators whose sizes depend on values.

// entire returns the term that has all the axes of a tensor in which there is no batch.
func (t tensor) entire() *term.Term {
	t.checkAlong(t.natural().order...)
	return t.whole()
}

// isFoundAlong reports whether the length of an axis depends on values.
func (t tensor) isFoundAlong(axis int) bool {
	return t.base.Builder().Lengths.IsFound(t.size(axis).Dim)
}

func nonZero(n *node) tensor {
	x := n.ranked(0, 1)
	if x.isKnown() {
		return knownNonZero(x.whole())
	}
	return plain(x.entire().Find("argwhere", ir.Dims(x.atoms.Len(), x.rank())), int64Kind).transpose(1, 0)
}

func knownNonZero(x *term.Term) tensor {
	var found []int
	for i, v := range x.Values() {
		if v != 0 {
			found = append(found, i)
		}
	}
	shape := ir.Dims(len(x.Shape), len(found))
	values := x.Builder().Elements(shape)[:0]
	for axis, stride := range x.Shape.Strides() {
		for _, i := range found {
			values = append(values, float64(i/stride%x.Shape[axis].Size))
		}
	}
	return plain(x.Builder().Constant(shape, values), int64Kind)
}

func compress(n *node) tensor {
	x := n.ranked(0, 1)
	condition := n.input(1)
	if n.attributes["axis"] == nil {
		x = x.merge(0, x.rank())
	}
	axis := x.axis(n.int("axis", 0))
	if condition.rank() != 1 {
		panic(term.Refusef("the condition must have one axis, not the shape %s", condition))
	}
	if size := x.size(axis); size.IsFixed() && condition.size(0).Size > size.Size {
		condition = condition.run(0, 0, size.Size)
	}
	if condition.isKnown() {
		return x.take(axis, knownNonZero(condition.whole()).squeeze(0))
	}
	return x.compressed(axis, condition)
}

func (t tensor) compressed(axis int, condition tensor) tensor {
	return t.take(axis, plain(condition.entire().Find("nonzero", ir.Dims(condition.atoms.Len())), int64Kind))
}

// concatFound joins parts of which some have lengths that depend on values: each at its bound, and then without the spare elements.
func concatFound(axis int, parts []tensor) tensor {
	var full, present []tensor
	for _, part := range parts {
		b := part.base.Builder()
		size := part.size(axis)
		f := part.along(axis)
		full = append(full, f.tensor(part.in(f).AtBound(f.at(axis)), part.kind))
		present = append(present, plain(b.Positions(ir.Dim{Size: size.Size}), int64Kind).by("<", b.Element(size)))
	}
	return concat(axis, full...).compressed(axis, concat(0, present...))
}

// isNoneOf reports whether t has the shape of other, but no rows. Detectors give that from a branch of its own when they find nothing.
func (t tensor) isNoneOf(other tensor) bool {
	return t.rank() > 0 && other.rank() > 0 && t.size(0) == term.Fixed(0) && slices.Equal(t.shape()[1:], other.shape()[1:])
}

// rowsIf returns all of t's rows if a scalar is true, and otherwise none.
func (t tensor) rowsIf(condition tensor) tensor {
	return t.compressed(0, condition.expand(t.shape()[:1]))
}

func nonMaxSuppression(n *node) tensor {
	boxes, scores := n.input(0), n.input(1)
	if boxes.rank() != 3 || scores.rank() != 3 || !slices.Equal(boxes.shape(), []term.Size{scores.size(0), scores.size(2), term.Fixed(ir.BoxCorners)}) {
		panic(term.Refusef("the boxes %s do not suit the scores %s", boxes, scores))
	}
	if n.flag("center_point_box") {
		boxes = plain(boxes.entire().Call("corners", boxes.dims()), boxes.kind)
	}
	most := min(n.whole(2, "max_output_boxes_per_class", 0), scores.size(2).Size)
	if most < 1 {
		return filled(n.b.Scalar(0), fixedSizes(0, 3), int64Kind)
	}
	var threshold term.Arg
	if n.has(4) {
		threshold = term.Operand("threshold", n.input(4).reshape(nil).entire())
	}
	bound := ir.Dims(scores.dims()[:2].Len()*most, 3)
	overlap := term.Number("overlap", n.number(3, "iou_threshold", 0))
	return plain(boxes.entire().Find("nms", bound, term.Operand("", scores.entire()), overlap, threshold, term.Int("most", most)), int64Kind)
}

// leadingPart is a slice from the start of an axis whose length depends on values, and so may end before the slice does.
func (t tensor) leadingPart(axis, most int) tensor {
	size := t.size(axis).Dim
	if most >= size.Size {
		return t
	}
	return t.take(axis, leadingPositions(t.base.Builder(), size, most))
}

// leadingPositions returns 0, 1, … up to the lesser of a size and most.
func leadingPositions(b *term.Builder, size ir.Dim, most int) tensor {
	if most >= size.Size {
		return plain(b.Positions(size), int64Kind)
	}
	return plain(b.Positions(size).Find("leading", ir.Dims(most), term.Int("", most)), int64Kind)
}

// topAtMost is TopK along a run-time axis, for a k that is the lesser of its length and a number.
func (n *node) topAtMost(x tensor, axis int) []value {
	size := x.size(axis).Dim
	most, ok := n.input(1).whole().Cap(size)
	if !ok {
		most = n.whole(1, "k", 0)
	}
	if most < 1 || len(x.long(x.natural().order...)) > 1 {
		panic(term.Refusef("along a run-time length, it takes a k from 1 up and a vector, not %s", x))
	}
	indices := n.topIndices(x, axis, min(most, size.Size)).take(axis, leadingPositions(n.b, size, most))
	return []value{x.take(axis, indices.merge(0, x.rank())), indices}
}
