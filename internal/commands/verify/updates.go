package verify

import (
	"fmt"
	"math"
	"runtime/debug"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netc/netc/ir"
)

// checkedSteps is more than one, since the optimiser's state is zero in the first.
const checkedSteps = 2

// judgeUpdates checks the optimiser on the gradients that it really had, since one such as Adam magnifies their rounding.
func (b *batch) judgeUpdates(r *Runner) Report {
	if r.isLarge() {
		debug.FreeOSMemory() // or what earlier checks have left would lie beside the trainer
	}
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
		steps = append(steps, next)
		last = next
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
	// Errors count against the step, which is far smaller than the parameter.
	scale := floats.Distance(candidates[0], b.Values[v], math.Inf(1))
	if len(got) != len(candidates[0]) || !b.AllowsNaN && floats.HasNaN(candidates[0]) {
		return b.compareAt(name, got, candidates[0], scale) // which says why it cannot be checked
	}
	isUnused := b.unusedRows(v, got, e.gradients)
	return compareEach(name, got, func(i int) float64 {
		if isUnused != nil && isUnused[i/(len(got)/len(isUnused))] {
			return b.Values[v][i]
		}
		return nearest(float64(got[i]), candidates, i)
	}, scale)
}

// nearest returns the value nearest to x that lies between the candidates' i'th elements, or that float32 could round them to.
func nearest(x float64, candidates [][]float64, i int) float64 {
	const rounding = 0x1p-22
	low, high := candidates[0][i], candidates[0][i]
	for _, candidate := range candidates[1:] {
		low, high = min(low, candidate[i]), max(high, candidate[i])
	}
	if math.IsNaN(x) || !isFinite(low) || !isFinite(high) {
		return candidates[0][i]
	}
	return min(max(x, low-rounding*math.Abs(low)), high+rounding*math.Abs(high))
}

// unusedRows says which rows of a sparse table a step has left alone, as it may if they have no gradient.
func (b *batch) unusedRows(table *ir.Variable, got []float32, gradients Tensors) (isUnused []bool) {
	for v, gradient := range gradients {
		if v.Like != table || !table.Sparse {
			continue
		}
		width := table.Shape[1:].Len()
		for start := 0; start < len(got); start += width {
			isAsBefore := slices.Equal(Convert[float64](got[start:][:width]), b.Values[table][start:][:width])
			isUnused = append(isUnused, isAsBefore && Magnitude(gradient[start:][:width]) == 0)
		}
		break
	}
	return isUnused
}
