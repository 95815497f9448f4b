package verify

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netc/netc/ir"
)

// compareUpdates checks the optimiser on the gradients that it really had, since one such as Adam magnifies their rounding.
func (b *batch) compareUpdates(steps []Step) Gap {
	gradients := make([]Values, len(steps))
	for i, step := range steps {
		gradients[i] = widen(step.Gradients)
	}
	outcomes := [][]Values{b.descend(gradients)}
	worst := b.compareWeights(steps, gradients, outcomes)
	if worst.Error > ValueTolerance {
		// Step keeps no gradients, and its own may differ from those of Backward in the last places. So may their sum with a decay.
		const doubt = 1e-6
		outcomes = append(outcomes, b.descend(b.shifted(gradients, doubt)), b.descend(b.shifted(gradients, -doubt)))
		worst = b.compareWeights(steps, gradients, outcomes)
	}
	return worst
}

func (b *batch) updatesOf(role ir.Role) []ir.Assign {
	return slices.DeleteFunc(slices.Clone(b.Model.Training.Updates), func(a ir.Assign) bool { return a.To.Role != role })
}

// descend returns the parameters after each step. As in Runner.Train, only the optimiser's state passes from one to the next.
func (b *batch) descend(gradients []Values) (parameters []Values) {
	state := zeros(ir.Assigned(b.updatesOf(ir.State)))
	for i, given := range gradients {
		in := b.Interpreter(b.size, b.settings(i), given, state)
		parameters, state = append(parameters, evaluate(in, b.updatesOf(ir.Parameter))), evaluate(in, b.updatesOf(ir.State))
	}
	return parameters
}

// shifted adds to each gradient a part of its scale.
func (b *batch) shifted(gradients []Values, part float64) (shifted []Values) {
	for _, step := range gradients {
		step = maps.Clone(step)
		for v, scale := range b.gradientScales(step) {
			step[v] = slices.Clone(step[v])
			floats.AddConst(part*scale, step[v])
		}
		shifted = append(shifted, step)
	}
	return shifted
}

// compareWeights takes a parameter to be right anywhere between some outcomes of descend.
func (b *batch) compareWeights(steps []Step, gradients []Values, outcomes [][]Values) (worst Gap) {
	for i, step := range steps {
		for k, weights := range []Tensors{step.Updated, step.Stepped} {
			got := widen(weights)
			name := func(v *ir.Variable) string {
				return fmt.Sprintf("%s after %s %d", v.Name, []string{"Update", "Step"}[k], i+1)
			}
			for _, v := range ir.Assigned(b.updatesOf(ir.Parameter)) {
				var candidates [][]float64
				for _, outcome := range outcomes {
					candidates = append(candidates, outcome[i][v])
				}
				want := nearest(got[v], candidates)
				if v.Sparse {
					b.keepUnusedRows(v, got[v], want, gradients[i])
				}
				// Errors count against the step, which is far smaller than the parameter.
				worst.widen(b.compareAt(name(v), got[v], want, floats.Distance(candidates[0], b.Values[v], math.Inf(1))))
			}
			for _, buffer := range b.updatesOf(ir.Buffer) {
				if i == 0 {
					worst.widen(b.compare(name(buffer.To), got[buffer.To], b.known[buffer.Value]))
				}
			}
		}
	}
	return worst
}

// nearest returns, for each element of got, the nearest value that lies between the candidates or that float32 could round them to.
func nearest(got []float64, candidates [][]float64) []float64 {
	const rounding = 0x1p-22
	want := make([]float64, len(got))
	for i, x := range got {
		low, high := math.Inf(1), math.Inf(-1)
		for _, candidate := range candidates {
			low, high = min(low, candidate[i]), max(high, candidate[i])
		}
		if want[i] = candidates[0][i]; !math.IsNaN(x) && isFinite(low) && isFinite(high) {
			want[i] = min(max(x, low-rounding*math.Abs(low)), high+rounding*math.Abs(high))
		}
	}
	return want
}

// keepUnusedRows allows for the rows of a sparse table that a step has left alone, if they have no gradient.
func (b *batch) keepUnusedRows(table *ir.Variable, got, want []float64, gradients Values) {
	width := table.Shape[1:].Len()
	for v, gradient := range gradients {
		for start := 0; v.Like == table && start < len(got); start += width {
			if row := got[start:][:width]; Magnitude(gradient[start:][:width]) == 0 && slices.Equal(row, b.Values[table][start:][:width]) {
				copy(want[start:], row)
			}
		}
	}
}
