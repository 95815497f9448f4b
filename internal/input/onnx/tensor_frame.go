package onnx

import (
	"cmp"
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

// frame says which axis of a tensor each axis of a term is. An operator takes its operands in a frame, and makes a
// tensor of its result in the same one.
type frame struct {
	order []int // the tensor's axis for each of the term's, or noAxis; those left out have length 1 for one example
	rank  int   // of the tensor
	batch placement
}

const noAxis = -1

// along returns the frame that moves t least and has the axes that an operator works along.
func (t tensor) along(axes ...int) frame {
	t.checkAlong(axes...)
	return t.frame(axes...)
}

// frame returns the frame that moves t least and has the given axes.
func (t tensor) frame(needed ...int) frame {
	f := frame{rank: t.rank(), batch: t.batch()}
	for atom := range t.atoms {
		axis := slices.IndexFunc(t.axes, func(atoms []int) bool { return slices.Contains(atoms, atom) })
		if axis == noAxis || !slices.Contains(f.order, axis) {
			f.order = append(f.order, axis)
		}
	}
	for _, axis := range slices.Sorted(slices.Values(needed)) {
		if slices.Contains(f.order, axis) {
			continue
		}
		// It goes after the axes before it, into a spare axis of the term if there is one.
		at := len(f.order)
		for at > 0 && (f.order[at-1] > axis || f.order[at-1] == noAxis) {
			at--
		}
		if at < len(f.order) && f.order[at] == noAxis {
			f.order[at] = axis
		} else {
			f.order = slices.Insert(f.order, at, axis)
		}
	}
	return f
}

// behindFirst is along for a layer that leaves its first axis alone.
func (t tensor) behindFirst(axes ...int) frame {
	f := t.along(axes...)
	if slices.Contains(axes, f.order[0]) {
		f.order = slices.Insert(f.order, 0, noAxis)
	}
	return f
}

// ordered returns the frame that has exactly the given axes.
func (t tensor) ordered(order ...int) frame { return frame{order, t.rank(), t.batch()} }

// natural returns the frame that has all of t's axes.
func (t tensor) natural() frame { return t.ordered(ir.AllAxes(t.rank())...) }

// long returns those of some axes that are longer than 1 in one example.
func (t tensor) long(axes ...int) []int {
	return slices.DeleteFunc(slices.Clone(axes), func(axis int) bool { return axis == noAxis || t.size(axis).IsUnit() })
}

// ending returns the frame that ends with the given axes, and has no others of length 1.
func (t tensor) ending(last ...int) frame {
	t.checkAlong(last...)
	others := slices.DeleteFunc(t.long(t.frame().order...), func(axis int) bool { return slices.Contains(last, axis) })
	return t.ordered(append(others, last...)...)
}

// in returns t as a term in a frame.
func (t tensor) in(f frame) *term.Term {
	groups := make([][]int, len(f.order))
	for k, axis := range f.order {
		if axis != noAxis {
			groups[k] = t.axes[axis]
		}
	}
	return t.arranged(groups)
}

// at returns the term's axis for one of the tensor's.
func (f frame) at(axis int) int { return slices.Index(f.order, axis) }

func (f frame) all(axes []int) []int {
	found := make([]int, len(axes))
	for i, axis := range axes {
		found[i] = f.at(axis)
	}
	return found
}

// tensor makes a tensor of a term in the frame.
func (f frame) tensor(x *term.Term, k kind) tensor {
	t := tensor{base: x, atoms: x.Shape, axes: make([][]int, f.rank), kind: k}
	for atom, axis := range f.order {
		if axis != noAxis {
			t.axes[axis] = []int{atom}
		}
	}
	return t.batched(f.batch)
}

// align broadcasts tensors against each other, in the frame of the largest that is computed, which has the given axes.
func align(operands []tensor, along ...int) (frame, []*term.Term) {
	rank := slices.MaxFunc(operands, func(a, b tensor) int { return a.rank() - b.rank() }).rank()
	operands = slices.Clone(operands)
	batch, needed := unbatched, along
	for i := range operands {
		operands[i] = operands[i].raised(rank)
		operands[i].checkAlong(along...)
		batch = batch.join(operands[i].batch())
		needed = append(operands[i].long(ir.AllAxes(rank)...), needed...)
	}
	weight := func(t tensor) int {
		switch {
		case t.base.IsConstant():
			return t.atoms.Len() - ir.MaxElements
		case slices.IsSorted(t.long(t.frame().order...)):
			return t.atoms.Len() + 1 // of equals, the one in the model's own order
		}
		return t.atoms.Len()
	}
	f := slices.MaxFunc(operands, func(a, b tensor) int { return cmp.Compare(weight(a), weight(b)) }).frame(needed...)
	f.batch = batch
	terms := make([]*term.Term, len(operands))
	for i, t := range operands {
		if t.batch() != batch && t.size(batch.axis) != term.Fixed(1) {
			panic(term.Refusef("axis %d of %s meets the batch", batch.axis, t))
		}
		terms[i] = t.in(f)
	}
	return f, terms
}
