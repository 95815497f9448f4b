package conformance

import (
	"path/filepath"
	"testing"
)

// TestFittedAndRivalNets checks statistics, named classes, entries and objectives as a program sees them.
func TestFittedAndRivalNets(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	for _, folder := range []string{"fitted", "rivals"} {
		w.test(folder, filepath.Join("testdata", folder, "model.net"))
	}
}

// TestRandomTrainingOptions checks augmentation and the hooks of a train statement against the interpreter.
func TestRandomTrainingOptions(t *testing.T) {
	t.Parallel()
	conform(t, randomCases(t, 2, func(w *netWriter) {
		image := w.begin("Augmented", 2, w.between(6, 20), w.between(6, 20))
		w.line("target label class(3)")
		w.line("seen = %s |> random_flip |> random_shift([2, 3]) |> random_crop(5) |> noise", image)
		w.line("logits = seen |> conv(%d, 3, rate_factor: 0.5) |> tanh |> flatten |> dense(3, init: xavier)", w.between(1, 20))
		w.line("output logits; loss cross_entropy(logits, label, class_weights: [1, 2, 0.5])")
		w.line("train momentum(0.1), gradients: clip_norm(0.1), penalty: l2(0.01), constraint: max_norm(0.8), schedule: inverse_sqrt_decay")
	}, 1, 5))
}

func TestRootOfNegativeZero(t *testing.T) {
	t.Parallel()
	model := compile(t, "net Root { input x [64]; param w [64] = 1; output y = w * sqrt(-2 * (x - x)); loss sum(y) }")
	conform(t, []*testCase{newCase(model, 1, 2)})
}

// TestColumns joins scalar inputs, which the runtime then writes where they are needed, and uses some again.
func TestColumns(t *testing.T) {
	t.Parallel()
	conform(t, []*testCase{newCase(compile(t, `net Columns {
		input a, b, c [1], d, wide [3], k class(4)
		target t [2]
		row = concat(concat(b, a, b, c), wide, one_hot(k), d)
		output y = dense(row, 2) * concat(d, a) + b
		output row
		loss mse(y, t)
	}`), 1, 5, 1, 130)})
}
