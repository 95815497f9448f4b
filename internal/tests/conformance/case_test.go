package conformance

import (
	"cmp"
	"math/rand/v2"
	"testing"

	"github.com/netc/netc/internal/commands/verify"
	"github.com/netc/netc/ir"
)

// testCase is a model with weights and examples.
type testCase struct{ verify.Trial }

// newCase draws any lengths, weights near their starting values, and normal inputs.
func newCase(model *ir.Model, seed uint64, batches ...int) *testCase {
	return newCaseOf(model, nil, seed, batches...)
}

// newCaseOf is newCase with lengths of the caller's choice, unless that is nil.
func newCaseOf(model *ir.Model, length func(least, bound int) int, seed uint64, batches ...int) *testCase {
	c := &testCase{verify.Trial{Model: model, Values: verify.Values{}, Batches: batches, Seed: 7, IsThorough: true, AllowsNaN: true, Floor: 0.1}}
	random := rand.New(rand.NewPCG(seed, 2))
	if length == nil {
		length = func(least, bound int) int { return least + random.IntN(bound+1-least) }
	}
	c.DrawLengths(length)
	for _, v := range model.Weights {
		for range v.Shape.Len() {
			w := v.Init.Mean + (2*random.Float64()-1)*cmp.Or(v.Init.Uniform+v.Init.Normal, 0.2)
			c.Values[v] = append(c.Values[v], float64(float32(w)))
		}
	}
	c.DrawExamples(random, func(v *ir.Variable) float64 {
		if v.Role == ir.Target {
			return random.Float64()
		}
		return random.NormFloat64()
	})
	return c
}

// conform checks everything that the generated code of each case computes.
func conform(t *testing.T, cases []*testCase) {
	if *allOnGPU {
		conformOnGPU(t, cases)
		return
	}
	run(t, cases, func(t *testing.T, i int, runners []*verify.Runner) { cases[i].check(t, runners) })
}

func (c *testCase) check(t *testing.T, runners []*verify.Runner) {
	report, err := c.Judge(runners)
	if err != nil {
		t.Fatalf("%.4000v\n%s", err, c.Model.Doc)
	}
	if !report.Passed() {
		t.Errorf("\n%s\n%s", report.Failures(), c.Model.Doc)
	}
}

type checker struct {
	t     *testing.T
	where string
}

// close reports an element that is off by more than tolerance times the larger of floor and the largest wanted.
func (c checker) close(what string, got []float32, want []float64, tolerance, floor float64) {
	c.t.Helper()
	if gap := verify.Compare(what, widen(got), want, max(verify.Magnitude(want), floor)); !(gap.Error <= tolerance) {
		c.t.Errorf("%s: %s", c.where, gap.Detail)
	}
}

const valueTolerance = verify.ValueTolerance

var widen, narrow = verify.Convert[float64, float32], verify.Convert[float32, float64]
