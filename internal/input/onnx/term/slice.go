package term

import (
	"slices"

	"github.com/netc/netc/ir"
)

// Cut takes Count elements of an axis, from Start and Step apart.
type Cut struct {
	Start, Count ir.Dim
	Step         int

	single bool // the axis is dropped
}

// Run returns the cut of consecutive elements.
func Run(start, count int) Cut {
	return Cut{Start: ir.Dim{Size: start}, Count: ir.Dim{Size: count}, Step: 1}
}

func whole(d ir.Dim) Cut { return Cut{Count: d, Step: 1} }

func (c Cut) isFixed() bool { return !c.Start.Varies() && !c.Count.Varies() }

// Slice cuts one axis of x. The cut must be in range.
func (x *Term) Slice(axis int, c Cut) *Term {
	if c.Count.IsUnit() {
		c.Step = 1
	}
	if c == whole(x.Shape[axis]) {
		return x
	}
	shape := slices.Clone(x.Shape)
	shape[axis] = c.Count
	if shape.Len() == 0 {
		return x.b.Constant(shape, nil)
	}
	if x.IsPast() && c.Count.IsUnit() && !x.Shape[axis].Varies() {
		return x.stackedPast(axis, c.Start.Size)
	}
	if value, ok := x.Uniform(); ok && x.isComputed() {
		return x.like(value).Broadcast(shape)
	}
	if c.isFixed() && !x.Shape[axis].Varies() {
		if earlier := x.sliceEarlier(axis, c, shape); earlier != nil {
			return earlier
		}
	}
	if x.op == opSlice && x.cuts[axis] == whole(x.operand(0).Shape[axis]) {
		return x.operand(0).cut(slices.Replace(slices.Clone(x.cuts), axis, axis+1, c), shape)
	}
	cuts := make([]Cut, len(shape))
	for i, d := range x.Shape {
		cuts[i] = whole(d)
	}
	cuts[axis] = c
	return x.cut(cuts, shape)
}

func (x *Term) cut(cuts []Cut, shape ir.Shape) *Term {
	return x.b.add(Term{op: opSlice, Shape: shape, cuts: cuts, args: []Arg{Operand("", x)}}, func() elements {
		first := 0
		steps := x.Shape.Strides()
		for axis, c := range cuts {
			first += c.Start.Size * steps[axis]
			steps[axis] = c.Step * steps[axis]
		}
		if slices.ContainsFunc(cuts, func(c Cut) bool { return c.Start.Varies() }) {
			return elements{}
		}
		return x.values.strided(shape, first, steps)
	})
}

// sliceEarlier takes a fixed cut from what x is made of, or returns nil.
func (x *Term) sliceEarlier(axis int, c Cut, shape ir.Shape) *Term {
	switch {
	case x.op == opSlice && x.cuts[axis].isFixed():
		cuts := slices.Clone(x.cuts)
		before := x.cuts[axis]
		cuts[axis] = Cut{Start: before.Start.Plus(c.Start.Size * before.Step), Count: c.Count, Step: c.Step * before.Step}
		return x.operand(0).cut(cuts, shape)
	case x.op == "concat" && x.axes[0] == axis && c.Step == 1:
		var parts []*Term
		start := c.Start.Size
		end := c.Start.Size + c.Count.Size
		for _, part := range x.operands() {
			length := part.Shape[axis].Size
			if from, to := max(start, 0), min(end, length); from < to {
				parts = append(parts, part.Slice(axis, Run(from, to-from)))
			}
			start, end = start-length, end-length
		}
		return Concat(axis, parts...)
	case x.op == "broadcast":
		inner := x.operand(0)
		if own := axis - len(shape) + len(inner.Shape); own >= 0 && !inner.Shape[own].IsUnit() {
			inner = inner.Slice(own, c)
		}
		return inner.Broadcast(shape)
	case x.op == "reshape":
		// The axis may be the outermost factor of one that was split.
		source := x.operand(0)
		length := x.Shape[axis].Size
		for i, d := range source.Shape {
			if source.Shape[:i].Len() == x.Shape[:axis].Len() && !d.Varies() && d.Size%length == 0 && (c.Step == 1 || d.Size == length) {
				inner := d.Size / length
				return source.Slice(i, Cut{Start: c.Start.Times(inner), Count: c.Count.Times(inner), Step: c.Step}).Reshape(shape)
			}
		}
	}
	return nil
}

// Overwrite returns x with the box that begins at starts replaced by part, which has the same rank.
func (x *Term) Overwrite(part *Term, starts []int) *Term {
	for axis, d := range x.Shape {
		if d != part.Shape[axis] {
			start := starts[axis]
			end := starts[axis] + part.Shape[axis].Size
			middle := x.Slice(axis, Run(start, end-start)).Overwrite(part, starts)
			return Concat(axis, x.Slice(axis, Run(0, start)), middle, x.Slice(axis, Run(end, d.Size-end)))
		}
	}
	return part
}

// From returns the cut that goes on from start to the end of an axis.
func From(start ir.Dim, step int, axis ir.Dim) Cut {
	if step < 0 {
		return Between(start, ir.Dim{Size: -1}, step)
	}
	return Between(start, axis, step)
}

// Between returns the cut from start up to stop, which is left out. Its count is -1 if no size can express it.
func Between(start, stop ir.Dim, step int) Cut {
	c := Cut{Start: start, Count: ir.Dim{Size: -1}, Step: step}
	if step < 0 {
		start, stop, step = stop, start, -step
	}
	if span, ok := (Size{Dim: stop}).Sum(Size{Dim: start}, -1); ok {
		if count, ok := span.Plus(step - 1).Over(step); ok && count.Size > 0 {
			c.Count = count
		} else if ok {
			c.Count = ir.Dim{}
		}
	}
	return c
}
