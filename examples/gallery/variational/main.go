// Command variational trains a variational autoencoder, and draws its plane of digits.
package main

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/netc/netc/examples/gallery/internal/digits"
	"github.com/netc/netc/examples/gallery/internal/figure"
	"github.com/netc/netc/examples/gallery/internal/must"
)

//go:generate go tool netc build model.net --runtime github.com/netc/netc/runtime

const gridSide = 10

func main() {
	training, test := digits.Load()
	m := train(training)
	classes := make([]figure.Series, 10)
	for _, d := range test {
		point, class := encode(m, d.Pixels), &classes[d.Label]
		class.Name = fmt.Sprint(d.Label)
		class.Add(float64(point[0]), float64(point[1]))
	}
	figure.Save(
		figure.Scatter("Held-out digits, encoded", "", classes...),
		figure.Sheet(gridSide, figure.Images("Points of the same plane, decoded", decodeGrid(m))),
	)
}

func train(training []digits.Digit) *Model {
	m := New(1)
	examples := digits.Map(training, func(d digits.Digit) Example { return Example{Input{d.Pixels}} })
	must.Succeed(NewTrainer(m).Fit(context.Background(), examples))
	return m
}

func encode(m *Model, pixels digits.Image) [2]float32 {
	var out Output
	must.Succeed(m.Predict(&Input{pixels}, &out))
	return out.Centre
}

// decodeGrid decodes a point in each of the cells, equally likely under N(0, 1), of a grid. It starts at the top left.
func decodeGrid(m *Model) (images []digits.Image) {
	middle := func(cell int) float32 { return float32(distuv.UnitNormal.Quantile((float64(cell) + 0.5) / gridSide)) }
	for row := range gridSide {
		for column := range gridSide {
			var out DecodeOutput
			must.Succeed(m.Decode(&DecodeInput{Point: [2]float32{middle(column), -middle(row)}}, &out))
			images = append(images, out.Image)
		}
	}
	return images
}
