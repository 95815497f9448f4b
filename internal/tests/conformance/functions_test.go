package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/netc/netc/internal/commands/verify"
	"github.com/netc/netc/ir"
)

// TestFunctions holds each element of each function to a few units in the last place, over the whole range of float32.
func TestFunctions(t *testing.T) {
	t.Parallel()
	c, check := functionsCase()
	run(t, []*testCase{c}, func(t *testing.T, _ int, runners []*verify.Runner) {
		for _, r := range runners {
			check(t, r.Target, r.Predict(1))
		}
	})
}

func functionsCase() (*testCase, func(t *testing.T, target string, results verify.Values)) {
	const relative = 6e-7
	inf, nan := math.Inf(1), math.NaN()
	points := []float64{0, 1, -1, 0.5, 1e-40, 1e-20, -1e-20, 88.7, 88.8, -86, -100, 100, math.MaxFloat32, -math.MaxFloat32, inf, -inf, nan}
	random := rand.New(rand.NewPCG(1, 1))
	for len(points) < 6001 {
		points = append(points, 3*random.NormFloat64(), 180*random.Float64()-90, random.NormFloat64()*math.Exp(15*random.NormFloat64()))
	}
	for range 2000 {
		points = append(points, float64(math.Float32frombits(random.Uint32())))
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

	return c, func(t *testing.T, target string, results verify.Values) {
		for _, output := range model.Outputs {
			op := output.Value.Op
			for i, got := range results[output.To] {
				want := float64(float32(op.Evaluate(ir.Float, points[i])))
				allowed := relative*math.Abs(want) + 2e-38
				if op == ir.Sin || op == ir.Cos {
					allowed = relative
				}
				if got != want && !(math.Abs(got-want) <= allowed) && !(math.IsNaN(got) && math.IsNaN(want)) {
					t.Errorf("%s: %s(%v) is %v, not %v", target, op, points[i], got, want)
					break
				}
			}
		}
	}
}

// TestRemaindersAreExact divides floats of every size, denormals among them, by each other and by constants.
func TestRemaindersAreExact(t *testing.T) {
	t.Parallel()
	const count = 20000
	divisors := []float32{7, -60, 0.1, 2, 0.25}
	c := newCase(compile(t, fmt.Sprintf(`net Remainders {
	input x [%d], y [%[1]d]
	output truncated = fmod(x, y)
	output floored = x %% y
	output a, b, c, d, e = [x %% 7, x %% -60, x %% 0.1, x %% 2, x %% 0.25]
}`, count)), 1, 1)
	x, y := make([]float64, count), make([]float64, count)
	special := widen([]float32{0, 1, -3, 1e-45, 0x1p-126, 0x1p24 - 1, 1796248576, math.MaxFloat32, float32(math.Inf(-1)), float32(math.NaN())})
	random := rand.New(rand.NewPCG(1, 1))
	for i := range count {
		x[i] = float64(math.Float32frombits(random.Uint32()))
		y[i] = float64(math.Float32frombits(random.Uint32()))
		if i < len(special)*len(special) {
			x[i], y[i] = special[i/len(special)], special[i%len(special)]
		} else if i%4 == 0 { // a near multiple
			x[i] = float64(float32(y[i] * float64(random.Int32()>>random.IntN(31))))
		}
	}
	c.Values[c.Model.Inputs[0]], c.Values[c.Model.Inputs[1]] = x, y

	floored := func(x, y float64) float64 {
		rest := math.Mod(x, y)
		if rest != 0 && (rest < 0) != (y < 0) {
			return float64(float32(rest + y))
		}
		return rest
	}
	run(t, []*testCase{c}, func(t *testing.T, _ int, runners []*verify.Runner) {
		for _, r := range runners {
			results := r.Predict(1)
			for i := range count {
				wanted := []float64{math.Mod(x[i], y[i]), floored(x[i], y[i])}
				for _, divisor := range divisors {
					wanted = append(wanted, floored(x[i], float64(divisor)))
				}
				for k, want := range wanted {
					output := c.Model.Outputs[k].To
					if got := results[output][i]; got != want && !(math.IsNaN(got) && math.IsNaN(want)) {
						t.Fatalf("%s: %s is %v for %v and %v, not %v", r.Target, output.Name, got, x[i], y[i], want)
					}
				}
			}
		}
	})
}

func TestPowersOfTwoAreExact(t *testing.T) {
	t.Parallel()
	const least, count = -120, 248
	c := newCase(compile(t, fmt.Sprintf("net Powers { input k [%d], two; output a = 2 ** k; output b = two ** k }", count)), 1, 1)
	k, two := c.Model.Inputs[0], c.Model.Inputs[1]
	c.Values[two] = []float64{2}
	for i := range count {
		c.Values[k][i] = float64(least + i)
	}
	run(t, []*testCase{c}, func(t *testing.T, _ int, runners []*verify.Runner) {
		for _, r := range runners {
			for output, powers := range r.Predict(1) {
				for i, got := range powers {
					if got != math.Ldexp(1, least+i) {
						t.Fatalf("%s: %s is %v for the exponent %d", r.Target, output.Name, got, least+i)
					}
				}
			}
		}
	})
}
