package verify

import (
	"fmt"
	"math"
)

// The largest errors that pass, as a part of the largest magnitude in a tensor.
const (
	ValueTolerance    = 5e-5
	gradientTolerance = 5e-4
)

const tiny = 1e-30

type float interface{ float32 | float64 }

// Gap is a disagreement. Its Error is NaN if it has no size.
type Gap struct {
	Error  float64
	Detail string // where it is
}

// widen keeps the worse of two gaps.
func (g *Gap) widen(other Gap) {
	if !math.IsNaN(g.Error) && !(other.Error <= g.Error) {
		*g = other
	}
}

// Compare returns the widest gap between two tensors, as a part of scale. NaN agrees only with NaN.
func Compare[T float](name string, got []T, want []float64, scale float64) Gap {
	if len(got) != len(want) {
		return Gap{math.NaN(), fmt.Sprintf("%s has %d elements, not %d", name, len(got), len(want))}
	}
	return compareEach(name, got, func(i int) float64 { return want[i] }, scale)
}

func compareEach[T float](name string, got []T, want func(i int) float64, scale float64) Gap {
	widest, at := 0.0, -1
	for i := range got {
		x := want(i)
		y := float64(got[i])
		gap := math.Abs(y - x)
		if gap <= widest || y == x || math.IsNaN(y) && math.IsNaN(x) {
			continue
		}
		widest, at = gap, i
		if math.IsNaN(gap) {
			break
		}
	}
	if at < 0 {
		return Gap{}
	}
	return Gap{widest / max(scale, tiny), fmt.Sprintf("element %d of %s is %.7g, not %.7g", at, name, got[at], want(at))}
}

// Magnitude returns the largest absolute value among the finite elements of a tensor.
func Magnitude[T float](tensor []T) (largest float64) {
	for _, x := range tensor {
		if size := math.Abs(float64(x)); size > largest && isFinite(size) {
			largest = size
		}
	}
	return largest
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
