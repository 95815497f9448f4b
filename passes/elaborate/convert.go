package elaborate

import (
	"math"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
)

// converter takes a value as a Go type, or faults. The role is how a message speaks of the value.
type converter[T any] func(v value, role string) T

// mismatch is the fault of finding v where a role wants something else.
func mismatch(v value, role, wanted string) fault.Fault {
	if isPoison(v) {
		return fault.Reported
	}
	return fault.Newf("%s must be %s, not %s", role, wanted, v)
}

// mismatchHinted is mismatch with advice, for a value that is not poison.
func mismatchHinted(v value, role, wanted, hint string) fault.Fault {
	return fault.Newf("%s; %s", mismatch(v, role, wanted).Message, hint)
}

func as[T value](v value, role, wanted string) T {
	t, ok := v.(T)
	if !ok {
		panic(mismatch(v, role, wanted))
	}
	return t
}

// each converts the items of nested lists.
func each[T any](e *elaborator, v value, role string, convert converter[T]) []T {
	items := e.flatten(v)
	converted := make([]T, len(items))
	for i, item := range items {
		converted[i] = convert(item, role)
	}
	return converted
}

func asBool(v value, role string) bool     { return bool(as[boolean](v, role, "true or false")) }
func asString(v value, role string) string { return string(as[text](v, role, "a string")) }

func asFinite(v value, role string) float64 {
	n, ok := v.(number)
	if !ok || math.Abs(float64(n)) > math.MaxFloat32 {
		panic(mismatch(v, role, "a finite number"))
	}
	return float64(n)
}

func asInt(v value, role string) int {
	n, ok := v.(number)
	if !ok || !n.isWhole() {
		panic(mismatch(v, role, "a whole number"))
	}
	if max(n, -n) > ir.MaxElements {
		panic(fault.Newf("%s is %s, which is beyond the limit of %d", role, n, ir.MaxElements))
	}
	return int(n)
}

func asSize(v value, role string) int {
	if n, ok := v.(number); !ok || n < 1 || !n.isWhole() {
		panic(mismatch(v, role, "a whole number from 1 up"))
	}
	return asInt(v, role)
}

func asStep(v value) int {
	step := asInt(v, "a step")
	if step == 0 {
		panic(fault.Newf("a step cannot be 0"))
	}
	return step
}

// asDim is asSize for where a run-time length will do too.
func asDim(v value, role string) ir.Dim {
	switch v := v.(type) {
	case length:
		if v.Divisor > 1 || v.Symbol.Scale < 0 {
			panic(mismatch(v, role, "a whole number that grows with its run-time length"))
		}
		return v.Dim
	case tensor:
		if v.Rank() == 0 && !v.Shape.HasBatch() {
			panic(fault.Newf("%s must be a number, or follow from one run-time length by +, -, * and floor(… / …) with numbers", role))
		}
	}
	return ir.Dim{Size: asSize(v, role)}
}

// asShape splices nested lists.
func (e *elaborator) asShape(v value) ir.Shape { return each(e, v, "a size", asDim) }

// asTensor takes a number, a length, or nested lists of numbers, as a constant.
func (e *elaborator) asTensor(v value, role string) tensor {
	switch v := v.(type) {
	case tensor:
		return v
	case number:
		return tensor{Node: e.build.Number(float64(v))}
	case length:
		return tensor{Node: e.build.Length(v)}
	case list:
		if dims, ok := e.literalShape(v); ok {
			return tensor{Node: e.build.Table(ir.Float, dims, each(e, v, "an element", asFinite))}
		}
	}
	panic(mismatch(v, role, "a tensor"))
}

// asReal is asTensor for what takes part in arithmetic.
func (e *elaborator) asReal(v value, role string) tensor { return e.build.Real(e.asTensor(v, role)) }

// asQuantity is asReal, but leaves integers as they are.
func (e *elaborator) asQuantity(v value, role string) tensor {
	return e.build.Quantity(e.asTensor(v, role))
}
