package onnx

import (
	"slices"
	"strings"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

// tensor is an ONNX value, as a view of a term. Reshaping and transposing change only the view, so they cost nothing
// until an operator needs the elements in some order, and the batch, which terms do not have, may be part of any axis.
type tensor struct {
	base  *term.Term
	atoms ir.Shape // the shape of base, with some axes split
	axes  [][]int  // the atoms that make up each axis, outermost first; an atom of length 1 may be in none
	kind  kind
}

// batchAtom stands among the atoms of an axis for the batch.
const batchAtom = -1

// plain returns the tensor that has the axes of a term.
func plain(x *term.Term, k kind) tensor {
	t := tensor{base: x, atoms: x.Shape, axes: make([][]int, len(x.Shape)), kind: k}
	for axis := range t.axes {
		t.axes[axis] = []int{axis}
	}
	return t
}

func (t tensor) rank() int { return len(t.axes) }

// with returns the same view of another term of the same shape.
func (t tensor) with(base *term.Term) tensor {
	t.base = base
	return t
}

// as returns the same elements as another type.
func (t tensor) as(k kind) tensor {
	t.kind = k
	return t
}

// sizeOf returns the product of some atoms.
func (t tensor) sizeOf(atoms []int) term.Size {
	size := term.Fixed(1)
	for _, atom := range atoms {
		if atom == batchAtom {
			size.Batched = true
		} else {
			size = t.product(size, term.Size{Dim: t.atoms[atom]})
		}
	}
	return size
}

func (t tensor) product(sizes ...term.Size) term.Size {
	total := term.Fixed(1)
	for _, size := range sizes {
		var ok bool
		if total, ok = t.base.Builder().Product(total, size); !ok {
			panic(term.Refusal("a size would be too large, or need more run-time lengths than a net may have"))
		}
	}
	return total
}

func (t tensor) size(axis int) term.Size { return t.sizeOf(t.axes[axis]) }

func (t tensor) shape() []term.Size {
	shape := make([]term.Size, t.rank())
	for axis := range shape {
		shape[axis] = t.size(axis)
	}
	return shape
}

// dims returns the shape for a batch of one.
func (t tensor) dims() ir.Shape { return dimsOf(t.shape()) }

func dimsOf(sizes []term.Size) ir.Shape {
	dims := make(ir.Shape, len(sizes))
	for axis, size := range sizes {
		dims[axis] = size.Dim
	}
	return dims
}

func fixedSizes(sizes ...int) []term.Size {
	fixed := make([]term.Size, len(sizes))
	for i, size := range sizes {
		fixed[i] = term.Fixed(size)
	}
	return fixed
}

// length returns the size of an axis that must be known.
func (t tensor) length(axis int) int {
	if !t.size(axis).IsFixed() {
		panic(term.Refusef("axis %d of %s must have a fixed size", axis, t))
	}
	return t.size(axis).Size
}

// axis resolves an axis that may count from the end.
func (t tensor) axis(axis int) int { return resolveAxis(axis, t.rank()) }

func resolveAxis(axis, rank int) int {
	if axis < -rank || axis >= rank {
		panic(term.Refusef("a tensor of %d axes has no axis %d", rank, axis))
	}
	return (axis + rank) % rank
}

func resolveAxes(axes []int, rank int) []int {
	resolved := make([]int, len(axes))
	for i, axis := range axes {
		resolved[i] = resolveAxis(axis, rank)
		if slices.Contains(resolved[:i], resolved[i]) {
			panic(term.Refusef("axis %d is given twice", axis))
		}
	}
	return resolved
}

func (t tensor) String() string { return describeShape(t.base.Builder(), t.shape()) }

func describeShape(b *term.Builder, shape []term.Size) string {
	sizes := make([]string, len(shape))
	for axis, size := range shape {
		sizes[axis] = b.Describe(size)
	}
	return "[" + strings.Join(sizes, ", ") + "]"
}

// transpose returns t with the axis order[k] in position k. Axes that are left out must have length 1.
func (t tensor) transpose(order ...int) tensor {
	axes := make([][]int, len(order))
	for k, axis := range order {
		axes[k] = t.axes[axis]
	}
	t.axes = axes
	return t
}

// squeeze drops axes of length 1.
func (t tensor) squeeze(axes ...int) tensor {
	for _, axis := range axes {
		if t.size(axis) != term.Fixed(1) {
			panic(term.Refusef("axis %d of %s does not have length 1", axis, t))
		}
	}
	return t.transpose(ir.AxesExcept(t.rank(), axes...)...)
}

// unsqueeze adds axes of length 1 at positions of the result.
func (t tensor) unsqueeze(axes ...int) tensor {
	checkRank(t.rank() + len(axes))
	t.axes = slices.Clone(t.axes)
	for _, axis := range slices.Sorted(slices.Values(axes)) {
		t.axes = slices.Insert(t.axes, axis, nil)
	}
	return t
}

func checkRank(rank int) {
	if rank > ir.MaxRank {
		panic(term.Refusef("a tensor may have at most %d axes", ir.MaxRank))
	}
}

// raised returns t with leading axes of length 1, up to a rank.
func (t tensor) raised(rank int) tensor {
	return t.unsqueeze(ir.AllAxes(max(rank-t.rank(), 0))...)
}

// merge makes one axis of those from start up to end.
func (t tensor) merge(start, end int) tensor {
	t.axes = slices.Concat(t.axes[:start], [][]int{slices.Concat(t.axes[start:end]...)}, t.axes[end:])
	return t
}

// split makes several axes of one.
func (t tensor) split(axis int, sizes ...term.Size) tensor {
	return t.reshape(slices.Replace(t.shape(), axis, axis+1, sizes...))
}

// arranged returns the term that has an axis for each group of atoms. The groups may leave out atoms of length 1.
func (t tensor) arranged(groups [][]int) *term.Term {
	shape := make(ir.Shape, len(groups))
	for k, atoms := range groups {
		shape[k] = t.sizeOf(atoms).Dim
	}
	order := slices.DeleteFunc(slices.Concat(groups...), func(atom int) bool { return atom == batchAtom })
	if slices.IsSorted(slices.DeleteFunc(slices.Clone(order), func(atom int) bool { return t.atoms[atom].IsUnit() })) {
		return t.base.Reshape(shape)
	}
	return t.base.Reshape(t.atoms).Transpose(append(ir.AxesExcept(len(t.atoms), order...), order...)...).Reshape(shape)
}

// whole returns the term that has all of t's axes, for a batch of one.
func (t tensor) whole() *term.Term { return t.arranged(t.axes) }
