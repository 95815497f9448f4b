package onnx

import (
	"slices"
	"strings"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

// This file holds the operations on tensors that the operators are written in.

// overflowing lists the elementwise operations that must take integers in their own type.
var overflowing = strings.Fields("+ - * ** % power quotient neg abs bitwise_and bitwise_or bitwise_xor")

// apply performs an elementwise operation, whose result has t's type.
func (t tensor) apply(op string, others ...tensor) tensor {
	least := ir.Float
	if slices.Contains(overflowing, op) {
		least = typeOf(t.kind)
	}
	if !slices.ContainsFunc(others, func(other tensor) bool { return other.rank() > 0 }) {
		scalars := make([]*term.Term, len(others))
		for i, other := range others {
			scalars[i] = other.whole()
		}
		return t.with(t.base.ApplyAs(least, op, scalars...))
	}
	f, terms := align(append([]tensor{t}, others...))
	return f.tensor(terms[0].ApplyAs(least, op, terms[1:]...), t.kind)
}

// by is apply for others that are numbers.
func (t tensor) by(op string, numbers ...float64) tensor {
	others := make([]tensor, len(numbers))
	for i, number := range numbers {
		others[i] = t.scalar(number)
	}
	return t.apply(op, others...)
}

// call applies an elementwise layer.
func (t tensor) call(layer string, args ...term.Arg) tensor {
	return t.with(t.base.Call(layer, t.base.Shape, args...))
}

// scalar returns a number of t's type.
func (t tensor) scalar(value float64) tensor { return plain(t.base.Builder().Scalar(value), t.kind) }

// where chooses between two tensors, where t is true and where it is not.
func (t tensor) where(yes, no tensor) tensor { return t.apply("where", yes, no).as(yes.kind) }

// expand broadcasts t and a shape against each other.
func (t tensor) expand(sizes []term.Size) tensor {
	t = t.raised(len(sizes))
	shape := t.shape()
	batch := t.batch()
	var grown []int
	for i, size := range sizes {
		switch axis := t.rank() - len(sizes) + i; {
		case size == term.Fixed(1) || size == shape[axis]:
		case shape[axis] != term.Fixed(1):
			panic(term.Refusef("the shape %s does not stretch to %s", t, describeShape(t.base.Builder(), sizes)))
		default:
			shape[axis] = size
			if size.Batched {
				batch = batch.join(placement{axis, ir.Dim{Size: 1}, size.Dim})
			}
			if !size.IsUnit() {
				grown = append(grown, axis)
			}
		}
	}
	f := t.frame(grown...)
	x := t.in(f)
	dims := slices.Clone(x.Shape)
	for _, axis := range grown {
		dims[f.at(axis)] = shape[axis].Dim
	}
	f.batch = batch
	return f.tensor(x.Broadcast(dims), t.kind)
}

// margin returns fill in the shape of t, but with count elements along one axis.
func (t tensor) margin(axis, count int, fill tensor) tensor {
	return fill.expand(slices.Replace(t.shape(), axis, axis+1, term.Fixed(count)))
}

// reduce combines the elements along some axes, which stay with length 1.
func (t tensor) reduce(layer string, axes ...int) tensor {
	t.checkAlong(axes...)
	f := t.frame()
	x := t.in(f)
	if layer == "sum" {
		x = t.typed(x)
	}
	return f.tensor(x.Reduce(layer, f.all(t.long(axes...))), t.kind)
}

// slice cuts one axis.
func (t tensor) slice(axis int, c term.Cut) tensor {
	f := t.along(axis)
	if atoms := t.axes[axis]; len(atoms) == 1 && t.base.Shape.Equal(t.atoms) {
		t.base = t.base.Slice(atoms[0], c)
		t.atoms = t.base.Shape
		return t
	}
	return f.tensor(t.in(f).Slice(f.at(axis), c), t.kind)
}

// run takes consecutive elements of an axis.
func (t tensor) run(axis, start, count int) tensor {
	if start < 0 || count < 0 || start+count > t.size(axis).Size {
		panic(term.Refusef("axis %d of %s has no elements from %d to %d", axis, t, start, start+count))
	}
	return t.slice(axis, term.Run(start, count))
}

// last takes the last element of the first axis, and keeps the axis.
func (t tensor) last() tensor {
	return t.slice(0, term.Cut{Start: t.size(0).Plus(-1), Count: ir.Dim{Size: 1}, Step: 1})
}

func (t tensor) reversed(axis int) tensor {
	return t.slice(axis, term.From(t.size(axis).Plus(-1), -1, t.size(axis).Dim))
}

// nonEmpty leaves out the empty parts, which exporters join to tensors of any shape, unless all are.
func nonEmpty(parts []tensor) []tensor {
	if kept := slices.DeleteFunc(slices.Clone(parts), func(t tensor) bool { return t.atoms.Len() == 0 }); len(kept) > 0 {
		return kept
	}
	return parts
}

// concat joins tensors along an axis.
func concat(axis int, parts ...tensor) tensor {
	parts = nonEmpty(parts)
	if len(parts) == 1 {
		return parts[0]
	}
	if parts[0].base.IsPast() {
		return appended(axis, parts[0], parts[1:])
	}
	for _, part := range parts {
		if part.rank() != parts[0].rank() || part.batch().axis != parts[0].batch().axis {
			panic(term.Refusef("the shapes %s and %s cannot be joined", parts[0], part))
		}
	}
	if slices.ContainsFunc(parts, func(part tensor) bool { return part.isFoundAlong(axis) }) {
		return concatFound(axis, parts)
	}
	f, terms := align(parts, axis)
	return f.tensor(term.Concat(f.at(axis), terms...), parts[0].kind)
}

// positions returns 0, 1, … along one axis of t, with length 1 along the others.
func (t tensor) positions(axis int) tensor {
	t.checkAlong(axis)
	return plain(t.base.Builder().Positions(t.size(axis).Dim), int64Kind).alongAxis(axis, t.rank())
}

// alongAxis shapes a vector so that it broadcasts along one axis of a tensor of some rank.
func (t tensor) alongAxis(axis, rank int) tensor { return t.unsqueeze(ir.AxesExcept(rank, axis)...) }

// filled returns a tensor that is a scalar throughout.
func filled(value *term.Term, sizes []term.Size, k kind) tensor {
	return plain(value, k).expand(sizes)
}

// across applies a layer that keeps the shape along some axes.
func (t tensor) across(layer string, axes []int, args ...term.Arg) tensor {
	f := t.along(axes...)
	return f.tensor(t.typed(t.in(f)).Along(layer, f.all(axes), args...), t.kind)
}
