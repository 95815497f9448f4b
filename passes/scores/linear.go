package scores

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// linear is a sum of whole multiples of a point's indices and of the run-time lengths.
type linear struct {
	ir.Affine
	lengths [ir.MaxLengths]int
	terms   int // how many nodes have gone into it
}

const (
	mostTerms     = 256     // far more than a mask has; it bounds the walk through shared nodes
	greatestExact = 1 << 24 // of the whole numbers that are floats
)

func newLinear(rank int) *linear { return &linear{Affine: ir.Affine{Steps: make([]int, rank)}} }

// add adds a multiple of n[at(i)], and reports whether that is linear.
func (l *linear) add(n *ir.Node, at ir.Map, times int) bool {
	l.terms++
	if l.terms > mostTerms || n.Type != ir.Float && n.Type != ir.Int && n.Type != ir.Int64 {
		return false
	}
	switch n.Op {
	case ir.Const:
		l.Offset += times * int(n.Value)
		return isWhole(n)
	case ir.Index:
		index := n.Maps[0][0].After(at, len(l.Steps))
		l.Offset += times * index.Offset
		for axis, step := range index.Steps {
			l.Steps[axis] += times * step
		}
		return true
	case ir.Read:
		i := slices.Index(ir.LengthSettings[:], n.Var)
		if i >= 0 {
			l.lengths[i] += times
		}
		return i >= 0
	case ir.View:
		return l.add(n.Args[0], n.Maps[0].After(at, len(l.Steps)), times)
	case ir.Cast:
		return l.add(n.Args[0], at, times)
	case ir.Neg:
		return l.add(n.Args[0], at, -times)
	case ir.Add:
		return l.add(n.Args[0], at, times) && l.add(n.Args[1], at, times)
	case ir.Sub:
		return l.add(n.Args[0], at, times) && l.add(n.Args[1], at, -times)
	case ir.Mul:
		return isWhole(n.Args[1]) && l.add(n.Args[0], at, times*int(n.Args[1].Value))
	}
	return false
}

func isWhole(n *ir.Node) bool {
	return n.Op == ir.Const && n.Value == math.Trunc(n.Value) && math.Abs(n.Value) < greatestExact
}
