package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/pairing"
)

// TestPairs checks layers that take their terms in pairs, on weights that give the features very different sizes.
func TestPairs(t *testing.T) {
	t.Parallel()
	var cases []*testCase
	for i, body := range []string{
		"input x [11, 100]; a = layernorm(x); b = dense(a, 130); output y = b |> gelu |> dense(97)",
		"input x [n <= 13, 96]; a = layernorm(x); b = dense(a, 96); output y = b |> silu |> dense(96)",
		"input x [3, 1600]; a = layernorm(x); b = dense(a, 96); output y = relu(b)", // too long for one call
	} {
		c := newCase(compile(t, fmt.Sprintf("net Pairs%d { %s }", i, body)), *firstSeed, 1, 3)
		if pairing.Count(c.Model) == 0 {
			t.Errorf("no layer is in pairs: %s", body)
		}
		c.skew(rand.New(rand.NewPCG(*firstSeed, uint64(i))), "a", scaleUnit, "b", scaleInput)
		c.weight("b.bias")[0] = -1e6 // which shuts the unit off
		cases = append(cases, c)
	}
	conform(t, cases)
}

// TestPairsInAttention does the same for the scores, and for the layer that takes the heads' means.
func TestPairsInAttention(t *testing.T) {
	t.Parallel()
	const net = `net Attending%d {
		input x [%s, 96]
		a = layernorm(x)
		q = dense(a, 96)
		k = dense(a, 96)
		v = dense(a, 96)
		output y = attend(q, k, v, %s) |> dense(96)
	}`
	var cases []*testCase
	for i, test := range []struct {
		steps, options string
		paired         int
	}{
		{"130", "heads: 2", 5},
		{"n <= 140", "causal: true, padding: x[:, 0] > 0.5", 5},
		{"7", "heads: 6", 4}, // too few keys and features for the scores
	} {
		c := newCase(compile(t, fmt.Sprintf(net, i, test.steps, test.options)), *firstSeed, 1, 2)
		if got := pairing.Count(c.Model); got != test.paired {
			t.Errorf("with %s, %d products are in pairs and not %d", test.options, got, test.paired)
		}
		random := rand.New(rand.NewPCG(*firstSeed, uint64(i)))
		c.skew(random, "q", scaleUnit, "k", scaleUnit)
		c.skew(random, "v", scaleUnit, "y", scaleInput)
		cases = append(cases, c)
	}
	conform(t, cases)
}

// scaling multiplies all of a layer's weights that make or read one of some features.
type scaling func(weight, bias []float64, feature, features int, factor float64)

func scaleUnit(weight, bias []float64, feature, features int, factor float64) {
	bias[feature] *= factor
	inputs := len(weight) / features
	floats.Scale(factor, weight[feature*inputs:][:inputs])
}

func scaleInput(weight, _ []float64, feature, features int, factor float64) {
	for i := feature; i < len(weight); i += features {
		weight[i] *= factor
	}
}

// skew scales each feature of one layer by up to a million either way, and has another undo that.
func (c *testCase) skew(random *rand.Rand, first string, scale scaling, second string, undo scaling) {
	features := len(c.weight(first + ".bias"))
	for feature := range features {
		factor := math.Ldexp(1, random.IntN(41)-20)
		scale(c.weight(first+".weight"), c.weight(first+".bias"), feature, features, factor)
		undo(c.weight(second+".weight"), c.weight(second+".bias"), feature, features, 1/factor)
	}
}

func (c *testCase) weight(name string) []float64 {
	i := slices.IndexFunc(c.Model.Weights, func(v *ir.Variable) bool { return v.Name == name })
	return c.Values[c.Model.Weights[i]]
}

// TestPairsKeepSmallRows checks that a row far below the size that a norm allows keeps its digits, and zeros stay zeros.
func TestPairsKeepSmallRows(t *testing.T) {
	t.Parallel()
	const features = 96
	var cases []*testCase
	for i, input := range []string{"rms_norm(x)", "where(abs(x[:, :1]) < 1e-20, 0, layernorm(x))"} {
		c := newCase(compile(t, fmt.Sprintf(`net Small%d {
			input x [4, 96]
			a = %s |> dense(96, bias: false)
			b = a * silu(a) |> dense(96, bias: false)
			output y = b / maximum(greatest(abs(b), 1, keep: true), 1e-30)
		}`, i, input)), *firstSeed, 1)
		if got := pairing.Count(c.Model); got != 2 {
			t.Errorf("%d layers after %s are in pairs", got, input)
		}
		for row, scale := range []float64{0, 0x1p-30, 0x1p-16} {
			floats.Scale(scale, c.Values[c.Model.Inputs[0]][row*features:][:features])
		}
		cases = append(cases, c)
	}
	conform(t, cases)
}

func TestNoPairsWithoutAKnownSize(t *testing.T) {
	for _, layers := range []string{"dense(96) |> relu", "layernorm |> exp", "batchnorm"} {
		source := strings.ReplaceAll("net Plain { input x [96, 96]; output y = x |> LAYERS |> dense(96) }", "LAYERS", layers)
		if pairing.Count(compile(t, source)) > 0 {
			t.Errorf("the layer after %s is in pairs", layers)
		}
	}
}
