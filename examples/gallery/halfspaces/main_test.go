package main

import (
	"math"
	"math/rand/v2"
	"testing"
)

// beyond returns how far a point lies outside a regular polygon that stands on a side, by polar coordinates.
func beyond(x, y, apothem, sides float64) float64 {
	fromNormal := math.Remainder(math.Atan2(x, -y), 2*math.Pi/sides)
	return math.Hypot(x, y)*math.Cos(fromNormal) - apothem
}

func TestAgreesWithGeometry(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		x, y := 2*random.Float64()-1, 2*random.Float64()-1
		check := func(name string, got float32, distance float64) {
			if want := math.Copysign(1, -distance); math.Abs(distance) > 1e-5 && float64(got) != want {
				t.Fatalf("%s is %v at (%v, %v), want %v", name, got, x, y, want)
			}
		}
		out := at(float32(x), float32(y))
		check("convex", out.Convex, beyond(x, y+0.05, 0.6, 5))
		check("union", out.Union, min(beyond(x+0.35, y-0.2, 0.3, 3), beyond(x-0.1, y+0.3, 0.35, 4), beyond(x-0.6, y-0.65, 0.22, 6)))
	}
}
