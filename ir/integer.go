package ir

import (
	"cmp"
	"math"
	"strconv"
)

// This file defines arithmetic on integers. An int64 holds one of any type; for a Uint64 it holds the bits.

// ExactConstants is the magnitude up to which a float64, and so a node's Value or a table, holds every integer.
// [Graph.Integers] spells greater ones.
const ExactConstants = 1 << 53

// Least returns the least integer of a type.
func (t Type) Least() int64 {
	if t.IsSigned() {
		return -1 << (t.Bits() - 1)
	}
	return 0
}

// Greatest returns the greatest integer of a type.
func (t Type) Greatest() int64 { return t.Wrap(t.Least() - 1) }

// Holds reports whether every integer of another type is one of t.
func (t Type) Holds(other Type) bool {
	if t.IsSigned() == other.IsSigned() {
		return t.Bits() >= other.Bits()
	}
	return t.IsSigned() && t.Bits() > other.Bits()
}

// HoldsNumber reports whether x is one of the type's integers.
func (t Type) HoldsNumber(x float64) bool {
	least := float64(t.Least())
	return x == math.Trunc(x) && least <= x && x < least+math.Ldexp(1, t.Bits())
}

// Wrap returns the integer of a type that has the low bits of x.
func (t Type) Wrap(x int64) int64 {
	spare := 64 - t.Bits()
	if t.IsSigned() {
		return x << spare >> spare
	}
	return int64(uint64(x) << spare >> spare)
}

// Carrier returns the signed type through which a float becomes an integer of t.
func (t Type) Carrier() Type {
	if Int.Holds(t) {
		return Int
	}
	return Int64
}

// Integer converts a number. It drops the fraction, holds the rest to the range of the Carrier and wraps that.
// NaN gives 0.
func (t Type) Integer(x float64) int64 {
	carrier := t.Carrier()
	switch whole := math.Trunc(x); {
	case math.IsNaN(x):
		return 0
	case carrier.HoldsNumber(whole):
		return t.Wrap(int64(whole))
	case t == Uint64 && t.HoldsNumber(whole):
		return int64(uint64(whole))
	case x < 0:
		return t.Wrap(carrier.Least())
	case t == Uint64:
		return t.Greatest()
	}
	return t.Wrap(carrier.Greatest())
}

// Number returns the float64 that is nearest to an integer of the type.
func (t Type) Number(x int64) float64 {
	if t == Uint64 {
		return float64(uint64(x))
	}
	return float64(x)
}

// Format spells an integer of the type.
func (t Type) Format(x int64) string {
	if t == Uint64 {
		return strconv.FormatUint(uint64(x), 10)
	}
	return strconv.FormatInt(x, 10)
}

// Parse reads the digits of an integer of the type.
func (t Type) Parse(digits string) (x int64, ok bool) {
	if t.IsSigned() {
		x, err := strconv.ParseInt(digits, 10, t.Bits())
		return x, err == nil
	}
	bits, err := strconv.ParseUint(digits, 10, t.Bits())
	return int64(bits), err == nil
}

func (t Type) compare(x, y int64) int {
	if t == Uint64 {
		return cmp.Compare(uint64(x), uint64(y))
	}
	return cmp.Compare(x, y)
}

// TakesIntegers reports whether an operation is defined on integers of every type.
func (op Op) TakesIntegers() bool {
	switch op {
	case Neg, Abs, Sign, Sum, Scatter, ReduceMax:
		return true
	}
	return Add <= op && op <= Xor
}

// EvaluateIntegers returns an elementwise operation of one or two integers of type t. A comparison gives 0 or 1.
func (op Op) EvaluateIntegers(t Type, x, y int64) int64 {
	order := t.compare(x, y)
	switch op {
	case Neg:
		return t.Wrap(-x)
	case Abs:
		return t.Wrap(x * int64(t.compare(x, 0)))
	case Sign:
		return int64(t.compare(x, 0))
	case Add:
		return t.Wrap(x + y)
	case Sub:
		return t.Wrap(x - y)
	case Mul:
		return t.Wrap(x * y)
	case Div:
		return t.quotient(x, y)
	case Max, Min:
		if (order > 0) == (op == Max) {
			return x
		}
		return y
	case And:
		return x & y
	case Xor:
		return x ^ y
	case ShiftRight:
		return t.Wrap(int64(uint32(x) >> y))
	}
	return int64(op.Evaluate(Bool, float64(order), 0))
}

func (t Type) quotient(x, y int64) int64 {
	switch {
	case y == 0:
		return 0
	case t == Uint64:
		return int64(uint64(x) / uint64(y))
	}
	return t.Wrap(x / y)
}

// Integers returns constant integers of any size. It has constant make each tensor of numbers that they are spelt in.
func (g *Graph) Integers(t Type, values []int64, constant func([]float64) *Node) *Node {
	const half = 32
	numbers := make([]float64, len(values))
	high := make([]float64, len(values))
	low := make([]float64, len(values))
	isExact := true
	for i, x := range values {
		numbers[i] = t.Number(x)
		low[i] = float64(uint32(x))
		high[i] = t.Number(t.quotient(x-int64(uint32(x)), 1<<half))
		isExact = isExact && math.Abs(numbers[i]) < ExactConstants
	}
	if isExact {
		return constant(numbers)
	}
	upper := constant(high)
	return g.Apply(Add, g.Apply(Mul, upper, g.Splat(upper, 1<<half)), constant(low))
}
