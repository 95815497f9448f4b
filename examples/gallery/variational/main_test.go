package main

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/netc/netc/examples/gallery/internal/digits"
)

func TestThePlaneIsNormalAndHoldsEveryDigit(t *testing.T) {
	training, test := digits.Load()
	m := train(training)
	for axis := range 2 {
		mean, deviation := stat.MeanStdDev(digits.Map(test, func(d digits.Digit) float64 {
			return float64(encode(m, d.Pixels)[axis])
		}), nil)
		if !(math.Abs(mean) < 0.25 && math.Abs(deviation-1) < 0.25) {
			t.Errorf("axis %d has a mean of %.2f and a deviation of %.2f, want about 0 and 1", axis, mean, deviation)
		}
	}
	seen := map[int32]bool{}
	for _, image := range decodeGrid(m) {
		nearest, distance := digits.Nearest(training, image)
		if seen[nearest.Label] = true; !(distance < 1.6) {
			t.Errorf("a decoded point is %.2f from any digit", distance)
		}
	}
	if len(seen) != 10 {
		t.Errorf("the grid shows only the digits %v", seen)
	}
}
