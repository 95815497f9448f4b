package plan

import (
	"slices"

	"github.com/netc/netc/ir"
)

// Sparsity says of which factors of a RowProduct a target may skip the zeros. The other terms keep their order,
// so the sums are the same to the last bit, and each call can choose by what it is given.
type Sparsity uint8

// Dense has none of the flags.
const Dense Sparsity = 0

// The flags of a Sparsity.
const (
	SparseInput Sparsity = 1 << iota
	SparsePanel          // as the gradient of a ReLU is; the product is then taken Turned
	FinitePanel          // it is weights; any other factor must be checked, since zero times infinity is NaN
)

// Has reports whether a flag is set.
func (s Sparsity) Has(flag Sparsity) bool { return s&flag != 0 }

// Skipping zeros takes rows in groups.
const (
	LeastSparseRows = 16 // that pay for bringing a run of the panel to the first-level cache
	MostSparseRows  = 96 // whose sums can wait there
)

// RowProduct is a product of floats in which each element of an input scales a run of a panel along the lanes.
type RowProduct struct {
	Input, Panel int   // expressions
	Rows         []int // neighbouring axes, along which the rows of the input are evenly spaced
	Columns      int   // the axis along the lanes
	Depth        int   // the last axis that is summed
	IsTransposed bool  // the input is contiguous along its rows and not its depth, as it is for the gradient of weights
	IsTurned     bool  // the results lie along its rows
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
	p = RowProduct{Input: input.Exprs[0], Panel: panel.Exprs[0], Rows: []int{row}, Columns: k.Vector, Depth: len(k.Axes) - 1}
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

// Turned returns a product whose input IsTransposed with its rows and columns exchanged, and so its factors too.
func (p RowProduct) Turned() RowProduct {
	return RowProduct{Input: p.Panel, Panel: p.Input, Rows: []int{p.Columns}, Columns: p.Rows[0], Depth: p.Depth, IsTransposed: true, IsTurned: true}
}

func (k *Kernel) rowsAlong(axes []int) int {
	rows := 1
	for _, axis := range axes {
		rows *= k.Axes[axis].Span()
	}
	return rows
}
