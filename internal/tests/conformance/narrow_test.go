package conformance

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/netc/netc/internal/commands/verify"
	"github.com/netc/netc/ir"
)

// TestQuantiseIsExact rounds ties, numbers beyond every range and NaN, with even, odd and computed zero points.
func TestQuantiseIsExact(t *testing.T) {
	t.Parallel()
	points := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 3e38, -3e38, 0x1p24, -0x1p24, -0x1.8p23, -0x1.8p24, 0x1p31, 65535.5, -32768.5, 1e-40}
	for x := -300.0; x < 600; x += 0.25 {
		points = append(points, x)
	}
	x := &ir.Variable{Name: "x", Role: ir.Input, Shape: ir.Batched(len(points))}
	given := &ir.Variable{Name: "zero", Role: ir.Input, Shape: x.Shape}
	g, model := ir.NewGraph(), &ir.Model{Name: "quantise", Inputs: []*ir.Variable{x, given}}
	constant := func(value float64) *ir.Node { return g.Const(ir.Float, x.Shape, value) }
	relu := g.Apply(ir.Max, g.Read(x), constant(0))
	for _, to := range []ir.Type{ir.Uint8, ir.Int8, ir.Uint16, ir.Int16} {
		for _, q := range []*ir.Node{
			g.Quantise(g.Read(x), constant(3), to),
			g.Quantise(g.Read(x), g.Read(given), to),
			g.Quantise(g.Apply(ir.Mul, relu, constant(2)), constant(0), to),
			g.Quantise(g.Apply(ir.Mul, relu, constant(-2)), constant(0), to),
			g.Quantise(g.Apply(ir.Min, relu, constant(200)), constant(100), to),
		} {
			for _, value := range []*ir.Node{q, g.Apply(ir.Sub, g.Cast(q, ir.Float), q.Args[1])} {
				output := &ir.Variable{Name: fmt.Sprint("y", len(model.Outputs)), Role: ir.Output, Type: value.Type, Shape: x.Shape}
				model.Outputs = append(model.Outputs, ir.Assign{To: output, Value: value})
			}
		}
	}
	c := newCase(model, 1, 1)
	c.Values[x] = widen(narrow(points))
	for i := range points {
		c.Values[given][i] = float64(i % 7)
	}
	conformExactly(t, c)
}

// conformExactly allows the outputs for one example no error.
func conformExactly(t *testing.T, cases ...*testCase) {
	run(t, cases, func(t *testing.T, i int, runners []*verify.Runner) {
		c := cases[i]
		for _, r := range runners {
			got := r.Predict(1)
			for _, output := range c.Model.Outputs {
				want := c.Interpreter(1).Value(output.Value)
				if !slices.Equal(got[output.To], want) {
					t.Errorf("%s: %s", r.Target, verify.Compare(output.To.Name, got[output.To], want, 1).Detail)
				}
			}
		}
	})
}
