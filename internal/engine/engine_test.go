package engine

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/internal/data"
	"github.com/netc/netc/internal/engine/wire"
	"github.com/netc/netc/ir"
)

// offsetNet learns b in y = x + b by gradient descent on the squared error, with y a class.
func offsetNet() *ir.Model {
	x := &ir.Variable{Name: "x", Role: ir.Input, Shape: ir.Batched()}
	y := &ir.Variable{Name: "y", Role: ir.Target, Type: ir.Int, Classes: 10, Shape: ir.Batched()}
	b := &ir.Variable{Name: "b", Role: ir.Parameter}
	g := ir.NewGraph()
	guess := g.Apply(ir.Add, g.Read(x), g.Broadcast(g.Read(b), x.Shape))
	miss := g.Apply(ir.Sub, guess, g.Cast(g.Read(y), ir.Float))
	loss := g.Apply(ir.Div, g.ReduceAxes(ir.Sum, g.Apply(ir.Mul, miss, miss), 0), g.Read(ir.Examples))
	descent := g.Apply(ir.Mul, g.Read(ir.Rate), g.Read(&ir.Variable{Name: "b", Role: ir.Gradient, Like: b}))
	return &ir.Model{
		Name: "Offset", Inputs: []*ir.Variable{x}, Targets: []*ir.Variable{y}, Weights: []*ir.Variable{b}, Loss: loss,
		Outputs: []ir.Assign{
			{To: &ir.Variable{Name: "guess", Role: ir.Output, Shape: x.Shape}, Value: guess},
			{To: &ir.Variable{Name: "whole", Role: ir.Output, Type: ir.Int, Shape: x.Shape}, Value: g.Cast(guess, ir.Int)},
		},
		Training: &ir.Training{
			Loss: loss, Updates: []ir.Assign{{To: b, Value: g.Apply(ir.Sub, g.Read(b), descent)}}, Rate: 0.25, Batch: 2, Epochs: 1,
		},
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestEngine(t *testing.T) {
	t.Setenv("NETC_CACHE", t.TempDir())
	model := offsetNet()
	e := must(Start(model, Options{}))
	defer e.Close()
	stored := must(e.Store(data.Set{
		{Variable: model.Inputs[0], Values: []float32{-3, 1}}, {Variable: model.Targets[0], Values: []float32{1, 5}},
	}))

	// Each step halves the distance of b from 4, and the engine answers requests between steps.
	var losses []float32
	must(0, e.Fit(stored, 1, 3, func(wire.Progress) error {
		losses = append(losses, must(e.Loss(stored)))
		return nil
	}))
	if want := []float32{4, 1, 0.25}; !slices.Equal(losses, want) {
		t.Errorf("the losses after each epoch are %v, want %v", losses, want)
	}
	outputs := must(e.Predict(stored))
	if got, want := slices.Concat(outputs[0].Values, outputs[1].Values), []float32{0.5, 4.5, 0, 4}; !slices.Equal(got, want) {
		t.Errorf("predicted %v, want %v", got, want)
	}

	must(0, e.process.Process.Kill())
	if _, err := e.Weights(); err == nil || !strings.Contains(err.Error(), "ended early") {
		t.Errorf("a child that was killed gave the error %v", err)
	}
}

func TestCacheKeyFollowsTheModel(t *testing.T) {
	original := must(cacheKey(offsetNet()))
	if must(cacheKey(offsetNet())) != original {
		t.Error("equal models have different keys")
	}
	for name, change := range map[string]func(*ir.Model){
		"starting weight": func(m *ir.Model) { m.Weights[0].Init.Values = []float64{math.Pi} },
		"operation":       func(m *ir.Model) { m.Outputs[0].Value.Op = ir.Mul },
		"argument order":  func(m *ir.Model) { slices.Reverse(m.Training.Updates[0].Value.Args) },
		"rate":            func(m *ir.Model) { m.Training.Rate /= 2 },
		"no training":     func(m *ir.Model) { m.Training = nil },
	} {
		model := offsetNet()
		if change(model); must(cacheKey(model)) == original {
			t.Errorf("%s: the key stays the same", name)
		}
	}
}
