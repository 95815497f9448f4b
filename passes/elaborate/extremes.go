package elaborate

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// At a tie with a Const, the primitives Max and Min pass no gradient, as PyTorch's relu and hardtanh do.

// builtinHardtanh leaves out a bound that is infinite.
func builtinHardtanh(c builtinCall) value {
	x := c.arg("x")
	if !math.IsInf(c.number("low"), -1) {
		x = c.apply(ir.Max, x, c.arg("low"))
	}
	if !math.IsInf(c.number("high"), 1) {
		x = c.apply(ir.Min, x, c.arg("high"))
	}
	return x
}

// extreme is maximum or minimum, which share the gradient of a tie. So differentiation must not see a Const.
func (c builtinCall) extreme(op ir.Op) value {
	result := c.apply(op, c.arg("x"), c.arg("y"))
	t, ok := result.(tensor)
	if !ok || t.Op != op || t.Type != ir.Float {
		return result
	}
	k := slices.IndexFunc(t.Args, func(arg *ir.Node) bool { return arg.BeneathViews().Op == ir.Const })
	if k < 0 || !c.isIn(training) {
		return result
	}
	return tensor{Node: c.g.Apply(op, t.Args[1-k], c.g.Apply(ir.StopGradient, t.Args[k]))}
}
