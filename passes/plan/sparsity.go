package plan

import (
	"slices"

	"github.com/netc/netc/ir"
)

// Sparsity says whether a target may skip the terms of a RowProduct whose input is zero. The others keep their order,
// so the sums are the same to the last bit, and each call can choose by what it is given.
type Sparsity uint8

// The sparsities.
const (
	Dense          Sparsity = iota
	Sparse                  // the panel is weights, which are finite
	SparseIfFinite          // it is not, and zero times infinity must stay NaN
)

// Skipping zeros takes rows in groups: enough to pay for bringing a run of the panel
// to the first-level cache, and so few that their sums can wait there.
const LeastSparseRows, MostSparseRows = 16, 96

// RowProduct is a product of floats in which each element of an input scales a run of a panel along the lanes.
type RowProduct struct {
	Input, Panel int   // expressions
	Rows         []int // the last axes before the lanes, along which the rows of the input are evenly spaced
	Depth        int   // the last axis that is summed
	IsTransposed bool  // the input is contiguous along its rows and not its depth, as it is for the gradient of weights
}

// AsRowProduct reports whether a kernel is one.
func (k *Kernel) AsRowProduct() (p RowProduct, ok bool) {
	factors, row := k.Factors(), k.Vector-1
	if factors == nil || row < 0 || k.Vector != slices.IndexFunc(k.Axes, Axis.IsReduced)-1 {
		return p, false
	}
	input, panel := factors[0], factors[1]
	if input.Moves(k.Vector) {
		input, panel = panel, input
	}
	p = RowProduct{Input: input.Exprs[0], Panel: panel.Exprs[0], Rows: []int{row}, Depth: len(k.Axes) - 1}
	isPlain := func(e Expr) bool { return e.Op == ir.Read && e.Type == ir.Float && e.Scale == 0 }
	if !isPlain(k.Exprs[p.Input]) || !isPlain(k.Exprs[p.Panel]) || input.Moves(k.Vector) || panel.Moves(row) {
		return p, false
	}
	strides := k.Operands[input.Operands[0]].Strides
	isContiguous := func(axis int) bool { return strides[axis] == 1 && k.Axes[axis].Symbol == ir.Static }
	p.IsTransposed = !isContiguous(p.Depth)
	for ; row > 0 && !p.IsTransposed && !k.Axes[row].IsOuter() && k.rowsAlong(p.Rows) <= MostSparseRows; row-- {
		if k.Axes[row-1].Symbol != ir.Static || panel.Moves(row-1) || strides[row-1] != strides[row]*k.Axes[row].Size {
			break
		}
		p.Rows = slices.Insert(p.Rows, 0, row-1)
	}
	return p, k.Operands[panel.Operands[0]].Strides[k.Vector] == 1 && (!p.IsTransposed || isContiguous(row)) &&
		k.rowsAlong(p.Rows) >= LeastSparseRows
}

func (k *Kernel) rowsAlong(axes []int) int {
	rows := 1
	for _, axis := range axes {
		rows *= k.Axes[axis].Span()
	}
	return rows
}
