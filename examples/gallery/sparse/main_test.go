package main

import (
	"testing"

	"github.com/netc/netc/examples/gallery/internal/digits"
)

func TestRebuildsDigitsFromFewAtoms(t *testing.T) {
	training, test := digits.Load()
	rebuilt, atoms := rebuild(train(training), test)
	if e := digits.Error(rebuilt, digits.Images(test)); !(atoms < 20 && e < 0.12) {
		t.Errorf("a digit takes %.1f atoms for an error of %.3f, want less than 20 and 0.12", atoms, e)
	}
}
