// Package lbfgs trains a net by L-BFGS, which suits small nets and data that fit in memory.
//
//	trainer := model.NewTrainer(m, model.WithSolver(lbfgs.Minimize))
//	err := trainer.Fit(ctx, examples)
//
// Each iteration counts as one of Fit's epochs. The method and its line search are gonum's.
package lbfgs

import (
	"slices"

	"gonum.org/v1/gonum/optimize"
)

// Problem is the same type as the Problem of every generated package.
type Problem = interface {
	Start() []float32
	Evaluate(parameters, gradient []float32) (loss float32, err error)
	Advance(parameters []float32, loss float32) (more bool, err error)
}

// history is how many of the latest iterations shape the next direction.
const history = 15

// Minimize iterates until the problem wants no more, or no step lowers the loss.
func Minimize(problem Problem) error {
	start := problem.Start()
	s := search{problem: problem, gradient: make([]float32, len(start))}
	s.at = optimize.Location{X: convert(make([]float64, len(start)), start), Gradient: make([]float64, len(start))}
	for {
		if err := s.evaluate(); err != nil {
			return err
		}
		// A line search can fail at a kink, such as relu has, where a fresh history still finds a way down.
		if again, err := s.descend(); !again || err != nil {
			return err
		}
	}
}

// search joins gonum's float64 to the net's float32.
type search struct {
	problem              Problem
	at                   optimize.Location
	parameters, gradient []float32 // of the last evaluation
}

// descend iterates from an empty history. It reports whether it got stuck after some progress, and then goes back to the lowest point.
func (s *search) descend() (again bool, err error) {
	method := optimize.LinesearchMethod{NextDirectioner: &optimize.LBFGS{Store: history}, Linesearcher: &optimize.Bisection{}}
	lowest, least := slices.Clone(s.at.X), s.at.F
	for op, stuck := method.Init(&s.at); stuck == nil; op, stuck = method.Iterate(&s.at) {
		if op != optimize.MajorIteration {
			if err := s.evaluate(); err != nil {
				return false, err
			}
			continue
		}
		if s.at.F >= least {
			break
		}
		if more, err := s.problem.Advance(s.parameters, float32(s.at.F)); !more || err != nil {
			return false, err
		}
		lowest, least, again = append(lowest[:0], s.at.X...), s.at.F, true
	}
	copy(s.at.X, lowest)
	return again, nil
}

// evaluate sets the loss and the gradient. The line search asks for them apart, but the net gives both at once.
func (s *search) evaluate() error {
	parameters := convert(make([]float32, len(s.at.X)), s.at.X)
	if slices.Equal(parameters, s.parameters) {
		return nil
	}
	loss, err := s.problem.Evaluate(parameters, s.gradient)
	s.parameters, s.at.F = parameters, float64(loss)
	convert(s.at.Gradient, s.gradient)
	return err
}

func convert[To, From float32 | float64](to []To, from []From) []To {
	for i, value := range from {
		to[i] = To(value)
	}
	return to
}
