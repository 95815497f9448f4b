// Command contractive trains an autoencoder with and without a penalty on its Jacobian, and draws the filters of both.
package main

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/netc/netc/examples/gallery/internal/digits"
	"github.com/netc/netc/examples/gallery/internal/figure"
	"github.com/netc/netc/examples/gallery/internal/must"
)

//go:generate go tool netc build model.net --runtime github.com/netc/netc/runtime

const penalty = 0.1

func main() {
	training, test := digits.Load()
	var sheets []figure.Panel
	for _, strength := range []float32{0, penalty} {
		m := train(training, strength)
		fmt.Printf("penalty %v: sensitivity %.3f, error of a pixel %.3f\n", strength, sensitivity(m, test), pixelError(m, test))
		filters := digits.Rows(must.Get(m.Weight("code.weight")))
		sheets = append(sheets, figure.Sheet(8, figure.Weights(fmt.Sprint("Filters with a penalty of ", strength), filters)))
	}
	figure.Save(sheets...)
}

func train(training []digits.Digit, strength float32) *Model {
	m := New(1)
	examples := digits.Map(training, func(d digits.Digit) Example { return Example{Input{d.Pixels}, strength} })
	must.Succeed(NewTrainer(m).Fit(context.Background(), examples))
	return m
}

func predict(m *Model, pixels digits.Image) (out Output) {
	must.Succeed(m.Predict(&Input{pixels}, &out))
	return out
}

func pixelError(m *Model, test []digits.Digit) float64 {
	rebuilt := digits.Map(test, func(d digits.Digit) digits.Image { return predict(m, d.Pixels).Rebuilt })
	return digits.Error(rebuilt, digits.Images(test))
}

// sensitivity is how far noise moves a code, as a share of the distance to the code of another digit.
// A net cannot lower it by merely shrinking all codes.
func sensitivity(m *Model, test []digits.Digit) float64 {
	random := rand.New(rand.NewPCG(1, 0))
	var moved, apart float64
	for i, d := range test[1:] {
		noisy := d.Pixels
		for p := range noisy {
			noisy[p] += 0.1 * float32(random.NormFloat64())
		}
		own, shaken, other := predict(m, d.Pixels), predict(m, noisy), predict(m, test[i].Pixels)
		moved += digits.Distance(own.Code[:], shaken.Code[:])
		apart += digits.Distance(own.Code[:], other.Code[:])
	}
	return moved / apart
}
