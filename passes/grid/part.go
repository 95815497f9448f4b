package grid

import (
	"cmp"
	"math"
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// newPart returns a step in a form in which threads can share it, and without a schedule.
func (s *scheduler) newPart(step *plan.Step) *Part {
	p := partOf(step)
	p.FLOPs = step.FLOPs(s.plan.Batch)
	k := p.Kernel
	for i, axis := range k.Axes {
		k.Axes[i].Dim = s.limited(axis.Dim)
	}
	if k.Accumulates {
		s.invert(p)
		for i, store := range k.Stores {
			t := k.Exprs[store.Expr].Type
			k.Stores[i].Expr = p.apply(ir.Add, t, p.read(store.Access, t), store.Expr)
		}
		k.Accumulates = false
	}
	p.Prune()
	return p
}

// limited returns an axis at the greatest length that the plan takes.
func (s *scheduler) limited(d ir.Dim) ir.Dim { return plan.Limit(ir.Shape{d}, s.plan.Longest)[0] }

// partOf returns a copy of a step that may be changed.
func partOf(step *plan.Step) *Part {
	k := *step.Kernel
	k.Axes = slices.Clone(k.Axes)
	k.Exprs = slices.Clone(k.Exprs)
	k.Stores = slices.Clone(k.Stores)
	k.Operands = slices.Clone(k.Operands)
	for i := range k.Operands {
		k.Operands[i].Strides = slices.Clone(k.Operands[i].Strides)
	}
	return &Part{Step: plan.Step{Label: step.Label, Kernel: &k, Operands: slices.Clone(step.Operands)}, Split: -1}
}

// addAxis adds an axis along which nothing moves yet.
func (p *Part) addAxis(d ir.Dim, kind plan.AxisKind) int {
	k := p.Kernel
	k.Axes = append(k.Axes, plan.Axis{Dim: d, Kind: kind})
	for i := range k.Operands {
		k.Operands[i].Strides = append(k.Operands[i].Strides, 0)
	}
	return len(k.Axes) - 1
}

func (p *Part) addOperand(at plan.Address, t ir.Type, strides []int) plan.Access {
	p.Operands = append(p.Operands, at)
	p.Kernel.Operands = append(p.Kernel.Operands, plan.Operand{Layout: plan.Layout{Strides: strides}, Type: t})
	return plan.Access{Operand: len(p.Operands) - 1}
}

func (p *Part) addExpr(e plan.Expr) int {
	p.Kernel.Exprs = append(p.Kernel.Exprs, e)
	return len(p.Kernel.Exprs) - 1
}

func (p *Part) apply(op ir.Op, t ir.Type, args ...int) int {
	return p.addExpr(plan.Expr{Op: op, Type: t, Args: args})
}

func (p *Part) read(from plan.Access, t ir.Type) int {
	return p.addExpr(plan.Expr{Op: ir.Read, Type: t, Access: from})
}

func (p *Part) strides(a plan.Access) []int { return p.Kernel.Operands[a.Operand].Strides }

// Reductions returns the expressions that reduce.
func (p *Part) Reductions() (exprs []int) {
	for i, e := range p.Kernel.Exprs {
		if e.Op.IsReduction() {
			exprs = append(exprs, i)
		}
	}
	return exprs
}

// axes returns those of a kind that a block has more than one point of.
func (p *Part) axes(kind plan.AxisKind) (axes []int) {
	for i, axis := range p.Kernel.Axes {
		if axis.Kind == kind && !axis.IsUnit() && !slices.Contains(p.Block, i) {
			axes = append(axes, i)
		}
	}
	return axes
}

// inOrderOf sorts some axes as an access walks them, with the outermost first. Those that it stays still along come before all.
func (p *Part) inOrderOf(a plan.Access, axes []int) []int {
	distance := func(axis int) int { return cmp.Or(ints.Abs(p.strides(a)[axis]), math.MaxInt) }
	return slices.SortedStableFunc(slices.Values(axes), func(i, j int) int { return cmp.Compare(distance(j), distance(i)) })
}

// ShapeOf returns the lengths of some of a kernel's axes.
func ShapeOf(k *plan.Kernel, axes []int) (shape ir.Shape) {
	for _, axis := range axes {
		shape = append(shape, k.Axes[axis].Dim)
	}
	return shape
}

// points returns how many some axes are planned to have.
func (p *Part) points(axes []int) int { return ShapeOf(p.Kernel, axes).Len() }

// IsContiguous reports whether one instruction can make an access at so many neighbours along an axis, from any multiple of that on.
func (p *Part) IsContiguous(a plan.Access, axis, width int) bool {
	k, at := p.Kernel, p.Operands[a.Operand]
	operand := k.Operands[a.Operand]
	if operand.Type.Size() != ir.Float.Size() || operand.Strides[axis] != 1 || !p.divides(axis, width) {
		return false
	}
	if a.Scale != 0 && k.Operands[a.Via].Strides[axis] != 0 {
		return false
	}
	distances := append(slices.Delete(slices.Clone(operand.Strides), axis, axis+1), a.Offset, a.Scale)
	isOdd := func(elements int) bool { return elements%width != 0 }
	bytes := operand.Bytes(width)
	return !slices.ContainsFunc(distances, isOdd) && at.Offset%bytes == 0 && at.Steps[0]%bytes == 0 && at.PerPast%bytes == 0
}

// divides reports whether an axis is always a whole number of runs of a width.
func (p *Part) divides(axis, width int) bool {
	d := p.Kernel.Axes[axis].Dim
	return d.Symbol == ir.Static && d.Size%width == 0
}

// widest returns how many neighbours along the last of some axes one instruction can access.
func (p *Part) widest(a plan.Access, axes []int) int {
	width := Quad
	for width > 1 && (len(axes) == 0 || !p.IsContiguous(a, last(axes), width)) {
		width /= 2
	}
	return width
}

func last(axes []int) int { return axes[len(axes)-1] }

func ceilPowerOfTwo(n int) int { return ints.FloorPowerOfTwo(2*n - 1) }
