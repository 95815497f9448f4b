package verify

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netc/netc/internal/engine/wire"
	"github.com/netc/netc/ir"
)

// batch is some of a trial's examples, and what the interpreter has made of them so far.
type batch struct {
	*Trial
	size       int
	known      map[*ir.Node][]float64
	objectives []*objective
}

func (t *Trial) batch(size int) *batch {
	return &batch{t, size, map[*ir.Node][]float64{}, t.differentiate()}
}

// compute has some nodes known. It keeps nothing else, since the values inside a large net take gigabytes.
func (b *batch) compute(nodes ...*ir.Node) {
	in := b.Interpreter(b.size)
	for _, n := range nodes {
		if b.known[n] == nil {
			b.known[n] = in.Value(n)
		}
	}
}

func roots(assigns []ir.Assign) []*ir.Node { return ir.Program{{Assigns: assigns}}.Roots() }

// Judge compares what some runners compute with the interpreter, and the interpreter's gradients with finite differences.
func (t *Trial) Judge(runners []*Runner) (report Report, err error) {
	if len(runners) == 0 {
		return nil, errors.New("there is no target to check")
	}
	for i, size := range t.Batches {
		b := t.batch(size)
		for _, judge := range b.judges(i == 0 || t.IsThorough && size > 0) {
			for _, r := range runners {
				report = append(report, judge(r)...)
				if r.Err != nil {
					return nil, r.Err
				}
			}
		}
		if i == 0 && t.Model.Training != nil {
			report = append(report, b.judgeSlopes())
		}
	}
	return report, nil
}

// judges returns the checks of prediction, and in full those of all that the package offers.
func (b *batch) judges(inFull bool) (judges []func(*Runner) Report) {
	for _, m := range b.methods() {
		judges = append(judges, func(r *Runner) Report { return b.judgePrediction(m, r) })
	}
	if inFull && b.Model.Stream != nil {
		judges = append(judges, b.judgeStream)
	}
	if !inFull || b.Model.Training == nil {
		return judges
	}
	if b.Model.Statistics != nil {
		judges = append(judges, b.judgeStatistics)
	}
	if b.IsThorough {
		judges = append(judges, func(r *Runner) Report { return b.faults(r, r.auditLearning(b.size)) })
	}
	return append(judges, b.judgeTraining)
}

func (b *batch) finding(check, target string, tolerance float64, worst Gap) Finding {
	return Finding{Check: check, Target: target, Batch: b.size, Tolerance: tolerance, Gap: worst}
}

func (b *batch) faults(r *Runner, faults []string) (report Report) {
	for _, fault := range faults {
		report = append(report, b.finding("audit", r.Target, 0, Gap{math.NaN(), fault}))
	}
	return report
}

// compare is Compare for a tensor whose errors count against its own largest element.
func (b *batch) compare(name string, got, want []float64) Gap {
	return b.compareAt(name, got, want, max(Magnitude(want), b.Floor))
}

// compareAt is Compare, unless the interpreter has no answer to compare with.
func (b *batch) compareAt(name string, got, want []float64, scale float64) Gap {
	if !b.AllowsNaN && floats.HasNaN(want) {
		return Gap{math.NaN(), name + " cannot be checked: for the random examples it is not a number"}
	}
	return Compare(name, got, want, scale)
}

func (b *batch) compareOutputs(outputs []ir.Assign, got Values, want func(ir.Assign) []float64) (worst Gap) {
	for _, output := range outputs {
		worst.widen(b.compare(output.To.Name, got[output.To], want(output)))
	}
	return worst
}

func (b *batch) judgePrediction(m method, r *Runner) Report {
	check := m.name
	if b.size != 1 {
		check += "Batch"
	}
	b.compute(roots(m.outputs)...)
	r.load(b.Values)
	got := r.predict(m, b.size, b.Values)
	worst := b.compareOutputs(m.outputs, got, func(output ir.Assign) []float64 { return b.known[output.Value] })
	report := Report{b.finding(check, r.Target, ValueTolerance, worst)}
	if b.IsThorough {
		report = append(report, b.faults(r, r.auditPrediction(m, b.size, got))...)
	}
	return report
}

func (b *batch) judgeStream(r *Runner) Report {
	stream, want := b.Model.Stream, Values{}
	state := zeros(stream.State)
	for example := range b.size {
		in := b.Interpreter(1, b.examples(example, 1), state)
		for _, output := range stream.Outputs {
			want[output.To] = append(want[output.To], in.Value(output.Value)...)
		}
		for k, next := range stream.Next {
			state[stream.State[k]] = in.Value(next.Value)
		}
	}
	r.load(b.Values)
	got := r.predict(method{wire.StreamMethod, b.Model.Inputs, stream.Outputs}, b.size, b.Values)
	worst := b.compareOutputs(stream.Outputs, got, func(output ir.Assign) []float64 { return want[output.To] })
	return Report{b.finding("Stream", r.Target, ValueTolerance, worst)}
}

// judgeStatistics checks each statistic on those of earlier passes as Calibrate has fitted them.
func (b *batch) judgeStatistics(r *Runner) Report {
	got := r.calibrate(b.size)
	if r.Err != nil {
		return nil
	}
	var worst Gap
	in := b.Interpreter(b.size, got)
	for _, s := range b.Model.Statistics {
		terms, mean := in.Value(s.Value), make([]float64, len(got[s.To]))
		for example := range slices.Chunk(terms, len(mean)) {
			floats.AddScaled(mean, 1/float64(b.size), example)
		}
		worst.widen(b.compareAt(s.To.Name, got[s.To], mean, max(Magnitude(terms), b.Floor)))
	}
	return Report{b.finding("Calibrate", r.Target, ValueTolerance, worst)}
}

func (b *batch) judgeTraining(r *Runner) Report {
	loss, steps := r.Train(b.size)
	if r.Err != nil {
		return nil
	}
	b.compute(b.Model.Loss)
	b.compute(append(roots(b.updatesOf(ir.Buffer)), b.Model.Training.Loss)...)
	var losses Gap
	compare := func(name string, got float32, want *ir.Node) {
		losses.widen(b.compare("the loss from "+name, []float64{float64(got)}, b.known[want]))
	}
	compare("Loss", loss, b.Model.Loss)
	compare("Forward", steps[0].Loss, b.Model.Training.Loss)
	compare("Step", steps[0].FusedLoss, b.Model.Training.Loss)
	return Report{
		b.finding("Loss, Forward", r.Target, ValueTolerance, losses),
		b.finding("Backward", r.Target, gradientTolerance, b.compareGradients(widen(steps[0].Gradients))),
		b.finding("Update, Step", r.Target, ValueTolerance, b.compareUpdates(steps)),
	}
}
