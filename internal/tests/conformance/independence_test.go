package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/internal/commands/verify"
	"github.com/netc/netc/ir"
)

// poisons are what the elements that must not matter are made to hold. The first is an ordinary number.
var poisons = []float64{3, -9999, 1e9, 3e38, math.NaN(), math.Inf(1), math.Inf(-1)}

// independence is a net whose output y must not feel some steps of the input x. An input named step holds the first of those.
// Both have the time, or whatever plays its part, as their last axis.
type independence struct {
	name, body string
	spared     func(from int) int // how many steps of y must stay as they are when x is poisoned from some step on
	isRounded  bool               // they may differ by rounding, as a picture's do
}

const steps = 64

// cuts are the first steps to poison. Being next to each other, they cannot all fall between two tiles.
var cuts = []int{30, 31, 32}

func everyStep(int) int                   { return steps }
func stepsBefore(reach int) func(int) int { return func(from int) int { return from - reach } }

// causalLayer returns one of the ways to keep a window from seeing later steps, as a pipe over [channels, time].
func causalLayer(c chooser) string {
	width, taps := 16*c.between(2, 3), c.between(2, 5)
	return pick(c,
		fmt.Sprintf("causal_conv(%d, %d)", width, taps),
		fmt.Sprintf("causal_conv(%d, %d, dilation: 2)", width, taps),
		fmt.Sprintf("causal_conv(%d, %d, stream: true)", width, taps),
		fmt.Sprintf(`conv(%d, %d, pad: [[%d, 0]], pad_mode: "replicate")`, width, taps, taps-1),
		fmt.Sprintf("conv(%d, %d, pad: %d) |> slice(1, 0, %d)", width, taps, taps-1, steps),
		fmt.Sprintf("conv_transpose(%d, 6, stride: 2) |> slice(1, 0, %d) |> avgpool(2)", width, 2*steps),
	) + " |> " + pick(c, "relu", "gelu", "batchnorm")
}

func independences(c chooser) []independence {
	causal := func(name, shape, layers string) independence {
		return independence{name: name, body: fmt.Sprintf("input x [%s, %d]\noutput y = x |> %s", shape, steps, layers), spared: stepsBefore(0)}
	}
	padded := func(name, shape, body string) independence {
		const mask = "input step\nvalid = positions(%d) < step\n"
		return independence{name: name, body: fmt.Sprintf("input x [%s, %d]\n"+mask+"%s", shape, steps, steps, body), spared: everyStep}
	}
	const picture = "conv(32, 3, pad: 1) |> relu |> conv(32, 3, pad: 1) |> relu"
	return []independence{
		causal("raw", "64", "causal_conv(64, 3)"),
		causal("stack", "8", strings.Join([]string{causalLayer(c), causalLayer(c), causalLayer(c), causalLayer(c)}, " |> ")),
		causal("spectrogram", "2, 12", "conv(32, 1) |> pad([[0, 0], [2, 0]]) |> conv(32, 3, pad: [1, 0])"),
		causal("banded", "2, 12", "conv(32, 1) |> conv(32, 3, pad: [[1, 1], [2, 0]]) |> relu |> mean(1)"),
		causal("cropped", "2, 12", fmt.Sprintf("conv(32, 1) |> conv(32, 3, pad: [1, 2]) |> slice(2, 0, %d)", steps)),
		causal("delayed", "2, 12", fmt.Sprintf("pad([[0, 0], [2, 0]]) |> slice(2, 0, %d) |> %s", steps, picture)),
		causal("recurrent", "8", "conv(32, 1) |> causal_conv(32, 3) |> transpose |> gru(8) |> transpose"),
		causal("attending", "8", "transpose |> encoder(2, 16, causal: true) |> transpose"),
		causal("paired", "48", "upsample(2) |> transpose |> encoder(1, 16, causal: true, norm_first: true) |> transpose |> avgpool(2)"),
		padded("keys", "8", "output y = attention(conv(x, 8, 1)[:, :4] |> transpose, 2, transpose(x), padding: 1 - valid) |> transpose"),
		padded("pooled", "8", "h = x |> conv(32, 1) |> conv(32, 5)\noutput y = sum(where(valid[4:], h, 0), 1, keep: true)"),
		padded("lines", "2, 12", "output y = where(valid, x, 0) |> "+picture),
		padded("taken", "8", "input rows [n <= 9]\noutput y = take(concat(transpose(x), broadcast(reshape(rows, -1, 1), n, 8)), [0, 1] + 0 * step) |> transpose"),
		{name: "sliced", body: "input x [8, 64]\noutput y = mean((x |> conv(32, 1) |> conv(32, 5))[:, :26], 1, keep: true)", spared: everyStep},
		{name: "centred", body: "input x [32, 12, 64]\noutput y = conv(x, 32, 3, pad: 1)", spared: stepsBefore(1)},
		{name: "picture", body: "input x [2, 12, 64]\noutput y = x |> " + picture, spared: stepsBefore(2), isRounded: true},
		{name: "ragged", body: "input x [2, h <= 40, 64]\noutput y = x |> " + picture, spared: stepsBefore(2), isRounded: true},
		{name: "upsampled", body: "input x [3, 64]\noutput y = upsample(x, 2, \"bilinear\")", spared: func(from int) int { return 2*from - 1 }},
		{name: "neurons", spared: stepsBefore(0), body: `input x [64]
			neurons dense_part [64]: tanh
			neurons y [64]
			for i in range(64) { x[:i + 1] -> dense_part[i]; dense_part[maximum(i - 2, 0):i + 1] -> y[i] }
			output y`},
	}
}

