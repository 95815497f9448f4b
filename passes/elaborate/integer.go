package elaborate

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/tensors"
)

// This file says when arithmetic is on integers, and converts to them.

func init() {
	for _, t := range ir.IntegerTypes {
		builtins[t.String()] = func(c builtinCall) value { return c.asInteger(c.arg("x"), t) }
	}
}

func isInteger(v value) bool {
	t, ok := v.(tensor)
	return ok && t.IsInteger()
}

// commonInteger returns the integer type that operands are combined in, or false if they are combined as floats.
// Whole numbers, lengths, truth values and classes take the type of the integers beside them.
func (e *elaborator) commonInteger(operands ...value) (common ir.Type, ok bool) {
	if !slices.ContainsFunc(operands, isInteger) || slices.ContainsFunc(operands, e.isFractional) {
		return ir.Float, false
	}
	for _, operand := range operands {
		switch t, _ := operand.(tensor); {
		case !isInteger(operand):
		case !common.IsInteger(), t.Type.Holds(common):
			common = t.Type
		case !common.Holds(t.Type):
			panic(fault.Newf("neither %s nor %s holds all of the other; convert one, as in int64(x)", common, t.Type))
		}
	}
	return common, true
}

// isFractional reports whether a value may hold something other than integers.
func (e *elaborator) isFractional(v value) bool {
	switch v := v.(type) {
	case tensor:
		return v.Type == ir.Float
	case number:
		return !v.isWhole() || math.Abs(float64(v)) > math.MaxUint64
	case length:
		return v.Divisor != 1
	case list:
		return slices.ContainsFunc(e.flatten(v), e.isFractional)
	}
	return true
}

// asOperands returns values in the one type that they are combined in.
func (e *elaborator) asOperands(role string, operands ...value) []*ir.Node {
	common, areIntegers := e.commonInteger(operands...)
	nodes := make([]*ir.Node, len(operands))
	for i, operand := range operands {
		if areIntegers {
			nodes[i] = e.asExactly(operand, common).Node
		} else {
			nodes[i] = e.asReal(operand, role).Node
		}
	}
	return nodes
}

// asCompared is asOperands for a comparison, which takes classes too, though they are not quantities.
func (e *elaborator) asCompared(operands ...value) []*ir.Node {
	plain := slices.Clone(operands)
	for i, operand := range operands {
		if t, ok := operand.(tensor); ok && t.Classes > 0 {
			plain[i] = tensor{Node: t.Node}
			if !slices.ContainsFunc(operands, isInteger) {
				plain[i] = tensor{Node: e.g.Cast(t.Node, ir.CountingType(t.Classes))}
			}
		}
	}
	return e.asOperands("an operand", plain...)
}

// asExactly is asInteger for a value that must not change.
func (e *elaborator) asExactly(v value, to ir.Type) tensor {
	switch v := v.(type) {
	case tensor:
		tensors.CheckQuantity(v)
	case length:
		if !to.HoldsNumber(float64(v.Size)) {
			panic(fault.Newf("%s does not hold a length of %d; convert the integers to a wider type, as in int32(x)", to, v.Size))
		}
	}
	return e.asInteger(v, to)
}

// asInteger converts a tensor, or takes whole numbers as they are spelt.
func (e *elaborator) asInteger(v value, to ir.Type) tensor {
	if is[tensor](v) || is[length](v) {
		return e.build.Integer(e.asTensor(v, "x"), to)
	}
	values := each(e, v, "an integer", func(item value, role string) int64 { return spelt(item, role, to) })
	dims, ok := e.literalShape(e.pairwise(v, none{}, func(_, _ value) value { return number(0) }))
	if !ok || len(values) == 0 {
		panic(mismatch(v, "x", "a tensor"))
	}
	return tensor{Node: e.g.Integers(to, values, func(numbers []float64) *ir.Node { return e.build.Table(to, dims, numbers) })}
}

// spelt reads an integer from a number, or from a string if it has more digits than a number keeps.
func spelt(v value, role string, t ir.Type) int64 {
	digits, isText := v.(text)
	if x, ok := t.Parse(string(digits)); isText && ok {
		return x
	}
	n, isNumber := v.(number)
	switch {
	case !isNumber || !t.HoldsNumber(float64(n)):
		panic(mismatch(v, role, "a whole number from "+t.Format(t.Least())+" to "+t.Format(t.Greatest())+" to be "+t.String()))
	case math.Abs(float64(n)) >= ir.ExactConstants:
		panic(fault.Newf(`%s has more digits than a number keeps; write them in quotes, as in %s("9007199254740993")`, n, t))
	}
	return int64(n)
}

// onIntegers performs a primitive that is meant for integers alone.
func (e *elaborator) onIntegers(op ir.Op, a, b value) value {
	if _, ok := e.commonInteger(a, b); !ok {
		panic(fault.Newf("it takes integers, not %s and %s", a, b))
	}
	return tensor{Node: e.build.Elementwise(op, e.asOperands("an operand", a, b)...)}
}

func ofIntegers(op ir.Op) func(builtinCall) value {
	return func(c builtinCall) value { return c.onIntegers(op, c.arg("x"), c.arg("y")) }
}

// integerModulo has the sign of b.
func (e *elaborator) integerModulo(a, b value) value {
	rest := e.fmod(a, b)
	if !rest.(tensor).Type.IsSigned() {
		return rest
	}
	signs := e.apply(ir.Mul, e.apply(ir.Sign, rest), e.apply(ir.Sign, b))
	return e.where(e.apply(ir.Less, signs, number(0)), e.apply(ir.Add, rest, b), rest)
}

func builtinAreIntegers(c builtinCall) value {
	_, ok := c.commonInteger(c.list("values")...)
	return boolean(ok)
}

func builtinConvertLike(c builtinCall) value {
	if like := c.tensor("like"); like.IsInteger() {
		return c.asInteger(c.arg("x"), like.Type)
	}
	return tensor{Node: c.g.Cast(c.asTensor(c.arg("x"), "x").Node, ir.Float)}
}
