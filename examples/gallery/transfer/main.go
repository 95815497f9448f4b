// Command transfer trains a net on five classes of Fashion-MNIST, and measures what that is worth for learning the
// other five from a few pictures.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"github.com/netc/netc/examples/gallery/internal/figure"
	"github.com/netc/netc/examples/gallery/internal/must"
	"github.com/netc/netc/examples/gallery/transfer/clothes"
)

//go:generate go tool netc build model.net --runtime github.com/netc/netc/runtime

const (
	seeds = 10
	shown = 2000 // the pictures that each training on the new classes sees, with repeats
)

func main() {
	folder := flag.String("data", "/usr/share/datasets/fashion-mnist", "the `folder` of Fashion-MNIST's four .gz files")
	flag.Parse()
	training, test := must.Get(readFashion(*folder, "train")), must.Get(readFashion(*folder, "t10k"))
	figure.Save(
		compare("From garments to shoes, shirts and bags", training, test, []int{0, 1, 2, 3, 4}),
		compare("From some garments and shoes to the rest", training, test, []int{0, 1, 2, 5, 7}),
	)
}

// compare pretrains on the old classes, and then learns the others with and without that net.
func compare(title string, training, test classes, old []int) figure.Panel {
	oldTraining, newTraining := training.split(old)
	oldTest, newTest := test.split(old)
	pretrained := fromScratch(oldTraining, 0, 2)
	fmt.Printf("%s, with %.1f%% on the old classes\n", title, oldTest.accuracy(clothesClassifier(pretrained)))

	scratch, transfer := figure.Series{Name: "from scratch"}, figure.Series{Name: "transferred"}
	for _, count := range []int{1, 3, 10, 30} {
		var without, with, gains []float64
		for seed := range uint64(seeds) {
			few, epochs := newTraining.few(count, rand.New(rand.NewPCG(seed, 1))), shown/(5*count)
			without = append(without, newTest.accuracy(clothesClassifier(fromScratch(few, seed, epochs))))
			with = append(with, newTest.accuracy(tunedClassifier(fineTune(pretrained, few, seed, epochs))))
			gains = append(gains, with[seed]-without[seed])
		}
		scratch.Add(float64(count), stat.Mean(without, nil))
		transfer.Add(float64(count), stat.Mean(with, nil))
		gain, deviation := stat.MeanStdDev(gains, nil)
		fmt.Printf("%4d of each class: %.1f%% from scratch, %.1f%% transferred, a gain of %+.1f ± %.1f\n",
			count, scratch.Last(), transfer.Last(), gain, stat.StdErr(deviation, seeds))
	}
	panel := figure.Lines("Pictures of each new class", "Accuracy on the test set (%)", transfer, scratch)
	panel.Title.Text = title
	return panel
}

func fromScratch(c classes, seed uint64, epochs int) *clothes.Model {
	m := clothes.New(seed)
	trainer := clothes.NewTrainer(m, clothes.WithSeed(seed), clothes.WithEpochs(epochs))
	must.Succeed(trainer.Fit(context.Background(), examples(c, func(p *picture, label int32) clothes.Example {
		return clothes.Example{Input: clothes.Input{Image: *p}, Label: label}
	})))
	return m
}

// fineTune starts from the convolutions of a model. Its dense layers would fit too, but they serve the old classes.
func fineTune(pretrained *clothes.Model, c classes, seed uint64, epochs int) *Model {
	var weights bytes.Buffer
	must.Get(pretrained.WriteTo(&weights))
	m, _, err := Transfer(&weights, seed, "hidden", "logits")
	must.Succeed(err)
	trainer := NewTrainer(m, WithSeed(seed), WithEpochs(epochs))
	must.Succeed(trainer.Fit(context.Background(), examples(c, func(p *picture, label int32) Example {
		return Example{Input{*p}, label}
	})))
	return m
}

func clothesClassifier(m *clothes.Model) func(*picture) int32 {
	return func(p *picture) int32 {
		var out clothes.Output
		must.Succeed(m.Predict(&clothes.Input{Image: *p}, &out))
		return out.Guess
	}
}

func tunedClassifier(m *Model) func(*picture) int32 {
	return func(p *picture) int32 {
		var out Output
		must.Succeed(m.Predict(&Input{*p}, &out))
		return out.Guess
	}
}
