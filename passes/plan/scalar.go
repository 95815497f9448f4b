package plan

import (
	"slices"

	"github.com/netc/netc/ir"
)

// Vectors have lanes of 32 bits and no division of integers. What needs those is scalar:
// its kernel exists only as portable Go, so fusion keeps it apart from the rest.

// IsScalar reports whether computing a node is scalar work.
func IsScalar(n *ir.Node) bool {
	if len(n.Args) == 0 || !n.Op.IsElementwise() {
		return isScalar(n.Op, n.Type, n.Type)
	}
	return isScalar(n.Op, n.Type, n.Args[len(n.Args)-1].Type)
}

// IsScalar reports whether the kernel holds scalar work.
func (k *Kernel) IsScalar() bool {
	return slices.ContainsFunc(k.Exprs, func(e Expr) bool {
		if len(e.Args) == 0 {
			return isScalar(e.Op, e.Type, e.Type)
		}
		return isScalar(e.Op, e.Type, k.Exprs[e.Args[len(e.Args)-1]].Type)
	})
}

func isScalar(op ir.Op, result, argument ir.Type) bool {
	const laneBits = 32
	switch {
	case max(result.Bits(), argument.Bits()) > laneBits:
		return true
	case op == ir.Cast && (result == ir.Float || argument == ir.Float):
		return result == ir.Uint32 || argument == ir.Uint32 // vectors convert only signed integers
	}
	return result.IsInteger() && op == ir.Div
}
