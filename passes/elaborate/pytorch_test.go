package elaborate_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/ir"
)

// reference is a line of testdata/pytorch.jsonl.
type reference struct {
	Layer, Optimizer string
	Shapes           map[string][]int
	Want             map[string]float64
}

const referenceBatch, referenceSteps = 3, 20

func TestAgreesWithPyTorch(t *testing.T) {
	lines, err := os.ReadFile("testdata/pytorch.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(lines) {
		var r reference
		if err := json.Unmarshal(line, &r); err != nil {
			t.Fatal(err)
		}
		if r.Layer != "" {
			t.Run(r.Layer, r.checkLayer)
		} else {
			t.Run(r.Optimizer, r.checkOptimizer)
		}
	}
}

func (r reference) checkLayer(t *testing.T) {
	shape, _ := json.Marshal(r.Shapes["x"])
	n := build(t, referenceBatch, "layer tested(x, label) { return "+r.Layer+" }", fmt.Sprintf(`
		input x %s, label [2] class(5)
		param gain = 1 // so that a layer without weights is trained too
		output y = tested(x * gain, label, name: "")
		target probe [shape(y)]
		loss sum(y * probe)`, shape))
	if got := n.Outputs[0].To.Shape.Example().Sizes(); !slices.Equal(got, r.Shapes["y"]) {
		t.Fatalf("the result has the shape %v, want %v", got, r.Shapes["y"])
	}
	if len(n.Weights)-1 != len(r.Shapes)-2 {
		t.Fatalf("the weights are %s, want those of %v", n.weightNames(), r.Shapes)
	}
	for _, v := range n.Weights[1:] {
		if !slices.Equal(v.Shape.Sizes(), r.Shapes[v.Name]) {
			t.Fatalf("%s has the shape %v, want %v", v.Name, v.Shape, r.Shapes[v.Name])
		}
		n.set(v.Name, fill(v.Name, v.Shape.Len())...)
	}
	got := map[string]float64{"y": digest(n.output()), "loss": n.loss()[0]}
	for name := range r.Want {
		if variable, ok := strings.CutSuffix(name, "'"); ok {
			got[name] = digest(n.gradient(variable))
		}
	}
	n.step()
	for _, v := range n.Weights {
		got[v.Name] = digest(n.value(v))
	}
	for name, want := range r.Want {
		near(t, name, []float64{got[name]}, 1e-9, want)
	}
}

func TestClassWeightsAgreeWithPyTorch(t *testing.T) {
	n := build(t, 3, "", `input x [3]; target k class(3); param gain = 1; output y = x * gain
		loss cross_entropy(y, k, class_weights: [1, 2, 5])`)
	n.set("x", 1, 2, 3, 0, 0, 0, 2, -1, 0)
	n.set("k", 0, 2, 2)
	near(t, "the loss", n.loss(), 1e-6, 1.7045361)
}

func (r reference) checkOptimizer(t *testing.T) {
	n := build(t, referenceBatch, "", "input x [2, 2]; param w [2, 2]; output y = sin(w * x); loss sum(y); train "+r.Optimizer)
	n.set("w", fill("w", 4)...)
	for step := range referenceSteps {
		n.values[ir.Epoch], n.values[ir.Epochs] = []float64{float64(step) / 4}, []float64{float64(n.Training.Epochs)}
		n.step()
	}
	near(t, "w", []float64{digest(n.value(n.variable("w")))}, 1e-9, r.Want["w"])
}