// TestIndependence poisons the later steps, the padding or the hidden keys of one example, and all of another.
func TestIndependence(t *testing.T) {
	t.Parallel()
	nets := independences(chooser{rand.New(rand.NewPCG(*firstSeed, 9))})
	var cases []*testCase
	for _, net := range nets {
		model := compile(t, "net Independent {\n"+net.body+"\n}")
		model.Name = net.name
		cases = append(cases, newCase(model, *firstSeed, 3))
	}
	run(t, cases, func(t *testing.T, i int, runners []*verify.Runner) {
		for _, r := range runners {
			nets[i].check(t, cases[i], r, 1, cuts[1])
			for _, from := range cuts {
				nets[i].check(t, cases[i], r, 3, from)
			}
		}
	})
}

func (net independence) check(t *testing.T, c *testCase, r *verify.Runner, batch, from int) {
	x, y := c.Model.Inputs[0], c.Model.Outputs[0].To
	if i := slices.IndexFunc(c.Model.Inputs, func(v *ir.Variable) bool { return v.Name == "step" }); i >= 0 {
		c.Values[c.Model.Inputs[i]] = slices.Repeat([]float64{float64(from)}, 3)
	}
	clean := c.Values[x]
	defer func() { c.Values[x] = clean }()
	want := r.Predict(batch)[y]
	size, length := c.Shape(y).Len(), y.Shape[len(y.Shape)-1].Size
	for _, poison := range poisons {
		c.Values[x] = poisoned(clean, c.Shape(x).Len(), from, poison)
		for i, got := range r.Predict(batch)[y] {
			example := i / size
			if example == 1 || example == 0 && i%length >= net.spared(from) {
				continue
			}
			isClose := net.isRounded && example == 0 && math.Abs(got-want[i]) <= valueTolerance
			if !isClose && math.Float64bits(got) != math.Float64bits(want[i]) {
				t.Fatalf("%s, batch of %d, with %v: step %d of example %d is %v, not %v\n%s", r.Target, batch, poison, i%length, example, got, want[i], c.Model.Doc)
			}
		}
	}
}

// poisoned spoils the later steps of the first example and all of the second, and leaves the third alone.
func poisoned(clean []float64, size, from int, poison float64) []float64 {
	values := slices.Clone(clean)
	for i := range 2 * size {
		if i >= size || i%steps >= from {
			values[i] = poison
		}
	}
	return values
}
