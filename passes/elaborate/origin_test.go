package elaborate_test

import (
	"slices"
	"testing"

	"github.com/netc/netc/ir"
)

func TestLabelsNameTheInnermostStatement(t *testing.T) {
	n := build(t, 1, `
		layer block(x) {
			mlp = dense(x, 2)
			return squash(mlp) - x
		}
		layer squash(x) { return tanh(x) }
		layer tower(x) {
			for i in range(2) { x = block(x, name: "layers.{i}") }
			return x
		}
		optimizer plain(w, rate = 0.1) { return w - rate * w' }`, `
		input x [2]
		output y = exp(tower(x, name: ""))
		for _ in range(2) { z = squash(y); y = z }
		loss sum(z)
		train plain`)
	var labels []string
	for _, node := range ir.Reachable(n.Training.Loss, n.Training.Updates[0].Value) {
		if slices.Contains([]ir.Op{ir.Contract, ir.Tanh, ir.Sub, ir.Exp}, node.Op) {
			labels = append(labels, node.Origin.Label())
		}
	}
	want := []string{
		"layers.0.mlp = dense(x, 2)", "layers.0: return tanh(x)", "layers.0: return squash(mlp) - x",
		"layers.1.mlp = dense(x, 2)", "layers.1: return tanh(x)", "layers.1: return squash(mlp) - x",
		`output y = exp(tower(x, name: ""))`, "z.0: return tanh(x)", "z.1: return tanh(x)", "update layers.0.mlp.weight",
	}
	if !slices.Equal(labels, want) {
		t.Errorf("the labels are %q", labels)
	}
}
