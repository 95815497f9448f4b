// Command halfspaces draws the regions that two and three levels of sign neurons pick out of the plane.
package main

import (
	"github.com/netc/netc/examples/gallery/internal/figure"
	"github.com/netc/netc/examples/gallery/internal/must"
)

//go:generate go tool netc build model.net --runtime github.com/netc/netc/runtime

func main() {
	figure.Save(
		figure.Regions("Two levels: an intersection", func(x, y float32) bool { return at(x, y).Convex > 0 }, nil, nil),
		figure.Regions("Three levels: a union of intersections", func(x, y float32) bool { return at(x, y).Union > 0 }, nil, nil),
	)
}

// model has no weights to train: they are all in its source.
var model = New(0)

func at(x, y float32) (out Output) {
	must.Succeed(model.Predict(&Input{Point: [2]float32{x, y}}, &out))
	return out
}
