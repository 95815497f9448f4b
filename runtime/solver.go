package runtime

import (
	"cmp"
	"errors"
	"math"
)

// Problem is what Fit gives a solver: the loss of all the training examples, as a function of the flat parameters.
// It has no name of its own, so that a solver's package can spell the same type.
type Problem = interface {
	// Start returns the parameters to begin with.
	Start() []float32
	// Evaluate returns the loss at some parameters and fills in its gradient. Where they are not finite, the loss is +Inf.
	Evaluate(parameters, gradient []float32) (loss float32, err error)
	// Advance ends an iteration, which counts as an epoch, at some parameters. It reports whether Fit wants another.
	Advance(parameters []float32, loss float32) (more bool, err error)
}

type problem struct {
	*run
	all         *part
	reached     []float32 // the parameters of the last Advance
	evaluations int
}

// solve hands all the training examples to the solver. It saves no checkpoint, since the solver's
// state is its own: a run that starts again comes to the same weights.
func (r *run) solve() error {
	if r.isOver() {
		return nil
	}
	held := r.examples.newBlock() // the run's own blocks must stay free for validation
	held.fill(r.order, division{size: len(r.order), ranks: 1}, 1)
	return held.each(func(all *part) error {
		p := &problem{run: r, all: all, reached: r.AppendParameters(nil)}
		if err := cmp.Or(r.options.solve(p), r.SetParameters(p.reached)); err != nil {
			return r.inEpoch(err)
		}
		return nil
	})
}

func (p *problem) Start() []float32 { return p.AppendParameters(nil) }

func (p *problem) Evaluate(parameters, gradient []float32) (float32, error) {
	if err := cmp.Or(p.ctx.Err(), p.checkFlat(gradient), p.SetParameters(parameters)); err != nil {
		return 0, err
	}
	p.evaluations++
	loss, err := p.backward()
	if err == nil {
		_, err = p.AppendGradients(gradient[:0])
	}
	if err == nil && !allFinite(gradient) {
		err = errGradientNotFinite
	}
	if errors.Is(err, ErrNotFinite) && p.evaluations > 1 {
		return float32(math.Inf(1)), nil // the solver has only stepped too far
	}
	return loss, err
}

func (p *problem) backward() (float32, error) {
	p.noise.Seed(p.options.seed, 0) // a solver needs the same loss whenever it comes to the same parameters
	loss, err := p.Forward(p.all.Records)
	if err == nil {
		err = p.Backward()
	}
	return loss, err
}

func (p *problem) Advance(parameters []float32, loss float32) (more bool, err error) {
	if err := p.SetParameters(parameters); err != nil {
		return false, err
	}
	copy(p.reached, parameters)
	if p.training.MixesExamples {
		err = p.updateBuffers()
	}
	if err == nil {
		err = p.endEpoch(loss)
	}
	return err == nil && !p.isOver(), err
}

// updateBuffers moves running statistics on, with an update that leaves the parameters alone.
func (p *problem) updateBuffers() error {
	defer func(rate float32) { p.options.rate = rate }(p.options.rate)
	p.options.rate = 0
	if _, err := p.backward(); err != nil {
		return err
	}
	return p.Update()
}
