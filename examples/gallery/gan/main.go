// Command gan trains a generative adversarial network, and draws the digits that it makes up.
package main

import (
	"context"
	"math/rand/v2"

	"github.com/netc/netc/examples/gallery/internal/digits"
	"github.com/netc/netc/examples/gallery/internal/figure"
	"github.com/netc/netc/examples/gallery/internal/must"
)

//go:generate go tool netc build model.net --runtime github.com/netc/netc/runtime

func main() {
	training, _ := digits.Load()
	forged := generate(train(training), 32)
	var nearest []digits.Image
	for _, image := range forged {
		d, _ := digits.Nearest(training, image)
		nearest = append(nearest, d.Pixels)
	}
	figure.Save(
		figure.Sheet(8, figure.Images("Generated", forged)),
		figure.Sheet(8, figure.Images("The nearest training digit to each", nearest)),
	)
}

func train(training []digits.Digit) *Model {
	m := New(1)
	examples := digits.Map(training, func(d digits.Digit) Example { return Example{Input{d.Pixels}} })
	must.Succeed(NewTrainer(m).Fit(context.Background(), examples))
	return m
}

func generate(m *Model, count int) (images []digits.Image) {
	random := rand.New(rand.NewPCG(1, 0))
	for range count {
		var in GenerateInput
		for i := range in.Seed {
			in.Seed[i] = float32(random.NormFloat64())
		}
		var out GenerateOutput
		must.Succeed(m.Generate(&in, &out))
		images = append(images, out.Image)
	}
	return images
}
