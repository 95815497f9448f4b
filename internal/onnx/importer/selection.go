package importer

import (
	"slices"

	"github.com/netc/netc/internal/onnx/term"
	"github.com/netc/netc/ir"
)

// This file converts the operators whose sizes depend on values.

// entire returns the term that has all the axes of a tensor in which there is no batch.
func (t tensor) entire() *term.Term {
	t.checkAlong(t.natural().order...)
	return t.whole()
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
	x, condition := n.ranked(0, 1), n.input(1)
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
	return x.take(axis, plain(condition.entire().Find("nonzero", ir.Dims(condition.atoms.Len())), int64Kind))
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
	positions := t.base.Builder().Positions(size)
	return t.take(axis, plain(positions.Find("leading", ir.Dims(most), term.Int("", most)), int64Kind))
}
