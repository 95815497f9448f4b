package onnx

import (
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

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
	p.checkAgainst(q)
	if p == unbatched {
		return q
	}
	return p
}

func (p placement) checkAgainst(q placement) {
	if p != q && p != unbatched && q != unbatched {
		panic(term.Refusal("it combines each example of the batch with the others"))
	}
}

// batched returns t, which has no batch, with one.
func (t tensor) batched(p placement) tensor {
	if p == unbatched {
		return t
	}
	if t.size(p.axis).Dim != t.product(term.Size{Dim: p.outer}, term.Size{Dim: p.inner}).Dim {
		panic(term.Refusal("it changes the axis that holds the batch"))
	}
	t.axes = slices.Clone(t.axes)
	switch {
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

// alone returns t as it is for a batch of one.
func (t tensor) alone() tensor {
	return t.renumbered(func(atom int) []int {
		return slices.DeleteFunc([]int{atom}, func(a int) bool { return a == batchAtom })
	})
}

// withinExample serves x[arange(batch), i], which indexes along the batch but takes from each example only its own.
// It returns the indices into an axis of x that leads with the batch, counted from the start of the example's own part.
func withinExample(x tensor, axis int, indices tensor) tensor {
	if batch := x.batch(); batch.outer.IsUnit() && indices.batch() != unbatched {
		if rest := indices.base.LessExample(batch.inner); rest != nil {
			return indices.with(rest)
		}
	}
	x.checkAlong(axis)
	return indices
}

// eachExample returns the positions in the batch.
func eachExample(b *term.Builder, k kind) tensor { return plain(b.Example(), k).batched(leading(0)) }
