package term

import (
	"slices"
	"strings"

	"github.com/netc/netc/ir"
)

// This file joins each dequantisation to the quantisation that it undoes, and drops those that change nothing.

// Grid is the numbers (code - Zero) * Scale, for the codes from 0 to 2^Bits - 1.
type Grid struct {
	Scale, Zero *Term
	Bits        int
}

const usualBits = 8

// selecting lists the layers each of whose elements is one of an operand's.
var selecting = strings.Fields("reshape transpose broadcast slice strided take concat maxpool amax upsample")

// isGreatest reports whether x selects by comparing. The compiler does that in floats, so a product has codes to take
// only if they are rounded again, though that changes no value.
func (x *Term) isGreatest() bool { return x.op == "maxpool" || x.op == "amax" }

// selected returns the positions of the arguments whose elements x only chooses among.
func (x *Term) selected() []int {
	switch {
	case x.op == "concat":
		return ir.AllAxes(len(x.operands()))
	case slices.Contains(selecting, x.op) && x.named("mode").text == "":
		return []int{0}
	}
	return nil
}

// padsWith reports whether x only surrounds its operand with a number.
func (x *Term) padsWith(value float64) bool {
	return x.op == "pad" && x.named("mode") == Arg{} && x.named("value") == Number("value", value).Unless(value == 0)
}

// inheritedGrid returns the grid that all the elements which x chooses among lie on, or the zero Grid. Every grid has 0.
func (x *Term) inheritedGrid() Grid {
	onlyChooses := x.selected() != nil || x.padsWith(0)
	hasOtherGrid := func(k int) bool { return x.operand(k).grid != x.operand(0).grid }
	if !onlyChooses || x.isGreatest() || slices.ContainsFunc(x.selected(), hasOtherGrid) {
		return Grid{}
	}
	return x.operand(0).grid
}

// Quantise returns the nearest codes of a grid, as floats.
func (x *Term) Quantise(g Grid) *Term {
	g.Scale, g.Zero = g.Scale.interned(), g.Zero.interned()
	if x.IsKnown() && g.Scale.IsKnown() && g.Zero.IsKnown() {
		codes := x.Apply("/", g.Scale).Rounded().Apply("round").Apply("+", g.Zero)
		return codes.Apply("clamp", x.b.Scalar(0), x.b.Scalar(float64(int(1)<<g.Bits-1)))
	}
	t := Term{op: "quantise", Type: ir.Uint8, Shape: x.Shape, grid: g, args: []Arg{
		Operand("", x), Operand("", g.Scale), Operand("", g.Zero), Int("bits", g.Bits).Unless(g.Bits == usualBits), Flag("divide", x.mayHaveTies()),
	}}
	if g.Bits > ir.Uint8.Bits() {
		t.Type = ir.Uint16
	}
	return x.b.add(t, nil).Convert(ir.Float)
}

// mayHaveTies reports whether x is given, not computed. Only then do halves between codes come by design and not by
// the luck of rounding, so that it is worth a division to settle them as ONNX does.
func (x *Term) mayHaveTies() bool {
	for len(x.selected()) == 1 || x.isConversion() {
		x = x.operand(0)
	}
	return x.op == opDeclared || x.IsConstant()
}

// interned returns the one term that stands for a known number, so that equal grids compare equal.
func (x *Term) interned() *Term {
	if value, ok := x.Uniform(); ok && x.IsKnown() {
		return x.b.Scalar(value)
	}
	return x
}

// DynamicGrid returns the grid of 8 bits that spans 0 and all of one example's x.
func (x *Term) DynamicGrid() Grid {
	both := x.Call("dynamic_scale", nil)
	return Grid{both.Item(0), both.Item(1), usualBits}
}

// Dequantise returns (x - zero) * scale. Constant codes and their kind are kept beside the result, for the weights file.
func (x *Term) Dequantise(scale, zero *Term, kind Kind) *Term {
	scale, zero = scale.interned(), zero.interned()
	spelt := Term{op: "dequantise", Shape: x.Shape, args: []Arg{Operand("", x), Operand("", scale), Operand("", zero)}}
	if known := x.b.terms[spelt.key()]; known != nil {
		return known
	}
	y := x.dequantiseEarlier(scale, zero, kind)
	if y == nil {
		y = x.b.add(spelt, nil)
	}
	x.b.terms[spelt.key()] = y
	return y
}

