package quantize

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/netc/netc/internal/commands/engine"
	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/rounding"
)

// Throughout the package, noise is the outputs' squared relative error. The gain of an element is the noise that an error
// of 1 in it would cause.

// Calibration takes as many examples as have so many values in all their measured tensors, within limits.
const (
	calibrationValues           = 1 << 27
	leastExamples, mostExamples = 16, 512
	chunkValues                 = 1 << 23 // are fetched at once
)

// tensor is what calibration finds out about a node that may be rounded.
type tensor struct {
	histogram
	gain float64 // of all its elements together
}

// calibrate runs a probe on the first of some examples, for which the model has given some outputs.
func (s *survey) calibrate(o engine.Options, examples, outputs data.Set) error {
	p := s.probe()
	if p.outputs == nil {
		return nil
	}
	model := p.finish()
	width := data.NewSet(ir.Assigned(model.Outputs)).Width()
	rows := ir.AllAxes(min(max(calibrationValues/width, leastExamples), mostExamples, examples.Rows()))
	inputs := append(examples[:len(s.model.Inputs)].Pick(rows), directions(outputs.Pick(rows), p.directions)...)

	e, err := engine.Start(model, o)
	if err != nil {
		return err
	}
	defer e.Close()
	for some := range slices.Chunk(rows, max(chunkValues/width, 1)) {
		stored, err := e.Store(inputs.Pick(some))
		if err != nil {
			return err
		}
		for measured, err := range e.Predictions(stored) {
			if err != nil {
				return err
			}
			for i, read := range p.readers {
				for row := range measured.Rows() {
					read(measured[i].Row(row))
				}
			}
		}
	}
	return nil
}

// directions overwrites the outputs of floats with random signs, of such a size that each output's error counts relative to it.
func directions(outputs data.Set, variables []*ir.Variable) data.Set {
	random := rand.New(rand.NewPCG(1, 1))
	outputs = slices.DeleteFunc(outputs[:], func(c data.Column) bool { return c.Variable.Type != ir.Float })
	for i, v := range variables {
		column := &outputs[i]
		column.Variable = v
		size := float32(0)
		if energy := finiteEnergy(column.Values); energy > 0 {
			size = float32(1 / math.Sqrt(energy*float64(len(variables))))
		}
		for j := range column.Values {
			column.Values[j] = size * float32(2*random.IntN(2)-1)
		}
	}
	return outputs
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func finiteEnergy(values []float32) (energy float64) {
	for _, value := range values {
		if x := float64(value); isFinite(x) {
			energy += x * x
		}
	}
	return energy
}

// probe returns one that fills in the survey.
func (s *survey) probe() *probe {
	var watched []*ir.Node
	var inputs []*input
	for _, g := range s.groups {
		inputs = append(inputs, g.inputs...)
	}
	inputs = slices.DeleteFunc(inputs, func(in *input) bool { return slices.ContainsFunc(in.sites, lacksBatch) })
	for _, in := range inputs {
		for _, site := range in.sites {
			watched = append(watched, site.User)
		}
		if in.isShared {
			watched = append(watched, tensorsOf(in.sites, true)...)
		}
	}
	for _, m := range s.matrices {
		watched = append(watched, m.lookups...)
	}

	p := newProbe(s.model, watched)
	for _, in := range inputs {
		p.measureInput(in)
	}
	for _, m := range s.matrices {
		p.measureMatrix(m)
	}
	return p
}

// lacksBatch reports whether an operand is the same for all examples, which a probe cannot put out.
func lacksBatch(site rounding.Site) bool {
	return !site.Source.Shape.HasBatch() || !site.User.Domain.HasBatch() || !site.User.Shape.HasBatch()
}

func (p *probe) measureInput(in *input) {
	if in.isShares() {
		for _, site := range in.sites {
			p.addSquares(&in.sharesNoise, p.sharesEffect(site))
		}
		return
	}
	for _, n := range tensorsOf(in.sites, in.isShared) {
		t := new(tensor)
		in.tensors = append(in.tensors, t)
		p.observe(p.copies[n], t.add)
		if in.isShared {
			p.addSquares(&t.gain, p.gradient(n))
			continue
		}
		for _, site := range in.sites {
			if site.Source == n {
				p.addSquares(&t.gain, p.operandGradient(site.User, site.Arg))
			}
		}
	}
	for _, site := range in.sites {
		if !in.isShared {
			p.addSquares(&in.rowGain, p.peaksEffect(site))
		}
	}
}

// rowAxes returns the axes of a site's operand that its product sums along.
func rowAxes(site rounding.Site) []int {
	at := site.User.Maps[site.Arg]
	return slices.DeleteFunc(ir.AllAxes(len(at)), func(i int) bool { return !slices.ContainsFunc(site.User.SummedAxes(), at[i:i+1].Uses) })
}

// overRows gives each element the sum or the greatest of its row.
func (p *probe) overRows(op ir.Op, x *ir.Node, axes []int) *ir.Node {
	rank := len(x.Shape)
	return p.View(p.ReduceAxes(op, x, axes...), x.Shape, ir.Dropping(rank, axes...))
}

// peaksEffect returns how far each element would move the outputs, if it were off by the greatest magnitude in its row.
// A zero is never off.
func (p *probe) peaksEffect(site rounding.Site) *ir.Node {
	x := p.copies[site.User.Args[site.Arg]]
	errors := p.Apply(ir.Mul, p.Apply(ir.Sign, x), p.overRows(ir.ReduceMax, p.Apply(ir.Abs, x), rowAxes(site)))
	return p.Apply(ir.Mul, errors, p.operandGradient(site.User, site.Arg))
}

// sharesEffect returns how far rounding each row of a softmax moves the outputs.
// Its errors are not independent: where one share is large, many small ones vanish together.
func (p *probe) sharesEffect(site rounding.Site) *ir.Node {
	shares := p.copies[site.User.Args[site.Arg]]
	axes := rowAxes(site)
	dividedBy := func(op ir.Op, x *ir.Node) *ir.Node {
		return p.Apply(ir.Div, x, p.Apply(ir.Max, p.overRows(op, x, axes), p.Splat(x, leastScale)))
	}
	steps := p.Apply(ir.Mul, dividedBy(ir.ReduceMax, shares), p.Splat(shares, math.MaxUint8))
	rounded := dividedBy(ir.Sum, p.Apply(ir.Floor, p.Apply(ir.Add, steps, p.Splat(steps, 0.5))))
	effects := p.Apply(ir.Mul, p.Apply(ir.Sub, rounded, shares), p.operandGradient(site.User, site.Arg))
	return p.ReduceAxes(ir.Sum, effects, axes...)
}
