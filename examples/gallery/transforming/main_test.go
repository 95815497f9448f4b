package main

import (
	"math"
	"testing"

	"github.com/netc/netc/examples/gallery/internal/digits"
)

func TestCapsulesRedrawADigitAndFollowIt(t *testing.T) {
	training, test := digits.Load()
	m := train(training)
	if got := pixelError(m, moves(test, 1)); !(got < 0.09) {
		t.Errorf("a redrawn pixel is off by %.3f", got)
	}
	across, down := follow(m, test)
	if !(math.Abs(slope(across)-1) < 0.25 && math.Abs(slope(down)-1) < 0.25) {
		t.Errorf("the capsules move %.2f across and %.2f down for each pixel, want about 1", slope(across), slope(down))
	}
}
