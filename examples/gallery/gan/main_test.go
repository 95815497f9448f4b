package main

import (
	"slices"
	"testing"

	"github.com/netc/netc/examples/gallery/internal/digits"
)

func TestMakesUpDigitsOfEveryKind(t *testing.T) {
	training, test := digits.Load()
	survey := func(images []digits.Image) (counts [10]int, meanDistance float64) {
		for _, image := range images {
			nearest, distance := digits.Nearest(training, image)
			counts[nearest.Label]++
			meanDistance += distance / float64(len(images))
		}
		return counts, meanDistance
	}
	counts, forged := survey(generate(train(training), 1000))
	_, heldOut := survey(digits.Images(test))
	t.Logf("nearest classes %v; distance to the training digits: forged %.2f, held-out %.2f", counts, forged, heldOut)
	if slices.Min(counts[:]) < 30 {
		t.Error("a class is all but missing")
	}
	if !(forged > heldOut/2 && forged < 1.5*heldOut) {
		t.Error("forged digits should be neither copies of the training digits nor unlike them")
	}
}
