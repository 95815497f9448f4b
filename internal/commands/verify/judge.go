package verify

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netc/netc/internal/commands/engine/wire"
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
	each := func(judge func(*Runner) Report) {
		for _, r := range runners {
			if err == nil {
				report = append(report, judge(r)...)
				err = r.Err
			}
		}
	}
	for i, size := range t.Batches {
		b := t.batch(size)
		inFull := i == 0 || t.IsThorough && size > 0
		for _, m := range t.methods() {
			each(func(r *Runner) Report { return b.judgePrediction(m, r) })
		}
		if inFull && t.Model.Stream != nil {
			each(b.judgeStream)
		}
		if !inFull || t.Model.Training == nil {
			continue
		}
		if t.Model.Statistics != nil {
			each(b.judgeStatistics)
		}
		if t.IsThorough {
			each(func(r *Runner) Report { return b.faults(r, r.auditLearning(size)) })
		}
		each(b.judgeGradients)
		if len(t.Model.Stored.Codes) > 0 {
			continue // a loss that moves in steps has no slopes, and the codes hide most of an update
		}
		if i == 0 && err == nil {
			report = append(report, b.judgeSlopes())
		}
		b.objectives = nil // whose memory is needed
		each(b.judgeUpdates)
	}
	return report, err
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
func (b *batch) compare(name string, got []float32, want []float64) Gap {
	return b.compareAt(name, got, want, max(Magnitude(want), b.Floor))
}

// compareAt is Compare, unless the interpreter has no answer to compare with.
func (b *batch) compareAt(name string, got []float32, want []float64, scale float64) Gap {
	if !b.AllowsNaN && floats.HasNaN(want) {
		return Gap{math.NaN(), name + " cannot be checked: for the random examples it is not a number"}
	}
	return Compare(name, got, want, scale)
}

func (b *batch) compareOutputs(outputs []ir.Assign, got Tensors, want func(ir.Assign) []float64) (worst Gap) {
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
	if len(Roundings(m.outputs)) == 0 {
		b.compute(roots(m.outputs)...) // before the child takes its memory
	}
	r.load(r.weights)
	got := r.predict(m, b.size, b.Values)
	worst := b.compareOutputs(m.outputs, got, b.expect(m.outputs, got))
	report := Report{b.finding(check, r.Target, ValueTolerance, worst)}
	if b.IsThorough {
		report = append(report, b.faults(r, r.auditPrediction(m, b.size, got))...)
	}
	return report
}

// judgeStream takes the examples as the pieces of one stream, or as many of them as its bound has room for.
func (b *batch) judgeStream(r *Runner) Report {
	stream := b.Model.Stream
	want := Values{}
	state := zeros(stream.State)
	pieces := b.size
	steps := 0
	if i := b.Model.Lengths.Context(); i >= 0 {
		steps = int(b.Values[ir.LengthSettings[i]][0])
		pieces = min(pieces, b.Model.Lengths[i].Bound/steps)
	}
	for piece := range pieces {
		values := b.replaced(b.examples(piece, 1), state)
		b.Model.Lengths.Derive(values, piece*steps)
		in := b.Interpreter(1, values)
		for _, output := range stream.Outputs {
			want[output.To] = append(want[output.To], in.Value(output.Value)...)
		}
		for k, next := range stream.Next {
			state[stream.State[k]] = in.Value(next.Value)
		}
		for _, n := range stream.Appends() {
			state[n.Var] = in.Value(n)
		}
	}
	r.load(r.weights)
	got := r.predict(method{wire.StreamMethod, b.Model.Inputs, stream.Outputs}, pieces, b.Values)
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
	in := b.Interpreter(b.size)
	setAll(in, got)
	for _, s := range b.Model.Statistics {
		terms := in.Value(s.Value)
		mean := make([]float64, len(got[s.To]))
		for example := range slices.Chunk(terms, len(mean)) {
			floats.AddScaled(mean, 1/float64(b.size), example)
		}
		worst.widen(b.compareAt(s.To.Name, got[s.To], mean, max(Magnitude(terms), b.Floor)))
	}
	return Report{b.finding("Calibrate", r.Target, ValueTolerance, worst)}
}

func (b *batch) compareLoss(method string, got float32, want *ir.Node) Gap {
	return b.compare("the loss from "+method, []float32{got}, b.known[want])
}

func setAll(in *ir.Interpreter, tensors Tensors) {
	for v, tensor := range tensors {
		in.SetSingles(v, tensor)
	}
}
