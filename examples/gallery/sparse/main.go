// Command sparse trains an autoencoder whose code is mostly zeros, and draws its dictionary.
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
	rebuilt, atoms := rebuild(m, test)
	fmt.Printf("a held-out digit takes %.1f atoms, and the error of a pixel is %.3f\n", atoms, digits.Error(rebuilt, digits.Images(test)))

	figure.Save(figure.Sheet(16,
		figure.Images("Held-out digits", digits.Images(test[:16])),
		figure.Images("Rebuilt", rebuilt[:16]),
		figure.Weights("The dictionary", digits.Rows(must.Get(m.Weight("atoms")))),
	))
}

func train(training []digits.Digit) *Model {
	m := New(1)
	examples := digits.Map(training, func(d digits.Digit) Example { return Example{Input{d.Pixels}} })
	must.Succeed(NewTrainer(m).Fit(context.Background(), examples))
	return m
}

// rebuild returns the digits as the net rebuilds them, and the mean number of atoms that it uses for one.
func rebuild(m *Model, test []digits.Digit) (rebuilt []digits.Image, atoms float64) {
	for _, d := range test {
		var out Output
		must.Succeed(m.Predict(&Input{d.Pixels}, &out))
		rebuilt = append(rebuilt, out.Rebuilt)
		for _, share := range out.Code {
			if share > 0 {
				atoms++
			}
		}
	}
	return rebuilt, atoms / float64(len(test))
}
