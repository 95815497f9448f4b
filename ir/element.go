package ir

import (
	"math"
	"slices"
)

// This file lets the interpreter keep every tensor as float64s, so that what only moves elements knows no types.
// Such an element is the number itself or, for the integers that a float64 would round, their bits.

func (t Type) isKeptAsBits() bool { return t.Bits() > 32 }

func (t Type) packInteger(x int64) float64 {
	if t.isKeptAsBits() {
		return math.Float64frombits(uint64(x))
	}
	return float64(x)
}

func (t Type) unpackInteger(element float64) int64 {
	if t.isKeptAsBits() {
		return int64(math.Float64bits(element))
	}
	return int64(element)
}

func (t Type) pack(number float64) float64 {
	if t.isKeptAsBits() {
		return t.packInteger(t.Integer(number))
	}
	return number
}

func (t Type) unpack(element float64) float64 {
	if t.isKeptAsBits() {
		return t.Number(t.unpackInteger(element))
	}
	return element
}

// convertAll applies pack or unpack to a tensor, which it copies only if they change anything.
func (t Type) convertAll(tensor []float64, convert func(float64) float64) []float64 {
	if !t.isKeptAsBits() {
		return tensor
	}
	tensor = slices.Clone(tensor)
	for i, x := range tensor {
		tensor[i] = convert(x)
	}
	return tensor
}

// onElements is an elementwise operation whose result has type t, and whose last argument has the type from.
func (op Op) onElements(t, from Type, args ...float64) float64 {
	x, y := args[0], args[len(args)-1]
	switch {
	case op == Quantise && math.IsNaN(x):
		return float64(t.Least())
	case op == Quantise:
		return min(max(math.RoundToEven(x)+y, float64(t.Least())), float64(t.Greatest()))
	case op == Where, op.OnlyMoves(), !from.IsInteger() && !t.IsInteger():
		return op.Evaluate(t, args...)
	case op != Cast:
		return t.packInteger(op.EvaluateIntegers(from, from.unpackInteger(x), from.unpackInteger(y)))
	case !from.IsInteger() && !from.IsWord():
		return t.packInteger(t.Integer(x))
	case !t.IsInteger():
		return op.Evaluate(t, from.unpack(x))
	}
	return t.packInteger(t.Wrap(from.unpackInteger(x)))
}

// Fold returns an elementwise operation of constants, whose result has type t, if a constant can hold it.
func (op Op) Fold(t Type, args []*Node) (value float64, ok bool) {
	elements := make([]float64, len(args))
	for k, arg := range args {
		elements[k] = arg.Type.pack(arg.Value)
	}
	value = t.unpack(op.onElements(t, args[len(args)-1].Type, elements...))
	return value, !t.IsInteger() || math.Abs(value) < ExactConstants
}
