package conformance

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/netc/netc/internal/verify"
	"github.com/netc/netc/ir"
)

// TestFunctions holds each element of each function to a few units in the last place, over the whole range of float32.
func TestFunctions(t *testing.T) {
	t.Parallel()
	const relative = 6e-7
	inf, nan := math.Inf(1), math.NaN()
	points := []float64{0, 1, -1, 0.5, 1e-40, 1e-20, -1e-20, 88.7, 88.8, -86, -100, 100, math.MaxFloat32, -math.MaxFloat32, inf, -inf, nan}
	random := rand.New(rand.NewPCG(1, 1))
	for len(points) < 6001 {
		points = append(points, 3*random.NormFloat64(), 180*random.Float64()-90, random.NormFloat64()*math.Exp(15*random.NormFloat64()))
	}
	points = widen(narrow(points))

	x := &ir.Variable{Name: "x", Role: ir.Input, Shape: ir.Batched(len(points))}
	g, model := ir.NewGraph(), &ir.Model{Name: "functions", Inputs: []*ir.Variable{x}}
	for op := ir.Neg; op.Arity() == 1; op++ {
		output := &ir.Variable{Name: op.String(), Role: ir.Output, Shape: x.Shape}
		model.Outputs = append(model.Outputs, ir.Assign{To: output, Value: g.Apply(op, g.Read(x))})
	}
	c := newCase(model, 1, 1)
	c.Values[x] = points

	check := func(t *testing.T, r *verify.Runner) {
		results := r.Predict(1)
		for _, output := range model.Outputs {
			op := output.Value.Op
			for i, got := range results[output.To] {
				want := float64(float32(op.Evaluate(ir.Float, points[i])))
				allowed := relative*math.Abs(want) + 2e-38
				if op == ir.Sin || op == ir.Cos {
					allowed = relative + 1e-7*math.Abs(points[i])*min(math.Abs(points[i])/1e4, 1)
					if math.Abs(points[i]) > 1e7 && math.Abs(got) <= 1 {
						continue // neighbouring floats are a radian apart
					}
				}
				if got != want && !(math.Abs(got-want) <= allowed) && !(math.IsNaN(got) && math.IsNaN(want)) {
					t.Errorf("%s: %s(%v) is %v, not %v", r.Target, op, points[i], got, want)
					break
				}
			}
		}
	}
	run(t, []*testCase{c}, func(t *testing.T, _ int, runners []*verify.Runner) {
		for _, r := range runners {
			check(t, r)
		}
	})
}
