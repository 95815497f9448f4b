package verify

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netc/netc/ir"
)

// checkedSteps is more than one, since the optimiser's state is zero in the first.
const checkedSteps = 2

// judgeUpdates checks the optimiser on the gradients that it really had, since one such as Adam magnifies their rounding.
func (b *batch) judgeUpdates(r *Runner) Report {
	worst := b.compareSteps(r, 0)
	if worst.Error > ValueTolerance {
		// Step keeps no gradients, and its own may differ from those of Backward in the last places. So may their sum with a decay.
		const doubt = 1e-6
		worst = b.compareSteps(r, 0, doubt, -doubt)
	}
	return Report{b.finding("Update, Step", r.Target, ValueTolerance, worst)}
}

// compareSteps takes a parameter to be right anywhere between those that the gradients give with each of some shifts.
func (b *batch) compareSteps(r *Runner, shifts ...float64) (worst Gap) {
	var steps []expectation
	last := expectation{descents: make([]*ir.Interpreter, len(shifts))}
	for i, step := range r.Steps(b.size, checkedSteps, false) {
		next := expectation{number: i, gradients: step.Gradients}
		for k, shift := range shifts {
			next.descents = append(next.descents, b.descent(i, last.descents[k], b.shifted(step.Gradients, shift)))
		}
		worst.widen(b.compareWeights(r, "Update", next))
		steps, last = append(steps, next), next
	}
	for i, step := range r.Steps(b.size, checkedSteps, true) {
		worst.widen(b.compareWeights(r, "Step", steps[i]))
		if i == 0 {
			worst.widen(b.compareLoss("Step", step.Loss, b.Model.Training.Loss))
		}
	}
	return worst
}

// expectation is what a step should do, given its gradients.
type expectation struct {
	number    int // from 0
	gradients Tensors
	descents  []*ir.Interpreter // one for each shift
}

// compareWeights takes them one at a time, since those of a large net are gigabytes in float64.
func (b *batch) compareWeights(r *Runner, method string, e expectation) (worst Gap) {
	name := func(v *ir.Variable) string { return fmt.Sprintf("%s after %s %d", v.Name, method, e.number+1) }
	for _, update := range b.updatesOf(ir.Parameter) {
		worst.widen(b.compareParameter(name(update.To), r.Tensor(update.To), update, e))
	}
	if e.number == 0 {
		for _, buffer := range b.updatesOf(ir.Buffer) {
			worst.widen(b.compare(name(buffer.To), r.Tensor(buffer.To), b.known[buffer.Value]))
		}
	}
	return worst
}

func (b *batch) updatesOf(role ir.Role) []ir.Assign {
	return slices.DeleteFunc(slices.Clone(b.Model.Training.Updates), func(a ir.Assign) bool { return a.To.Role != role })
}

// descent returns the interpreter of a step's update. As in Runner.Steps, only the optimiser's state,
// which is of float32, comes from the previous step.
func (b *batch) descent(step int, previous *ir.Interpreter, gradients Tensors) *ir.Interpreter {
	in := b.Interpreter(b.size, b.settings(step))
	setAll(in, gradients)
	var zeros []float32
	for _, state := range b.updatesOf(ir.State) {
		if previous != nil {
			in.SetSingles(state.To, Convert[float32](previous.Value(state.Value)))
			previous.ForgetLarge()
			continue
		}
		size := state.To.Shape.Len()
		if size > len(zeros) {
			zeros = make([]float32, size)
		}
		in.SetSingles(state.To, zeros[:size])
	}
	return in
}

// shifted adds to each gradient a part of its scale.
func (b *batch) shifted(gradients Tensors, part float64) Tensors {
	if part == 0 {
		return gradients
	}
	shifted := Tensors{}
	for v, scale := range gradientScales(gradients, b.Floor) {
		shifted[v] = slices.Clone(gradients[v])
		for i := range shifted[v] {
			shifted[v][i] += float32(part * scale)
		}
	}
	return shifted
}

func (b *batch) compareParameter(name string, got []float32, update ir.Assign, e expectation) Gap {
	v := update.To
	var candidates [][]float64
	for _, in := range e.descents {
		candidates = append(candidates, in.Value(update.Value))
		in.ForgetLarge()
	}
	want := nearest(got, candidates)
	if v.Sparse {
		b.keepUnusedRows(v, got, want, e.gradients)
	}
	// Errors count against the step, which is far smaller than the parameter.
	return b.compareAt(name, got, want, floats.Distance(candidates[0], b.Values[v], math.Inf(1)))
}

// nearest returns, for each element of got, the nearest value that lies between the candidates or that float32 could round them to.
func nearest(got []float32, candidates [][]float64) []float64 {
	const rounding = 0x1p-22
	want := slices.Clone(candidates[0])
	for i, x := range got {
		low, high := want[i], want[i]
		for _, candidate := range candidates[1:] {
			low, high = min(low, candidate[i]), max(high, candidate[i])
		}
		if !math.IsNaN(float64(x)) && isFinite(low) && isFinite(high) {
			want[i] = min(max(float64(x), low-rounding*math.Abs(low)), high+rounding*math.Abs(high))
		}
	}
	return want
}

// keepUnusedRows allows for the rows of a sparse table that a step has left alone, if they have no gradient.
func (b *batch) keepUnusedRows(table *ir.Variable, got []float32, want []float64, gradients Tensors) {
	width := table.Shape[1:].Len()
	for v, gradient := range gradients {
		for start := 0; v.Like == table && start < len(got); start += width {
			row := Convert[float64](got[start:][:width])
			if Magnitude(gradient[start:][:width]) == 0 && slices.Equal(row, b.Values[table][start:][:width]) {
				copy(want[start:], row)
			}
		}
	}
}
