package lbfgs_test

import (
	"math"
	"testing"

	"github.com/netc/netc/examples/xor/model"
	"github.com/netc/netc/lbfgs"
)

// valley is Rosenbrock's function, with a cliff across the first step.
type valley struct {
	reached []float32
	losses  []float32
}

func (*valley) Start() []float32 { return []float32{-1.2, 1} }

func (*valley) Evaluate(p, gradient []float32) (float32, error) {
	x, y := p[0], p[1]
	if y > 1.2 {
		return float32(math.Inf(1)), nil
	}
	gradient[0], gradient[1] = -2*(1-x)-400*x*(y-x*x), 200*(y-x*x)
	return (1-x)*(1-x) + 100*(y-x*x)*(y-x*x), nil
}

func (v *valley) Advance(p []float32, loss float32) (bool, error) {
	v.reached, v.losses = append(v.reached[:0], p...), append(v.losses, loss)
	return len(v.losses) < 1000, nil
}

func TestMinimizeStopsAtTheMinimum(t *testing.T) {
	var v valley
	if err := lbfgs.Minimize(&v); err != nil || len(v.losses) > 100 || math.Hypot(float64(v.reached[0]-1), float64(v.reached[1]-1)) > 1e-3 {
		t.Errorf("reached %v after %d iterations (%v)", v.reached, len(v.losses), err)
	}
}

func TestFitWithTheSolver(t *testing.T) {
	var table []model.Example
	for _, row := range [][3]float32{{0, 0, 0}, {0, 1, 1}, {1, 0, 1}, {1, 1, 0}} {
		table = append(table, model.Example{Input: model.Input{A: row[0], B: row[1]}, Differ: row[2]})
	}
	solved := 0
	for seed := range uint64(20) {
		m, epochs := model.New(seed), 0
		count := model.OnProgress(func(p model.Progress) { epochs = p.Epoch })
		err := model.NewTrainer(m, model.WithSolver(lbfgs.Minimize), model.WithEpochs(40), count).Fit(t.Context(), table)
		if err != nil || epochs < 1 || epochs > 40 {
			t.Fatalf("seed %d took %d epochs (%v)", seed, epochs, err)
		}
		loss, _ := m.Loss(table)
		if loss < 1e-4 {
			solved++
		}
	}
	if solved <= 10 { // XOR has local minima
		t.Errorf("only %d of 20 seeds solved XOR", solved)
	}
}
