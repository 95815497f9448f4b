package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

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
		if !pairing.Applies(c.Model) {
			t.Errorf("no layer is in pairs: %s", body)
		}
		c.skew(rand.New(rand.NewPCG(*firstSeed, uint64(i))))
		cases = append(cases, c)
	}
	conform(t, cases)
}

// skew scales each feature of the norm a by up to a million either way, and the weights of b that read it back again.
// It shuts off one of b's units with a large bias.
func (c *testCase) skew(random *rand.Rand) {
	named := map[string][]float64{}
	for _, v := range c.Model.Weights {
		named[v.Name] = c.Values[v]
	}
	features := len(named["a.weight"])
	for k := range features {
		factor := math.Ldexp(1, random.IntN(41)-20)
		named["a.weight"][k] *= factor
		named["a.bias"][k] *= factor
		for i := k; i < len(named["b.weight"]); i += features {
			named["b.weight"][i] /= factor
		}
	}
	named["b.bias"][0] = -1e6
}

func TestNoPairsWithoutAKnownSize(t *testing.T) {
	for _, layers := range []string{"dense(96) |> relu", "rms_norm", "layernorm |> exp", "batchnorm"} {
		source := strings.ReplaceAll("net Plain { input x [96, 96]; output y = x |> LAYERS |> dense(96) }", "LAYERS", layers)
		if pairing.Applies(compile(t, source)) {
			t.Errorf("the layer after %s is in pairs", layers)
		}
	}
}
