package main

import (
	"testing"

	"github.com/netc/netc/examples/gallery/internal/digits"
)

func TestThePenaltySteadiesTheCode(t *testing.T) {
	training, test := digits.Load()
	plain, contractive := train(training, 0), train(training, penalty)
	if without, with := sensitivity(plain, test), sensitivity(contractive, test); !(with < without/2) {
		t.Errorf("the penalty takes the sensitivity from %.3f to %.3f, want less than half", without, with)
	}
	if e := pixelError(contractive, test); !(e < 0.08) {
		t.Errorf("the error of a pixel is %.3f, want less than 0.08", e)
	}
}
