// Package verify checks a net's generated code against the interpreter on every target of this machine,
// and the interpreter's gradients against finite differences.
package verify

import (
	"cmp"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"

	"github.com/netc/netc/codegen/gpu"
	"github.com/netc/netc/internal/commands/engine"
	"github.com/netc/netc/ir"
)

// Options says what a net is tried on.
type Options struct {
	Weights      map[*ir.Variable][]float32
	AreUntrained bool // Weights are only the means of the starting values
	Seed         uint64
	Declared     *ir.Model      // the net before it was compiled for the types of those weights, or nil
	GPU          *gpu.Precision // if not nil, the code for a GPU is tried instead
}

// Model tries a net on random examples. The findings of each check are together.
// Of a net that rounds, prediction is tried as it is compiled, and the rest as it is declared.
func Model(model *ir.Model, o Options) (Report, error) {
	if len(model.Stored.Metadata) == 0 && len(Roundings(model.Outputs)) == 0 {
		return try(model, o)
	}
	report, err := try(ShowingCodes(model), o)
	if err != nil || model.Training == nil {
		return report, err
	}
	rest, err := try(cmp.Or(o.Declared, model), o)
	rest = slices.DeleteFunc(rest, func(f Finding) bool {
		return f.Check == "Stream" || slices.ContainsFunc(report, func(g Finding) bool { return g.Check == f.Check })
	})
	return append(report, rest...), err
}

func try(model *ir.Model, o Options) (Report, error) {
	e, err := engine.StartForEveryTarget(model, o.GPU)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	defer debug.SetGCPercent(debug.SetGCPercent(10)) // from here on the heap is large tensors, which cost nothing to scan
	t := newTrial(model, o)
	runners, err := t.Runners(e)
	if err != nil {
		return nil, err
	}
	report, err := t.Judge(runners)
	if err != nil {
		return nil, err
	}
	position := func(f Finding) int {
		return slices.IndexFunc(report, func(g Finding) bool { return g.Check == f.Check })
	}
	return slices.SortedStableFunc(slices.Values(report), func(f, g Finding) int { return cmp.Or(f.Batch-g.Batch, position(f)-position(g)) }), nil
}

func newTrial(model *ir.Model, o Options) *Trial {
	t := &Trial{Model: model, Values: Values{}, Seed: o.Seed}
	random := rand.New(rand.NewPCG(o.Seed, 0))
	t.DrawLengths(func(least, bound int) int {
		const reach = 8 // which keeps attention, and images of any size, affordable
		return min(least+reach+random.IntN(reach), bound)
	})
	t.Batches = []int{t.affordableBatch(), 1}
	for _, v := range model.Weights {
		t.Values[v] = Convert[float64](o.Weights[v])
		if o.AreUntrained {
			scatter(v, t.Values[v], random)
		}
	}
	for _, codes := range model.Stored.Codes {
		t.Values[codes] = Convert[float64](o.Weights[codes])
	}
	t.DrawExamples(random, func(*ir.Variable) float64 { return random.Float64() }) // suits pixels, probabilities and logarithms alike
	t.suitStatistics()
	return t
}

// affordableBatch returns how many examples the interpreter has time for. More fill the kernels' tiles,
// and keep a batch norm from dividing by a deviation near zero.
func (t *Trial) affordableBatch() int {
	const least, most, budget = 3, 19, 300e6 // the last in multiply-adds
	work := 1
	for _, n := range ir.Reachable(roots(t.Model.Outputs)...) {
		if n.Op == ir.Contract {
			work += n.Domain.Settled(t.Values).Len()
		}
	}
	return min(max(budget/work, least), most)
}

// scatter moves a weight from its start as training might, so that no bias of 0 hides a term.
func scatter(v *ir.Variable, values []float64, random *rand.Rand) {
	reach := v.Init.Uniform + v.Init.Normal
	if v.Role == ir.Parameter && !v.Frozen {
		reach = cmp.Or(reach, 0.1)
	}
	for i, w := range values {
		switch noise := 2*random.Float64() - 1; {
		case math.IsNaN(w): // a statistic
			w = 0.5 + 0.25*noise
		case v.Init.Values == nil || math.IsNaN(v.Init.Values[i]):
			w += reach * noise
		}
		values[i] = float64(float32(w))
	}
}
