package simplify

import "github.com/netc/netc/ir"

// unwidened returns the arguments of a cast or a comparison as they were before a cast that changed no value, or nil.
// That keeps the masks of imported models, which are spelt in 64 bits, in vector code.
func (s Builder) unwidened(op ir.Op, args []*ir.Node) []*ir.Node {
	if op != ir.Cast && !op.IsComparison() {
		return nil
	}
	var first *ir.Node
	for _, arg := range args {
		if source := arg.BeneathViews(); isWidening(source) {
			first = source.Args[0]
		}
	}
	if first == nil || op != ir.Cast && first.Type == ir.Bool {
		return nil
	}
	narrow := make([]*ir.Node, len(args))
	for k, arg := range args {
		switch source := arg.Viewed(); {
		case arg.Op == ir.Const && first.Type.HoldsNumber(arg.Value):
			narrow[k] = s.Graph.Const(first.Type, arg.Shape, arg.Value)
		case isWidening(source.Node) && source.Args[0].Type == first.Type:
			narrow[k] = s.View(source.Args[0], arg.Shape, source.At)
		default:
			return nil
		}
	}
	return narrow
}

func isWidening(n *ir.Node) bool {
	if n.Op != ir.Cast || !n.Type.IsInteger() {
		return false
	}
	from := n.Args[0].Type
	return from == ir.Bool || from.IsInteger() && n.Type.Holds(from)
}
