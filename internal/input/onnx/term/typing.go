package term

import (
	"math"
	"slices"
	"strings"

	"github.com/netc/netc/ir"
)

// This file gives each term the type that the language will, and spells out every conversion.
// Floats beside integers are taken to be whole, and become integers: a constant with a fraction alone has the opposite effect.

var (
	keepsIntegers = strings.Fields(`+ - * ** % power quotient neg abs sign maximum minimum where sum amax min cumsum matmul
		bitwise_and bitwise_or bitwise_xor reshape transpose broadcast slice strided concat history pad take take_along put_along`)
	comparisons   = strings.Fields("== != < <= > >=")
	readsIntegers = strings.Fields("argmax top_indices argwhere nonzero embedding as_class as_class_if_known quantise seeded_uniform seeded_normal")

	// untyped gives the argument of a layer whose type has no bearing on the others.
	untyped = map[string]int{"where": 0, "**": 1, "take": 1, "take_along": 1, "put_along": 1}
)

func isTyped(op string, argument int) bool {
	exempt, has := untyped[op]
	return !has || argument != exempt
}

// commonType returns the type that an operation takes its operands in. Integers of the type least need be none of them.
func commonType(op string, least ir.Type, operands []*Term) ir.Type {
	if !slices.Contains(keepsIntegers, op) && !slices.Contains(comparisons, op) {
		return ir.Float
	}
	common := least
	for k, x := range operands {
		if isTyped(op, k) && x.Type.IsInteger() {
			common = x.Type
		}
	}
	if common.IsInteger() && slices.ContainsFunc(operands, (*Term).hasFractions) {
		return ir.Float
	}
	return common
}

func (x *Term) hasFractions() bool {
	return x.values.contains(func(v float64) bool { return !math.IsNaN(v) && (v != math.Trunc(v) || math.IsInf(v, 0)) })
}

// settleTypes converts the operands of a new term, and gives it its type.
func (x *Term) settleTypes() {
	if x.isConversion() || slices.Contains(readsIntegers, x.op) {
		return
	}
	common := commonType(x.op, x.Type, x.operands())
	isComputed := false // some operand, which then lends its type to the numbers beside it, except in power
	for k, a := range x.args {
		if a.term != nil && !a.isWeight && isTyped(x.op, k) {
			x.args[k].term = a.term.Convert(common)
			isComputed = isComputed || a.term.isComputed()
		}
	}
	for k, a := range x.args {
		if isComputed && x.op != "power" && a.term != nil && a.term.Type.IsInteger() && len(a.term.Shape) == 0 && a.term.IsKnown() && a.term.fitsFloat() {
			x.args[k].term = a.term.b.Scalar(a.term.values.at(0))
		}
	}
	x.Type = common
	if slices.Contains(comparisons, x.op) {
		x.Type = ir.Float
	}
}

func (x *Term) isConversion() bool { return x.op == x.Type.String() }

// Convert returns x in another type, as the language's conversions do.
func (x *Term) Convert(to ir.Type) *Term {
	switch {
	case x.Type == to:
		return x
	case x.op == "trunc", x.isConversion() && x.keepsValues():
		x = x.operand(0)
	}
	return x.Read(to)
}

// keepsValues reports whether a conversion is known to change nothing.
func (x *Term) keepsValues() bool {
	source := x.operand(0)
	if x.Type == ir.Float {
		return source.classes > 0 && source.classes <= ir.ExactIntegers
	}
	return source.Type.IsInteger() && x.Type.Holds(source.Type)
}

// Read is Convert for an input or for classes, which may have to be spelt out though the type stays.
func (x *Term) Read(as ir.Type) *Term {
	t := Term{op: as.String(), Type: as, Shape: x.Shape, args: []Arg{Operand("", x)}}
	converted := x.b.add(t, func() elements {
		values := slices.Clone(x.Values())
		for i, v := range values {
			values[i] = x.b.convertElement(v, x.Type, as)
		}
		return listed(values)
	})
	if converted.Shape.Len() == 0 {
		converted.Type = as
	}
	return converted
}

// like returns a number of x's type.
func (x *Term) like(value float64) *Term { return x.b.Scalar(value).Convert(x.Type) }
