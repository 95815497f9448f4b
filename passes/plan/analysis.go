package plan

import (
	"slices"

	"github.com/netc/netc/ir"
)

// IsReduced reports whether the points along the axis are combined.
func (a Axis) IsReduced() bool { return a.Kind == Reduced }

// IsOuter reports whether the runtime tells each call where it is along the axis.
func (a Axis) IsOuter() bool { return a.Block > 0 || a.Symbol != ir.Static }

// Span returns how much of the axis one call is planned to cover.
func (a Axis) Span() int {
	if a.Block > 0 {
		return min(a.Block, a.Size)
	}
	return a.Size
}

// Bytes returns the size of some of the operand's elements.
func (o Operand) Bytes(elements int) int { return elements * o.Type.Size() }

// Inner reports for each expression whether a reduction evaluates it at every point.
func (k *Kernel) Inner() []bool {
	inner := make([]bool, len(k.Exprs))
	for i := len(k.Exprs) - 1; i >= 0; i-- {
		for _, arg := range k.Exprs[i].Args {
			inner[arg] = inner[arg] || inner[i] || k.Exprs[i].Op.IsReduction()
		}
	}
	return inner
}

// InnerReads returns the operand of each load that a reduction makes at every point.
func (k *Kernel) InnerReads() (operands []int) {
	for i, inner := range k.Inner() {
		if inner && k.Exprs[i].Op == ir.Read {
			operands = append(operands, k.Exprs[i].Operand)
		}
	}
	return operands
}

// Reduces reports whether the kernel holds a reduction.
func (k *Kernel) Reduces() bool { return slices.ContainsFunc(k.Exprs, Expr.isReduction) }

func (e Expr) isReduction() bool { return e.Op.IsReduction() }

// Work estimates the kernel's time, to be multiplied by the length of each axis that is known only at run time.
func (k *Kernel) Work() Cycles {
	work := k.Cost + k.Exchange
	for _, axis := range k.Axes {
		if axis.Symbol == ir.Static && axis.Within == 0 {
			work = work.Times(axis.Size)
		}
	}
	return work
}

// StoresTo reports whether the kernel writes through an operand.
func (k *Kernel) StoresTo(operand int) bool {
	return slices.ContainsFunc(k.Stores, func(s Store) bool { return s.Operand == operand })
}

// FLOPs counts a step's arithmetic for one example of a batch, at its greatest lengths.
// A function such as exp counts as one operation.
func (s *Step) FLOPs(batch int) (total float64) {
	k, points, results := s.Kernel, 1/float64(batch), 1/float64(batch)
	for _, axis := range k.Axes {
		if axis.Symbol == ir.BatchSize {
			axis.Size = batch
		}
		points *= float64(axis.Size)
		if !axis.IsReduced() {
			results *= float64(axis.Size)
		}
	}
	var decoding []int // is no part of the model's arithmetic
	for _, f := range k.Factors() {
		decoding = append(decoding, f.Exprs...)
	}
	multipliesWords := k.MultipliesWords()
	for i, inner := range k.Inner() {
		switch op := k.Exprs[i].Op; {
		case slices.Contains(decoding, i):
		case multipliesWords && (op.IsReduction() || inner && op == ir.Mul):
			total += points * ir.WordBytes
		case op.IsReduction(), inner && op.IsElementwise():
			total += points
		case op.IsElementwise():
			total += results
		}
	}
	if s.In.IsRecurrence() {
		total *= float64(s.In.Axes[0].Size)
	}
	return total
}

// Pairing returns the axis of length 2 that fills the gaps if the stores take every other element along an axis, or -1.
// Only a kernel without reductions can interleave the two.
func (k *Kernel) Pairing(along int) int {
	if along < 0 || k.Reduces() {
		return -1
	}
	for i, axis := range k.Axes {
		if axis.Size == 2 && axis.Symbol == ir.Static && axis.Within == 0 && !slices.ContainsFunc(k.Stores, func(s Store) bool {
			return k.Operands[s.Operand].Strides[along] != 2 || k.Operands[s.Operand].Strides[i] != 1 || s.Scale != 0
		}) {
			return i
		}
	}
	return -1
}
