package dequantise

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// isShort reports whether some signed bytes surely fit an ir.Int7x4: weights that are known to, or values that are clamped.
func isShort(x *ir.Node) bool {
	fits := func(bound *ir.Node) bool {
		return bound.Op == ir.Const && math.Abs(bound.Value) <= safetensors.ShortLimit
	}
	switch x.Op {
	case ir.Read:
		return x.Var.IsShort
	case ir.Min:
		return fits(x.Args[1]) && x.Args[0].Op == ir.Max && fits(x.Args[0].Args[1])
	case ir.View, ir.Place:
		isLong := func(part *ir.Node) bool { return !isShort(part) }
		return math.Abs(x.Value) <= safetensors.ShortLimit && !slices.ContainsFunc(x.Args, isLong)
	}
	return false
}
