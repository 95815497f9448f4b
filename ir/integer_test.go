package ir

import (
	"math"
	"slices"
	"testing"
)

func TestIntegersAreGos(t *testing.T) {
	agreesWithGo[int8](t, Int8)
	agreesWithGo[int16](t, Int16)
	agreesWithGo[int32](t, Int)
	agreesWithGo[int64](t, Int64)
	agreesWithGo[uint8](t, Uint8)
	agreesWithGo[uint16](t, Uint16)
	agreesWithGo[uint32](t, Uint32)
	agreesWithGo[uint64](t, Uint64)
}

func agreesWithGo[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64](t *testing.T, own Type) {
	samples := []int64{0, 1, -1, 7, -200, 1<<53 + 1, 0x123456789abcdef, own.Least(), own.Greatest()}
	for _, a := range samples {
		for _, b := range samples {
			x, y := T(a), T(b)
			want := map[Op]T{Add: x + y, Sub: x - y, Mul: x * y, Neg: -x, Max: max(x, y), Min: min(x, y), And: x & y, Xor: x ^ y, Div: 0, Less: 0}
			if y != 0 {
				want[Div] = x / y
			}
			if x < y {
				want[Less] = 1
			}
			for op, result := range want {
				if got := op.EvaluateIntegers(own, own.Wrap(a), own.Wrap(b)); got != int64(result) {
					t.Errorf("%s of the %s %d and %d is %s, not %d", op, own, x, y, own.Format(got), result)
				}
			}
		}
	}
}

func TestFloatsBecomeIntegers(t *testing.T) {
	floats := []float64{-1.9, 300, 3e9, 1e19, math.Inf(-1), math.NaN()}
	for own, want := range map[Type][]int64{
		Uint8:  {255, 44, 255, 255, 0, 0},
		Int:    {-1, 300, math.MaxInt32, math.MaxInt32, math.MinInt32, 0},
		Int64:  {-1, 300, 3e9, math.MaxInt64, math.MinInt64, 0},
		Uint64: {-1, 300, 3e9, 1e19 - 1<<64, math.MinInt64, 0},
	} {
		for i, x := range floats {
			if got := own.Integer(x); got != want[i] {
				t.Errorf("%s(%v) has the bits %d, not %d", own, x, got, want[i])
			}
		}
	}
}

func TestConstantsOfAnySizeAreExact(t *testing.T) {
	want := []int64{math.MinInt64, -1<<53 - 1, -1, 0, 1<<53 + 1, math.MaxInt64}
	for _, own := range []Type{Int64, Uint64} {
		g := NewGraph()
		table := g.Integers(own, want, func(numbers []float64) *Node {
			return g.Read(&Variable{Role: Table, Type: own, Shape: Dims(len(want)), Values: numbers})
		})
		if got := NewInterpreter(1, nil).Integers(table); !slices.Equal(got, want) {
			t.Errorf("%s: %d, not %d", own, got, want)
		}
	}
}
