package term

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/netc/netc/ir"
)

// This file holds, folds and prints constant integers. One that float64 would round is held as open sizes are:
// as a NaN whose payload is an index, here into Builder.large.

const largeTag = 0x7ffa << 48

// largeInteger is an integer of 64 bits.
type largeInteger struct {
	bits int64
	of   ir.Type
}

func isLarge(element float64) bool { return math.Float64bits(element)&^payloadMask == largeTag }

func (b *Builder) integerElement(t ir.Type, x int64) float64 {
	if number := t.Number(x); math.Abs(number) < ir.ExactConstants {
		return number
	}
	b.large = append(b.large, largeInteger{x, t})
	return math.Float64frombits(largeTag | uint64(len(b.large)-1))
}

// integer returns an element that is no open size as an integer of a type.
func (b *Builder) integer(element float64, t ir.Type) int64 {
	if isLarge(element) {
		return t.Wrap(b.large[math.Float64bits(element)&payloadMask].bits)
	}
	if ir.Int64.HoldsNumber(element) {
		return t.Wrap(int64(element))
	}
	return t.Integer(element)
}

// Number returns the number that is nearest to an element of a constant.
func (b *Builder) Number(element float64) float64 {
	if isLarge(element) {
		large := b.large[math.Float64bits(element)&payloadMask]
		return large.of.Number(large.bits)
	}
	return element
}

func (b *Builder) convertElement(element float64, from, to ir.Type) float64 {
	switch {
	case isOpen(element):
		return element
	case !to.IsInteger():
		return b.Number(element)
	case !from.IsInteger():
		return b.integerElement(to, to.Integer(element))
	}
	return b.integerElement(to, b.integer(element, to))
}

// Integers is Stored for integers of a type.
func (b *Builder) Integers(label string, shape ir.Shape, of ir.Type, at func(i int) int64) *Term {
	b.Allow(shape.Len())
	values := make([]float64, shape.Len())
	for i := range values {
		values[i] = b.integerElement(of, at(i))
	}
	t := b.fresh(Term{op: opConstant, Shape: shape, Type: of, values: listed(values), Label: label})
	t.relax()
	return t
}

// fitsFloat reports whether x is a constant that float32 holds as exactly as its own type does.
func (x *Term) fitsFloat() bool {
	return x.IsConstant() && !x.values.contains(func(v float64) bool { return isLarge(v) || math.Abs(v) > ir.ExactIntegers })
}

// Relaxed returns x as floats, if it is a constant that they hold.
func (x *Term) Relaxed() *Term {
	if x.fitsFloat() {
		return x.Convert(ir.Float)
	}
	return x
}

// relax makes floats of a new constant's integers if that loses nothing, so that they serve beside any type.
func (x *Term) relax() {
	if x.Type.IsInteger() && x.fitsFloat() {
		x.Type = ir.Float
	}
}

// foldIntegers performs an elementwise operation on elements that are no open sizes.
func (b *Builder) foldIntegers(op string, t ir.Type, elements []float64) float64 {
	x, y := b.integer(elements[0], t), b.integer(elements[len(elements)-1], t)
	do := func(op ir.Op, x, y int64) int64 { return op.EvaluateIntegers(t, x, y) }
	switch {
	case op == "where":
		return functions[op](elements)
	case slices.Contains(comparisons, op):
		return functions[op]([]float64{float64(do(ir.Less, y, x)), float64(do(ir.Less, x, y))})
	case op == "bitwise_or":
		return b.integerElement(t, x|y)
	case op == "%":
		rest := do(ir.Sub, x, do(ir.Mul, y, do(ir.Div, x, y)))
		if do(ir.Sign, rest, 0)*do(ir.Sign, y, 0) < 0 {
			rest += y
		}
		return b.integerElement(t, rest)
	case op == "**", op == "power":
		return b.integerElement(t, t.Wrap(integerPower(x, b.integer(elements[1], ir.Int64))))
	}
	return b.integerElement(t, do(primitives[op], x, y))
}

// integerPower is the library's integer_power.
func integerPower(x, y int64) int64 {
	if y < 0 && x != 1 && x != -1 {
		return 0
	}
	result := int64(1)
	for ; y != 0; y /= 2 {
		if y%2 != 0 {
			result *= x
		}
		x *= x
	}
	return result
}

// integers writes a constant of an integer type. The weights file has only floats, so the source spells out what they would round.
func (p *printer) integers(t *Term) phrase {
	if t.fitsFloat() {
		return phrase{text: t.Type.String() + "(" + p.floats(t).text + ")", binds: called}
	}
	if !t.IsKnown() {
		panic(Refusal("a value mixes an open size with integers that a float would round"))
	}
	items := make([]string, t.values.count)
	for i, v := range t.Values() {
		items[i] = t.Type.Format(p.integer(v, t.Type))
		if isLarge(v) {
			items[i] = strconv.Quote(items[i])
		}
	}
	text := strings.Join(items, ", ")
	if len(t.Shape) > 0 {
		text = "[" + text + "]"
	}
	text = t.Type.String() + "(" + text + ")"
	if len(t.Shape) > 1 {
		text = "reshape(" + text + ", " + p.Sizes(t.Shape).text + ")"
	}
	return phrase{text: text, binds: called}
}