// dequantiseEarlier dequantises what x is made of, or returns nil.
func (x *Term) dequantiseEarlier(scale, zero *Term, kind Kind) *Term {
	size, isNumber := scale.number()
	zeroCode, isZeroKnown := zero.number()
	keepsOrder := len(scale.Shape) == 0 && len(zero.Shape) == 0 && (size > 0 || !isNumber && scale.isDynamic())
	switch {
	case x.IsKnown() && scale.IsKnown() && zero.IsKnown():
		return x.decoded(scale, zero, kind)
	case x.op == "-" && x.operand(1).IsKnown() && len(x.operand(1).Shape) == 0 && x.Type == ir.Float: // signed codes
		return x.operand(0).Dequantise(scale, zero.Apply("+", x.operand(1)), kind)
	case x.op == "float" && x.operand(0).op == "quantise":
		return x.operand(0).undone(scale, zero)
	case keepsOrder && isZeroKnown && x.padsWith(zeroCode):
		return x.operand(0).Dequantise(scale, zero, kind).Call("pad", x.Shape, x.args[1])
	case !keepsOrder || x.selected() == nil:
		return nil
	case x.op == "take" && x.operand(0).IsKnown(): // which may be an embedding
		return x.operand(0).Dequantise(scale, zero, kind).Take(x.axes[0], x.operand(1))
	}
	moved := Term{op: x.op, Shape: x.Shape, axes: x.axes, cuts: x.cuts, args: slices.Clone(x.args)}
	for _, k := range x.selected() {
		moved.args[k].term = x.operand(k).Dequantise(scale, zero, kind)
	}
	y := x.b.add(moved, nil)
	if g := moved.operand(0).grid; y.isGreatest() && g != (Grid{}) {
		return y.Quantise(g).Dequantise(g.Scale, g.Zero, kind)
	}
	return y
}

func (x *Term) isDynamic() bool { return x.op == opItem && x.operand(0).op == "dynamic_scale" }

// undone returns the one call that quantises as x does and dequantises again, or nil if the grids differ.
func (x *Term) undone(scale, zero *Term) *Term {
	source := x.operand(0)
	g := x.grid
	switch {
	case !scale.equals(g.Scale) || !zero.equals(g.Zero):
		return nil
	case source.grid == g:
		return source
	case scale.isDynamic() && source.DynamicGrid() == g:
		return source.Call("fake_quantise_dynamic", x.Shape, x.named("divide"))
	}
	y := source.Call("fake_quantise", x.Shape, scale.setting(), zero.setting().Unless(zero.Is(0)), x.named("bits"), x.named("divide"))
	if len(scale.Shape) == 0 && len(zero.Shape) == 0 {
		y.grid = g
	}
	return y
}

// setting passes x as a number if it is one, so that the call can be a stage of a pipeline.
func (x *Term) setting() Arg {
	if value, ok := x.number(); ok {
		return Number("", value)
	}
	return Operand("", x)
}

func (x *Term) equals(y *Term) bool {
	return x == y || x.IsKnown() && y.IsKnown() && x.Shape.Equal(y.Shape) && slices.Equal(x.Values(), y.Values())
}

// RoundedLast returns move(x), for a move that only rearranges x or pads it with zeros. If x is quantised by its own range,
// that follows the move. The range is the same, and a product can then take the codes as they are made.
func (x *Term) RoundedLast(move func(*Term) *Term) *Term {
	switch {
	case !x.IsDynamicallyQuantised():
		return move(x)
	case x.op != "fake_quantise_dynamic":
		return x.operand(0).RoundedLast(func(y *Term) *Term { return move(x.moved(y)) })
	}
	moved := move(x.operand(0))
	return moved.Call(x.op, moved.Shape, x.named("divide"))
}

// IsDynamicallyQuantised reports whether x is a rearrangement of what has been quantised by its own range.
func (x *Term) IsDynamicallyQuantised() bool {
	for x.op == "reshape" || x.op == "transpose" {
		x = x.operand(0)
	}
	return x.op == "fake_quantise_dynamic"
}
