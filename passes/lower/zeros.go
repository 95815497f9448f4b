package lower

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/fuse"
	"github.com/netc/netc/passes/plan"
)

// skipZeros makes the product of one row of ReLU outputs with a matrix visit only the rows of the
// matrix whose input is not zero: about half. Such a product is bound by reading the matrix.
// It returns the step that lists those rows, if it applies.
func (b *kernelBuilder) skipZeros() []plan.Node {
	minColumns := b.machine.PanelWidth() // below this, listing a row costs as much as reading it
	if !b.multipliesRectifiedRow() {
		return nil
	}
	n, axes := b.group.Reductions[0], b.domain.NonUnitAxes()
	depth, columns := axes[0], axes[1]
	if b.kernel.Axes[columns].IsReduced() {
		depth, columns = columns, depth
	}
	input := &b.kernel.Exprs[b.value(n.Args[0], n.Maps[0])]
	matrix := &b.kernel.Exprs[b.value(n.Args[1], n.Maps[1])]
	row := b.operands[input.Operand]
	isRow := row.Strides[depth] == 1 && row.Strides[columns] == 0 && b.kernel.Axes[depth].IsReduced()
	isShared := slices.ContainsFunc(b.kernel.Exprs, func(e plan.Expr) bool { return e.Scale != 0 })
	if !isRow || isShared || matrix.Op != ir.Read || b.domain[columns].Size < minColumns {
		return nil
	}

	length := b.domain[depth].Size
	list := b.newBuffer(plan.Scratch, ir.Int, plan.Layout{Strides: slices.Clone(row.Strides)}, length*ir.Int.Size())
	b.operands = append(b.operands, list)
	for _, factor := range []*plan.Expr{input, matrix} {
		strides := slices.Clone(b.operands[factor.Operand].Strides)
		factor.Via, factor.Scale = len(b.operands)-1, strides[depth]
		strides[depth] = 0
		b.operands[factor.Operand].Strides = strides
	}
	b.kernel.Axes[depth].Symbol = ir.NonzeroCount
	operands := []plan.Address{row.address(), list.address()}
	return []plan.Node{&plan.Step{Label: "list the inputs that are not zero", Scan: length, Operands: operands}}
}

// multipliesRectifiedRow reports whether the kernel is one plain product, in a CPU's prediction, of a ReLU's outputs and packed weights.
func (b *kernelBuilder) multipliesRectifiedRow() bool {
	if b.machine.IsGPU || b.Training || b.in != nil {
		return false
	}
	if b.group.Accumulates || len(b.group.Reductions) != 1 {
		return false
	}
	n := b.group.Reductions[0]
	isOneRow := len(b.domain.NonUnitAxes()) == 2 && !b.domain.HasBatch() && !b.domain.Varies()
	isPlainProduct := n.Op == ir.Contract && !n.IsPaired
	return isOneRow && isPlainProduct && isRectified(n.Args[0]) && b.Stage[n.Args[1]] == fuse.PrepareStage
}

func isRectified(n *ir.Node) bool { return n.Type == ir.Float && n.Op == ir.Max && n.Args[1].Is(0) }
