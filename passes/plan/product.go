package plan

import (
	"slices"

	"github.com/netc/netc/ir"
)

// Factor is one side of a multiplication: a Read, or a tree that decodes a narrow one.
type Factor struct {
	Exprs    []int // the root first
	Operands []int // that its leaves walk
	moves    []bool
}

// Moves reports whether the factor changes along an axis.
func (f Factor) Moves(axis int) bool { return f.moves[axis] }

// IsDecoded reports whether there is more to the factor than a load.
func (f Factor) IsDecoded() bool { return len(f.Exprs) > 1 }

// Factor returns the tree beneath an expression.
func (k *Kernel) Factor(root int) Factor {
	f := Factor{Exprs: []int{root}, moves: make([]bool, len(k.Axes))}
	walks := func(operand int) {
		for axis, stride := range k.Operands[operand].Strides {
			f.moves[axis] = f.moves[axis] || stride != 0
		}
	}
	for i := 0; i < len(f.Exprs); i++ {
		e := k.Exprs[f.Exprs[i]]
		if e.Op == ir.Read || e.Op == ir.Index {
			f.Operands = append(f.Operands, e.Operand)
			walks(e.Operand)
		}
		if e.Scale != 0 {
			walks(e.Via)
		}
		for _, arg := range e.Args {
			if !slices.Contains(f.Exprs, arg) {
				f.Exprs = append(f.Exprs, arg)
			}
		}
	}
	return f
}

// Factors returns the two factors if the kernel sums products that reuse them, as a matrix product does, and else nil.
func (k *Kernel) Factors() []Factor {
	i := slices.IndexFunc(k.Exprs, Expr.isReduction)
	if i < 0 || k.Exprs[i].Op != ir.Sum || slices.ContainsFunc(k.Exprs[i+1:], Expr.isReduction) {
		return nil
	}
	term := k.Exprs[k.Exprs[i].Args[0]]
	if term.Op != ir.Mul {
		return nil
	}
	a, b := k.Factor(term.Args[0]), k.Factor(term.Args[1])
	if !k.isStored(a) || !k.isStored(b) {
		return nil
	}
	for i, axis := range k.Axes {
		if !axis.IsReduced() && (!a.Moves(i) || !b.Moves(i)) {
			return []Factor{a, b}
		}
	}
	return nil
}

// isStored reports whether a factor is in memory, as it is or in few bits.
func (k *Kernel) isStored(f Factor) bool {
	return slices.ContainsFunc(f.Exprs, func(i int) bool {
		e := k.Exprs[i]
		return e.Op == ir.Read && (!f.IsDecoded() || e.Type.IsNarrow() || e.Type.IsWord())
	})
}

// IsProduct reports whether the kernel has Factors.
func (k *Kernel) IsProduct() bool { return k.Factors() != nil }

// IsSingleRow reports whether the kernel is a product that uses each of its weights once, and so goes at the pace at which they arrive.
func (k *Kernel) IsSingleRow() bool {
	hasRows := len(k.Axes) > 1 && !k.Axes[1].IsReduced()
	return k.Vector == 0 && !hasRows && k.IsProduct()
}

// Words returns the words that an expression multiplies, beneath any Scale.
func (k *Kernel) Words(e Expr) (unsigned, signed int, ok bool) {
	if e.Op != ir.Mul {
		return 0, 0, false
	}
	a, b := e.Args[0], e.Args[1]
	if k.Exprs[a].Op == ir.Scale {
		return k.Exprs[b].Args[0], k.Exprs[a].Args[0], true
	}
	return a, b, k.Exprs[a].Type.IsWord()
}

// MultipliesWords reports whether the kernel gains from instructions for dot products of bytes.
func (k *Kernel) MultipliesWords() bool {
	return slices.ContainsFunc(k.Exprs, func(e Expr) bool {
		_, _, ok := k.Words(e)
		return ok
	})
}

// HasPairs reports whether the kernel differs on a target that takes terms in pairs.
func (k *Kernel) HasPairs() bool {
	return k.IsPaired || slices.ContainsFunc(k.Exprs, func(e Expr) bool { return e.Op == ir.Excess })
}

// Window is a pair of axes along which an operand of a product is read again and again,
// as a convolution reads its input along the positions and along the taps.
type Window struct{ Operand, Reduced, Parallel int }

// Taps returns the shorter of the two axes.
func (w Window) Taps(k *Kernel) int {
	if k.Axes[w.Reduced].Size <= k.Axes[w.Parallel].Size {
		return w.Reduced
	}
	return w.Parallel
}

// Windows returns the windows of a product, innermost first. They all belong to one operand.
func (k *Kernel) Windows() (windows []Window) {
	for _, operand := range k.InnerReads() {
		strides := k.Operands[operand].Strides
		for r := len(k.Axes) - 1; r >= 0 && k.Axes[r].IsReduced(); r-- {
			for p, axis := range k.Axes {
				if axis.Kind == Parallel && overlap(strides[r], k.Axes[r].Size, strides[p], axis.Size) {
					windows = append(windows, Window{operand, r, p})
				}
			}
		}
		if windows != nil {
			break
		}
	}
	return windows
}

// overlap reports whether walking one axis comes to where a single step along the other does.
func overlap(stride, length, otherStride, otherLength int) bool {
	if stride > otherStride {
		stride, length, otherStride = otherStride, otherLength, stride
	}
	return stride > 0 && otherStride%stride == 0 && otherStride/stride < length
}
