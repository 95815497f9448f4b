package passes

import "github.com/netc/netc/ir"

// scaled is a value times a constant.
type scaled struct {
	value  *ir.Node
	factor float64
}

// withoutScale takes the constant factors out of a layer's input, so that its weights can take them instead.
// It looks past padding with zeros, and past a constant shift, which must stay where it is: it may cancel most of the value.
func (f *folder) withoutScale(n *ir.Node) scaled {
	isFactor := n.Op == ir.Mul || n.Op == ir.Div
	if n.Type != ir.Float || !isFactor && !f.hasOneUser[n] {
		return scaled{n, 1}
	}
	if n.IsPadding() && n.Value == 0 {
		inside := f.withoutScale(n.Args[0])
		return scaled{f.Like(n, inside.value), inside.factor}
	}
	if !isFactor && n.Op != ir.Add && n.Op != ir.Sub || n.Args[1].Op != ir.Const {
		return scaled{n, 1}
	}
	x, constant := f.withoutScale(n.Args[0]), n.Args[1].Value
	switch n.Op {
	case ir.Mul:
		x.factor *= constant
	case ir.Div:
		x.factor /= constant
	default:
		x.value = f.Apply(n.Op, x.value, f.Graph.Splat(n, constant/x.factor))
	}
	if !isModerate(x.factor) {
		return scaled{n, 1}
	}
	return x
}

// isModerate reports whether moving a factor leaves values and weights far from the ends of their range.
func isModerate(factor float64) bool {
	size := max(factor, -factor)
	return 0x1p-32 <= size && size <= 0x1p32
}
