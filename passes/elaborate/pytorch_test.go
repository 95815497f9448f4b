package elaborate_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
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

func (r reference) checkOptimizer(t *testing.T) {
	n := build(t, referenceBatch, "", "input x [4]; param w [4]; output y = sin(w * x); loss sum(y); train "+r.Optimizer)
	n.set("w", fill("w", 4)...)
	for range referenceSteps {
		n.step()
	}
	near(t, "w", []float64{digest(n.value(n.variable("w")))}, 1e-9, r.Want["w"])
}
