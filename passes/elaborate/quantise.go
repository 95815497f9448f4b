package elaborate

import (
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
)

func init() { builtins["round_to_bits"] = builtinRoundToBits }

func builtinRoundToBits(c builtinCall) value {
	bits, codes := c.int("bits"), ir.Uint8
	if bits > codes.Bits() {
		codes = ir.Uint16
	}
	if bits > codes.Bits() {
		panic(fault.Newf("a code has at most %d bits, not %d", codes.Bits(), bits))
	}
	greatest := number(int(1)<<bits - 1)
	if zero, ok := c.arg("zero").(number); ok && (!zero.isWhole() || zero < 0 || zero > greatest) {
		panic(mismatch(zero, "zero", "a whole number from 0 to "+greatest.String()))
	}
	x, zero := c.asReal(c.x(), "x"), c.asReal(c.arg("zero"), "zero")
	shape := c.build.Elementwise(ir.Add, x.Node, zero.Node).Shape
	rounded := tensor{Node: c.g.Quantise(c.build.Expand(x.Node, shape), c.build.Expand(zero.Node, shape), codes)}
	if bits == codes.Bits() {
		return rounded
	}
	return c.apply(ir.Min, rounded, greatest)
}
