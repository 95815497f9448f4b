package importer

import (
	"cmp"
	"slices"

	"github.com/netc/netc/internal/onnx/term"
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

// placement is where the batch is in a tensor: axis has the size outer × batch × inner.
type placement struct {
	axis         int // or noAxis
	outer, inner ir.Dim
}

var unbatched = placement{axis: noAxis}

// leading is the placement of a batch that is a whole axis.
func leading(axis int) placement { return placement{axis, ir.Dim{Size: 1}, ir.Dim{Size: 1}} }

func (t tensor) batch() placement {
	for axis, atoms := range t.axes {
		if i := slices.Index(atoms, batchAtom); i >= 0 {
			return placement{axis, t.sizeOf(atoms[:i]).Dim, t.sizeOf(atoms[i+1:]).Dim}
		}
	}
	return unbatched
}

// at returns the placement on another axis, if there is a batch.
func (p placement) at(axis int) placement {
	if p != unbatched {
		p.axis = axis
	}
	return p
}

// join returns the placement of the batch in a result of two operands.
func (p placement) join(q placement) placement {
	if p != q && p != unbatched && q != unbatched {
		panic(term.Refusal("it combines each example of the batch with the others"))
	}
	if p == unbatched {
		return q
	}
	return p
}

// batched returns t, which has no batch, with one.
func (t tensor) batched(p placement) tensor {
	if p == unbatched {
		return t
	}
	if t.size(p.axis).Dim != product(term.Size{Dim: p.outer}, term.Size{Dim: p.inner}).Dim {
		panic(term.Refusal("it changes the axis that holds the batch"))
	}
	switch t.axes = slices.Clone(t.axes); {
	case p.outer.IsUnit():
		t.axes[p.axis] = append([]int{batchAtom}, t.axes[p.axis]...)
	case p.inner.IsUnit():
		t.axes[p.axis] = append(slices.Clip(t.axes[p.axis]), batchAtom)
	default:
		return t.split(p.axis, term.Size{Dim: p.outer}, term.Size{Dim: p.inner}).batched(leading(p.axis+1)).merge(p.axis, p.axis+2)
	}
	return t
}

// checkAlong refuses to work along the batch.
func (t tensor) checkAlong(axes ...int) {
	if axis := t.batch().axis; slices.Contains(axes, axis) {
		panic(term.Refusef("it works along axis %d of %s, across the examples of the batch", axis, t))
	}
}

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

// ordered returns the frame that has exactly the given axes.
func (t tensor) ordered(order ...int) frame { return frame{order, t.rank(), t.batch()} }

// natural returns the frame that has all of t's axes.
func (t tensor) natural() frame { return t.ordered(ir.AxesExcept(t.rank())...) }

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
		batch, needed = batch.join(operands[i].batch()), append(operands[i].long(ir.AxesExcept(rank)...), needed...)
	}
	weight := func(t tensor) int {
		switch {
		case t.base.IsConstant():
			return t.atoms.Len() - term.MaxElements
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

// apply performs an elementwise operation, whose result has t's type.
func (t tensor) apply(op string, others ...tensor) tensor {
	if !slices.ContainsFunc(others, func(other tensor) bool { return other.rank() > 0 }) {
		scalars := make([]*term.Term, len(others))
		for i, other := range others {
			scalars[i] = other.whole()
		}
		return t.with(t.base.Apply(op, scalars...))
	}
	f, terms := align(append([]tensor{t}, others...))
	return f.tensor(terms[0].Apply(op, terms[1:]...), t.kind)
}

// by is apply for others that are numbers.
func (t tensor) by(op string, numbers ...float64) tensor { return t.with(t.base.With(op, numbers...)) }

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
	shape, batch := t.shape(), t.batch()
	var grown []int
	for i, size := range sizes {
		switch axis := t.rank() - len(sizes) + i; {
		case size == term.Fixed(1) || size == shape[axis]:
		case shape[axis] != term.Fixed(1):
			panic(term.Refusef("the shape %s does not stretch to %s", t, describeShape(t.base.Builder(), sizes)))
		default:
			if shape[axis] = size; size.Batched {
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

// reduce combines the elements along some axes, which stay with length 1.
func (t tensor) reduce(layer string, axes ...int) tensor {
	t.checkAlong(axes...)
	f := t.frame()
	return f.tensor(t.in(f).Reduce(layer, f.all(t.long(axes...))), t.kind)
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

// last takes the last element of an axis, and keeps the axis.
func (t tensor) last(axis int) tensor {
	return t.slice(axis, term.Cut{Start: t.size(axis).Plus(-1), Count: ir.Dim{Size: 1}, Step: 1})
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
	if parts = nonEmpty(parts); len(parts) == 1 {
		return parts[0]
	}
	for _, part := range parts {
		if part.rank() != parts[0].rank() || part.batch().axis != parts[0].batch().axis {
			panic(term.Refusef("the shapes %s and %s cannot be joined", parts[0], part))
		}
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
