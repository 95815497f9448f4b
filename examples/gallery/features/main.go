// Command features separates two spirals with fixed features and with a learned hidden layer, and draws the boundaries.
package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/plot/plotter"

	"github.com/netc/netc/examples/gallery/internal/figure"
	"github.com/netc/netc/examples/gallery/internal/must"
)

//go:generate go tool netc build model.net --runtime github.com/netc/netc/runtime

const runs = 10

var names = [...]string{"Fixed cosines", "Fixed radial bases", "Learned tanh layer"}

func main() {
	training, test := spirals(500, 1), spirals(2000, 2)
	var arms [2]plotter.XYs
	for _, e := range training {
		arms[e.Arm] = append(arms[e.Arm], plotter.XY{X: float64(e.Point[0]), Y: float64(e.Point[1])})
	}
	var panels []figure.Panel
	m, mean := train(training, 1), meanAccuracies(training, test)
	for k, accuracy := range accuracies(m, test) {
		fmt.Printf("%s: %.1f%% of held-out points, as the mean of %d seeds\n", names[k], mean[k], runs)
		decide := func(x, y float32) bool { return decisions(m, Input{Point: [2]float32{x, y}})[k] }
		panels = append(panels, figure.Regions(fmt.Sprintf("%s: %.1f%%", names[k], accuracy), decide, arms[1], arms[0]))
	}
	figure.Save(panels...)
}

// spirals draws noisy points from two arms that each wind one and a half times round the origin.
func spirals(count int, seed uint64) []Example {
	random, examples := rand.New(rand.NewPCG(seed, 0)), make([]Example, count)
	for i := range examples {
		arm, radius := i%2, 0.9*math.Sqrt(random.Float64())
		sin, cos := math.Sincos(math.Pi * (3*radius/0.9 + float64(arm)))
		x, y := radius*cos+0.04*random.NormFloat64(), radius*sin+0.04*random.NormFloat64()
		examples[i] = Example{Input: Input{Point: [2]float32{float32(x), float32(y)}}, Arm: int32(arm)}
	}
	return examples
}

// train draws the fixed features, and the starting weights, from a seed.
func train(examples []Example, seed uint64) *Model {
	m := New(seed)
	must.Succeed(NewTrainer(m).Fit(context.Background(), examples))
	return m
}

// decisions reports whether each classifier chooses the second arm.
func decisions(m *Model, in Input) [len(names)]bool {
	var out Output
	must.Succeed(m.Predict(&in, &out))
	return [...]bool{out.Cosine[0] > 0, out.Radial[0] > 0, out.Learned[0] > 0}
}

func accuracies(m *Model, test []Example) (percent [len(names)]float64) {
	for _, e := range test {
		for k, isSecond := range decisions(m, e.Input) {
			if isSecond == (e.Arm == 1) {
				percent[k] += 100 / float64(len(test))
			}
		}
	}
	return percent
}

func meanAccuracies(training, test []Example) (mean [len(names)]float64) {
	for seed := range uint64(runs) {
		for k, percent := range accuracies(train(training, seed+1), test) {
			mean[k] += percent / runs
		}
	}
	return mean
}
