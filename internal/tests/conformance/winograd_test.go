package conformance

import (
	"fmt"
	"testing"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/plan"
)

// TestRandomWinograd has convolutions that are wide enough to be shortened, with tiles that seldom come out even.
func TestRandomWinograd(t *testing.T) {
	t.Parallel()
	cases := randomCases(t, (*graphs+7)/8, func(w *netWriter) {
		w.smooth = true
		channels, sizes := 16*w.between(1, 2), []int{w.between(11, 17), w.between(11, 17)}
		switch w.between(0, 4) {
		case 0, 1:
			sizes = []int{w.between(30, 90)}
		case 2:
			channels, sizes = 16, []int{5, w.between(7, 9), w.between(7, 12)}
		}
		x := w.let("conv(%s, %d, 1)", w.begin("Shortened", append([]int{3}, sizes...)...), channels)
		y := w.let(`conv(%s, %d, %d, pad: "same") |> %s |> %s`, x, channels, w.between(3, 5), w.batchnorm(), w.activation())
		dilation := w.between(1, max(sizes[0]/5, 1))
		y = w.let(`(conv(%s, %d, 3, pad: %d, dilation: %[3]d%s) + %s) |> %s`, y, channels, dilation, w.weightOptions(), x, w.activation())
		y = w.let(pick(w.chooser, "conv(%s, 29, 3)", "conv(%s, 32, 5, stride: 2, pad: 2)", "conv_transpose(%s, 16, 4, stride: 2) |> tanh"), y)
		w.finish(w.let("flatten(%s) |> dense(3)", y), 2) // no window of a sequence is shortened if an output keeps its steps
	}, 2, 1)
	for _, c := range cases {
		if !shortens(c.Model) {
			t.Errorf("nothing in this net is shortened:\n%s", c.Model.Doc)
		}
	}
	conform(t, cases)
}

// TestStridedWinograd has phases of one, two and three taps, tiles that overhang, and patches at the edges of run-time sides.
func TestStridedWinograd(t *testing.T) {
	t.Parallel()
	var cases []*testCase
	for i, body := range []string{
		"input x [2, 17, 22]; h = conv(x, 64, 1); output y = h |> conv(64, 3, stride: 2, pad: 1) |> silu",
		"input x [2, 16, w <= 21]; h = conv(x, 48, 1); output y = h |> conv(32, 5, stride: 2, pad: 2) |> tanh",
		"input x [2, h <= 11, w <= 20]; a = conv(x, 64, 1); output y = a |> conv(64, 3, pad: 1) |> relu |> conv(72, 1)",
		"input x [2, 200]; h = conv(x, 96, 1) |> groupnorm(4); output y = h |> conv(80, 7, stride: 3)",
	} {
		c := newCase(compile(t, fmt.Sprintf("net Strided%d { %s }", i, body)), *firstSeed, 1, 2)
		if !shortens(c.Model) {
			t.Errorf("nothing is shortened: %s", body)
		}
		cases = append(cases, c)
	}
	conform(t, cases)
}

// TestScreenedPictures has a run-time width, and examples for the direct program beside an ordinary one.
func TestScreenedPictures(t *testing.T) {
	t.Parallel()
	model := compile(t, `net Screened {
	input x [2, 14, w <= 40]
	target t [16, 14, w]
	output y = x |> conv(16, 1) |> tanh |> conv(16, 5, pad: 2)
	loss mse(y, t)
	train sgd(rate: 0.1), batch: 2
}`)
	if plans := passes.Compile(model, &plan.CPU, nil); plans.Direct == nil {
		t.Fatal("the net has no direct program")
	}
	c := newCase(model, 1, 3, 1, 2)
	x := model.Inputs[0]
	c.Values[x][0] = -9999
	c.Values[x][2*c.Shape(x).Len()-1] = 600
	conform(t, []*testCase{c})
}

func shortens(model *ir.Model) bool {
	sizes := map[string]int{}
	passes.Compile(model, &plan.CPU, func(_, pass string, result fmt.Stringer) {
		if p, isGraph := result.(ir.Program); isGraph {
			sizes[pass] += len(p.Nodes())
		}
	})
	return sizes["winograd"] > sizes["specialise"]
}
