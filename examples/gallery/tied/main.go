// Command tied trains a linear autoencoder with tied weights, and compares it with principal component analysis.
package main

import (
	"context"
	"fmt"

	"github.com/netc/netc/examples/gallery/internal/digits"
	"github.com/netc/netc/examples/gallery/internal/figure"
	"github.com/netc/netc/examples/gallery/internal/must"
)

//go:generate go tool netc build model.net --runtime github.com/netc/netc/runtime

func main() {
	training, test := digits.Load()
	m := train(training)
	learned, principal := digits.Rows(must.Get(m.Weight("code.weight"))), principalComponents(training, 8)
	fmt.Printf("the widest angle between the two subspaces is %.3f°\n", widestAngle(learned, principal))
	figure.Save(figure.Sheet(8,
		figure.Images("Held-out digits", digits.Images(test[:8])),
		figure.Images("Rebuilt from 8 numbers", digits.Map(test[:8], func(d digits.Digit) digits.Image {
			var out Output
			must.Succeed(m.Predict(&Input{d.Pixels}, &out))
			return out.Rebuilt
		})),
	), figure.Sheet(8,
		figure.Weights("The learned basis", learned),
		figure.Weights("Principal components", principal),
	))
}

func train(training []digits.Digit) *Model {
	m := New(1)
	examples := digits.Map(training, func(d digits.Digit) Example { return Example{Input{d.Pixels}} })
	must.Succeed(NewTrainer(m).Fit(context.Background(), examples))
	return m
}
