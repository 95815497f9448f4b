package onnx

import (
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

// This file reshapes a tensor by dealing its atoms out anew.

func (t tensor) reshape(sizes []term.Size) tensor {
	term.CheckShape(dimsOf(sizes))
	if t.atoms.Len() == 0 && dimsOf(sizes).Len() == 0 {
		return filled(t.base.Builder().Scalar(0), sizes, t.kind)
	}
	if result, ok := t.regroup(sizes); ok {
		return result
	}
	if result, ok := t.flattened().regroup(sizes); ok {
		return result
	}
	panic(term.Refusef("the shape %s cannot become %s", t, describeShape(t.base.Builder(), sizes)))
}

// regroup deals the atoms out to axes of the given sizes, splitting those that it must.
func (t tensor) regroup(sizes []term.Size) (tensor, bool) {
	// The last axis holds the atoms that are still to be dealt.
	last := len(sizes)
	t.axes = append(make([][]int, last), slices.Concat(t.axes...))
	one := term.Fixed(1)
	for axis, wanted := range sizes {
		if rest := t.axes[last]; wanted == one && len(rest) > 0 && t.sizeOf(rest[:1]) == one {
			t.axes[axis], t.axes[last] = rest[:1], rest[1:]
		}
		for wanted != one {
			if len(t.axes[last]) == 0 {
				return t, false
			}
			atom := t.axes[last][0]
			size := t.sizeOf(t.axes[last][:1])
			if inner, ok := t.base.Builder().Quotient(size, wanted); ok && atom != batchAtom && inner != one {
				t = t.splitAtom(atom, wanted.Dim, inner.Dim)
				size = wanted
			}
			var ok bool
			if wanted, ok = t.base.Builder().Quotient(wanted, size); !ok {
				return t, false
			}
			t.axes[last] = t.axes[last][1:]
			if size != one {
				t.axes[axis] = append(slices.Clip(t.axes[axis]), atom)
			}
		}
	}
	if t.size(last) != one {
		return t, false
	}
	t.axes = t.axes[:last]
	return t.rejoined(), true
}

func (t tensor) splitAtom(atom int, outer, inner ir.Dim) tensor {
	t.atoms = slices.Replace(slices.Clone(t.atoms), atom, atom+1, outer, inner)
	return t.renumbered(func(a int) []int {
		switch {
		case a == atom:
			return []int{a, a + 1}
		case a > atom:
			return []int{a + 1}
		}
		return []int{a}
	})
}

// rejoined undoes the splits whose halves are together again in one axis.
func (t tensor) rejoined() tensor {
	for _, atoms := range t.axes {
		for i := 1; i < len(atoms); i++ {
			atom := atoms[i]
			if atom < 1 || atoms[i-1] != atom-1 || t.startsBaseAxis(atom) {
				continue
			}
			t.atoms = slices.Replace(slices.Clone(t.atoms), atom-1, atom+1, t.sizeOf(atoms[i-1:i+1]).Dim)
			return t.renumbered(func(a int) []int {
				switch {
				case a == atom:
					return nil
				case a > atom:
					return []int{a - 1}
				}
				return []int{a}
			}).rejoined()
		}
	}
	return t
}

func (t tensor) startsBaseAxis(atom int) bool {
	for axis := range t.base.Shape {
		if t.base.Shape[:axis].Len() == t.atoms[:atom].Len() {
			return true
		}
	}
	return false
}

func (t tensor) renumbered(replace func(atom int) []int) tensor {
	axes := make([][]int, t.rank())
	for axis, atoms := range t.axes {
		for _, atom := range atoms {
			axes[axis] = append(axes[axis], replace(atom)...)
		}
	}
	t.axes = axes
	return t
}

// flattened puts the elements in order and merges all the atoms that it can, so that they split in any way.
func (t tensor) flattened() tensor {
	var groups [][]int
	var atoms []int
	for _, atom := range slices.Concat(t.axes...) {
		switch {
		case atom == batchAtom:
			atoms = append(atoms, batchAtom)
		case len(atoms) == 0 || atoms[len(atoms)-1] == batchAtom || t.atoms[atom].Varies():
			groups, atoms = append(groups, []int{atom}), append(atoms, len(groups))
		default:
			groups[len(groups)-1] = append(groups[len(groups)-1], atom)
		}
	}
	base := t.arranged(groups)
	return tensor{base, base.Shape, [][]int{atoms}, t.kind}
}
