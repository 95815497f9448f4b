package main

import (
	"testing"

	"github.com/netc/netc/examples/gallery/internal/digits"
	"github.com/netc/netc/examples/gallery/internal/must"
)

func TestRecoversThePrincipalSubspace(t *testing.T) {
	training, _ := digits.Load()
	learned, principal := digits.Rows(must.Get(train(training).Weight("code.weight"))), principalComponents(training, 9)
	if angle := widestAngle(learned, principal[:8]); !(angle < 0.1) {
		t.Errorf("the widest angle to the first 8 principal components is %.3f°, want less than 0.1°", angle)
	}
	if angle := widestAngle(learned, principal[1:]); !(angle > 89.9) {
		t.Errorf("the widest angle to components 2 to 9 is %.3f°, want 90°", angle)
	}
}
