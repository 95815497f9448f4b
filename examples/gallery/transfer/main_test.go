package main

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netc/netc/examples/gallery/internal/digits"
	"github.com/netc/netc/examples/gallery/internal/must"
)

// enlarged lets the digits stand in for Fashion-MNIST, which a machine may lack.
func enlarged(set []digits.Digit) classes {
	all := make(classes, 10)
	for _, d := range set {
		var p picture
		for i := range p {
			p[i] = 255 * d.Pixels[i/28*8/28*8+i%28*8/28]
		}
		all[d.Label] = append(all[d.Label], p)
	}
	return all
}

func TestLearnsNewClassesOnOldFilters(t *testing.T) {
	training, test := digits.Load()
	old := []int{0, 1, 2, 3, 4}
	oldTraining, newTraining := enlarged(training).split(old)
	_, newTest := enlarged(test).split(old)
	pretrained := fromScratch(oldTraining, 0, 2)
	tuned := fineTune(pretrained, newTraining.few(10, rand.New(rand.NewPCG(1, 0))), 1, 40)
	if got := newTest.accuracy(tunedClassifier(tuned)); !(got > 85) {
		t.Errorf("the accuracy on the new classes is %.1f%%, want more than 85%%", got)
	}
	for name, frozen := range map[string]bool{"edges.weight": true, "shapes.weight": false} {
		if kept := slices.Equal(must.Get(pretrained.Weight(name)), must.Get(tuned.Weight(name))); kept != frozen {
			t.Errorf("%s is kept: %v, want %v", name, kept, frozen)
		}
	}
}
