// Command denoising trains an autoencoder to take noise out of digits.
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

func main() {
	clean, noisy, restored := experiment()
	fmt.Printf("error of a pixel: noisy %.3f, restored %.3f\n", digits.Error(noisy, clean), digits.Error(restored, clean))
	figure.Save(figure.Sheet(16,
		figure.Images("Held-out digits", clean[:16]),
		figure.Images("With noise", noisy[:16]),
		figure.Images("Restored", restored[:16]),
	))
}

// experiment trains the net, and has it restore the test digits.
func experiment() (clean, noisy, restored []digits.Image) {
	training, test := digits.Load()
	examples := digits.Map(training, func(d digits.Digit) Example { return Example{Input{d.Pixels}} })
	m := New(1)
	must.Succeed(NewTrainer(m).Fit(context.Background(), examples))

	random := rand.New(rand.NewPCG(1, 0))
	for _, d := range test {
		in, out := Input{d.Pixels}, Output{}
		for p := range in.Pixels {
			in.Pixels[p] += 0.4 * float32(random.NormFloat64())
		}
		must.Succeed(m.Predict(&in, &out))
		noisy, restored = append(noisy, in.Pixels), append(restored, out.Restored)
	}
	return digits.Images(test), noisy, restored
}
