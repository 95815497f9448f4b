package conformance

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/netc/netc/ir"
)

// TestRandomSequenceNets covers run-time lengths, embeddings, recurrence and attention.
func TestRandomSequenceNets(t *testing.T) {
	t.Parallel()
	conform(t, sequenceCases(t, (*graphs+1)/2))
}

func sequenceCases(t *testing.T, count uint64) (cases []*testCase) {
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		model := compile(t, sequenceNet(chooser{rand.New(rand.NewPCG(seed, 5))}))
		model.Name = fmt.Sprint("seed", seed)
		cases = append(cases, newCase(model, seed, 3, 1, 8))
	}
	return cases
}

func sequenceNet(c chooser) string {
	var b strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&b, "\t"+format+"\n", args...) }
	length, width := pick(c, "n <= ", "n <= ", "")+fmt.Sprint(9+c.IntN(14)), func() int { return c.size(pick(c, 9, 9, 40)) }
	if c.IntN(2) == 0 {
		line("input x [%s, %d]", length, width())
		line("v0 = x")
	} else {
		line("input x [%s] %s", length, pick(c, "byte", "class(7)", "class(300)"))
		line("v0 = embedding(x, %d)", width())
	}
	layers := 1 + c.IntN(3)
	for i := range layers {
		heads, truth := 1+c.IntN(3), pick(c, "true", "false")
		line("v%d = %s", i+1, strings.ReplaceAll(pick(c,
			fmt.Sprintf("lstm(X, %d, bidirectional: %s)", width(), truth),
			fmt.Sprintf("gru(X, %d%s)", width(), pick(c, "", ", layers: 2, dropout: 0.2")),
			fmt.Sprintf("rnn(X, %d, bidirectional: %s)", width(), truth),
			fmt.Sprintf("gated(X, %d)", width()),
			fmt.Sprintf("X |> dense(%d) |> attention(%d, causal: %s)", heads*width(), heads, truth),
			fmt.Sprintf("X |> dense(%d) |> learned_positions |> encoder(%d, %d, gelu, norm_first: %s)", heads*(3+width()), heads, width(), truth),
			fmt.Sprintf("X |> transpose |> conv(%d, 3, stride: %d, pad: %d) |> tanh |> transpose", width(), 1+c.IntN(2), 1+c.IntN(2)),
			fmt.Sprintf("X |> transpose |> conv_transpose(%d, %d, stride: 2) |> avgpool(2) |> transpose", width(), 2+c.IntN(2)),
			"concat(X[-1:], sinusoidal_positions(X)[::-1], X[:1])",
		), "X", fmt.Sprint("v", i)))
	}
	line("output steps = v%d", layers)
	line("target label class(3)")
	line("output y = %s |> dense(3)", pick(c, "steps[-1]", "mean(steps, axis: 0)", "steps[0] + sum(steps * softmax(steps, axis: 0), axis: 0)"))
	line("loss cross_entropy(y, label)")
	line("train momentum(rate: 0.05), batch: %d", c.size(70))
	return `layer gated(x, units) {
	scan v in x {
		state h [units] = 0.5
		keep = concat(v, h) |> dense(units) |> sigmoid
		fresh = concat(v, keep * h) |> dense(units) |> softmax
		update h = keep * h + (1 - keep) * fresh
	}
	return h + keep
}

net Sequence {
` + b.String() + "}\n"
}

func TestImagesOfAnySize(t *testing.T) {
	t.Parallel()
	model := imagesOfAnySize(t)
	conform(t, []*testCase{newCase(model, 1, 3, 1), newCase(model, 2, 2), newCase(model, 3, 5)})
}

func imagesOfAnySize(t *testing.T) *ir.Model {
	return compile(t, `net Images {
	input image [3, h <= 21, w <= 26]
	target wanted [2, h, w]
	fine = image |> conv(18, 3, pad: 1) |> batchnorm |> tanh
	coarse = fine |> avgpool(2) |> depthwise_conv(3, stride: 2, pad: 1) |> upsample(2) |> conv(5, 2) |> silu
	summary = coarse |> global_avgpool |> dense(2)
	output painted = conv(fine, 2, 1) + reshape(summary, 2, 1, 1)
	output rough = coarse
	loss mse(painted, wanted)
	train sgd(rate: 0.1), batch: 4
}`)
}

// TestMixedLengths checks batches whose examples differ in length, streams, and sparse updates.
func TestMixedLengths(t *testing.T) {
	t.Parallel()
	newWorkspace(t).test("ragged", "testdata/ragged/model.net")
}

// TestWideRecurrence has weights in several panels, which one example reads forwards and backwards in turn.
func TestWideRecurrence(t *testing.T) {
	t.Parallel()
	model := compile(t, "net Wide { input x [4, 3]; output y = gru(x, 330, bidirectional: true) }")
	conform(t, []*testCase{newCase(model, 1, 1, 2)})
}

// TestTakingAlongARunTimeLength has indices from the end, and beyond either end.
func TestTakingAlongARunTimeLength(t *testing.T) {
	t.Parallel()
	model := compile(t, `net Taking {
	input x [3, n <= 9, 5]
	input at [4]
	target wanted [3, 4, 5]
	output y = take(dense(x, 5), floor(4 * at), axis: 1)
	loss mse(where(y == y, y, 0), wanted)
	train sgd(rate: 0.1)
}`)
	conform(t, []*testCase{newCase(model, 1, 3, 1), newCase(model, 2, 2)})
}
