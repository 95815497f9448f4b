package verify

import (
	"slices"
	"testing"
)

// Each case has one value of x round to another side of a corner, or onto it. The interpreter stands in for generated code.
func TestEveryKindOfCornerIsSettled(t *testing.T) {
	const size, near = 120, 1e-6
	for _, c := range []struct {
		name, function string
		exact, rounded float64
		decoys         int // values that are nearer to 0, but stay on their side
	}{
		{"across", "relu(h)", near, -near, 0},
		{"behind many", "relu(h)", near, -near, 100},
		{"onto", "abs(h)", near, 0, 0},
		{"past a bound", "clamp(h, 0, 3)", 3 - near, 3 + near, 0},
		{"within a bound", "clamp(h, 0, 3)", -near, near, 0},
		{"past the greatest", "amax(h)", 2 - near, 2 + near, 0},
		{"tied with the greatest", "amax(h)", 2 - near, 2, 0},
		{"tied with another", "maximum(h, 4 - h)", 2 - near, 2, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := draw(t, "net N { input x [120]; param w [120] = 0; h = x + w; output y = "+c.function+"; loss sum(y) }").batch(1)
			input := b.Model.Inputs[0]
			x := slices.Repeat([]float64{1}, size)
			for i := range c.decoys {
				x[i] = near * float64(i+1) / size
			}
			x[size-2], x[size-1] = 2, c.exact
			b.Values[input], b.Values[b.Model.Weights[0]] = x, make([]float64, size)

			rounded := append(slices.Clone(x[:size-1]), c.rounded)
			gradient := b.objectives[0].gradients[0]
			got := Convert[float32](b.Interpreter(1, Values{input: rounded}).Value(gradient.Value))
			if gap := b.compareGradients(Tensors{gradient.To: got}); gap.Error > gradientTolerance || b.objectives[0].corners == nil {
				t.Errorf("the search leaves %+v, or was not needed", gap)
			}
			got[size-3]++
			if gap := b.compareGradients(Tensors{gradient.To: got}); gap.Error <= gradientTolerance {
				t.Error("a wrong gradient far from any corner passes")
			}
		})
	}
}
