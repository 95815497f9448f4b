// Command stacked trains two autoencoders layer by layer without labels, and then fine-tunes their stack with a few.
package main

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/netc/netc/examples/gallery/internal/digits"
	"github.com/netc/netc/examples/gallery/internal/figure"
	"github.com/netc/netc/examples/gallery/internal/must"
	"github.com/netc/netc/examples/gallery/stacked/first"
	"github.com/netc/netc/examples/gallery/stacked/second"
)

//go:generate go tool netc build model.net --runtime github.com/netc/netc/runtime

const labels, runs = 100, 10

func main() {
	pretrained, scratch := experiment()
	fmt.Printf("held-out accuracy with %d labels: %.1f%% pretrained, %.1f%% from scratch\n", labels, pretrained.Last(), scratch.Last())
	figure.Save(figure.Lines("Epochs with labels", "Held-out accuracy (%)", pretrained, scratch))
}

// experiment returns the accuracy after each epoch, as a mean over runs that each have other labelled digits.
func experiment() (pretrained, scratch figure.Series) {
	training, test := digits.Load()
	stack := pretrain(training)
	var withStack, without []figure.Series
	for run := range runs {
		seed, labelled := uint64(run), training[run*labels:][:labels]
		m, _, err := Transfer(weights(stack), seed)
		must.Succeed(err)
		withStack = append(withStack, fineTune(m, labelled, test))
		without = append(without, fineTune(New(seed), labelled, test))
	}
	return figure.Mean("pretrained", withStack), figure.Mean("from scratch", without)
}

// pretrain sees no labels. Transfer takes the layers whose names and shapes agree, and starts the rest afresh.
func pretrain(training []digits.Digit) *second.Model {
	lower := first.New(1)
	must.Succeed(first.NewTrainer(lower).Fit(context.Background(), digits.Map(training, func(d digits.Digit) first.Example {
		return first.Example{Input: first.Input{Pixels: d.Pixels}}
	})))
	upper, _, err := second.Transfer(weights(lower), 1)
	must.Succeed(err)
	must.Succeed(second.NewTrainer(upper).Fit(context.Background(), digits.Map(training, func(d digits.Digit) second.Example {
		return second.Example{Input: second.Input{Pixels: d.Pixels}}
	})))
	return upper
}

func weights(m io.WriterTo) io.Reader {
	var file bytes.Buffer
	must.Get(m.WriteTo(&file))
	return &file
}

func fineTune(m *Model, labelled, test []digits.Digit) (curve figure.Series) {
	measure := OnProgress(func(p Progress) {
		if p.Done == p.Examples {
			curve.Add(float64(p.Epoch), accuracy(m, test))
		}
	})
	examples := digits.Map(labelled, func(d digits.Digit) Example { return Example{Input{d.Pixels}, d.Label} })
	must.Succeed(NewTrainer(m, measure).Fit(context.Background(), examples))
	return curve
}

func accuracy(m *Model, test []digits.Digit) (percent float64) {
	for _, d := range test {
		var out Output
		if must.Succeed(m.Predict(&Input{d.Pixels}, &out)); out.Guess == d.Label {
			percent += 100 / float64(len(test))
		}
	}
	return percent
}
