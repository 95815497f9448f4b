package elaborate_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/netc/netc/ir"
)

func TestFullyConnectedNeuronsAreDenseLayers(t *testing.T) {
	layers := build(t, 2, "", "input x [5]; h = x |> dense(6) |> tanh; output y = dense(h, 3)")
	for _, body := range []string{
		"neurons h [6]: tanh; neurons y [3]; x, 1 -> h; h, 1 -> y",
		"neurons h [6]: tanh; neurons y [3]; for i in range(5) { for j in range(6) { x[i] -> h[j] } }; 1 -> h, y; h -> y",
		"neurons h [6]: tanh; both = [1, x]; both[0], both[1] -> h; y = dense(h, 3)",
		"h = x |> dense(6) |> tanh; neurons y [3]; h, 1 -> y",
	} {
		n := build(t, 2, "", "input x [5]\n"+body+"\noutput y")
		if !maps.Equal(n.ops(), layers.ops()) || n.weightNames() != layers.weightNames() {
			t.Errorf("%s\ngives %v and %s, want %v and %s", body, n.ops(), n.weightNames(), layers.ops(), layers.weightNames())
		}
		near(t, body, n.output(), 0, layers.output()...)
	}
}

func TestSparseNeuronsTakeFewNodes(t *testing.T) {
	n := build(t, 1, "", `input x [1000]; neurons y [1000]: relu
		for i in range(1000) { for k in range(1 + i % 7) { x[(i * 31 + k * 17) % 1000] -> y[i] } }
		output y`)
	if nodes := len(program(n.Model).Nodes()); nodes > 50 || n.ops()[ir.Contract] > 0 {
		t.Errorf("%d nodes: %v", nodes, n.ops())
	}
	if weights := n.variable("y.weight").Shape.Len(); weights != 3997 {
		t.Errorf("%d weights for 3997 edges", weights)
	}
}

func TestXorLearns(t *testing.T) {
	n := build(t, 4, "", `input a, b; target differ
		neurons h1, h2, h3: tanh
		neurons y: sigmoid
		a, b, 1 -> h1, h2, h3
		h1, h2, h3, 1 -> y
		a -> y
		output y
		loss binary_cross_entropy(y, differ)
		train nesterov(rate: 0.5, momentum: 0.9)`)
	n.set("a", 0, 0, 1, 1)
	n.set("b", 0, 1, 0, 1)
	n.set("differ", 0, 1, 1, 0)
	for range 150 {
		n.step()
	}
	near(t, "y", n.output(), 0.05, 0, 1, 1, 0)
}

// TestRandomGraphs computes each neuron in turn, beside the source that declares it.
func TestRandomGraphs(t *testing.T) {
	const inputs = 30
	activations := []struct {
		name  string
		apply func(float64) float64
	}{{"tanh", math.Tanh}, {"sin", math.Sin}, {"identity", func(x float64) float64 { return x }}}
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		density, frozenShare := []float64{0.03, 0.1, 0.5, 1}[seed%4], []float64{0, 0.3, 0.9}[seed%3]
		names, values := []string{"1"}, append([]float64{1}, fill("x", inputs)...)
		for i := range inputs {
			names = append(names, fmt.Sprintf("x[%d]", i))
		}
		var body strings.Builder
		learned := 0
		for range 3 {
			sources := len(names)
			for range 1 + random.IntN(30) {
				name, activation := fmt.Sprint("n", len(names)), activations[random.IntN(len(activations))]
				fmt.Fprintf(&body, "neurons %s: %s\n", name, activation.name)
				sum, certain := 0.0, random.IntN(sources)
				for from := range sources {
					if from == certain || random.Float64() < density {
						weight, frozen := random.NormFloat64()/3, random.Float64() < frozenShare
						fmt.Fprintf(&body, "%s -> %s = %v, frozen: %v\n", names[from], name, weight, frozen)
						if sum += weight * values[from]; !frozen {
							learned++
						}
					}
				}
				names, values = append(names, name), append(values, activation.apply(sum))
			}
		}
		n := build(t, 1, "", fmt.Sprintf("input x [%d]\n%soutput y = concat(%s)\nloss mean(y)",
			inputs, &body, strings.Join(names[1+inputs:], ", ")))
		near(t, fmt.Sprint("graph ", seed), n.output(), 1e-12, values[1+inputs:]...)
		for _, v := range n.Weights {
			learned -= v.Shape.Len()
		}
		if learned != 0 {
			t.Errorf("graph %d has %d more edges that learn than parameters", seed, learned)
		}
		if seed < 4 {
			n.checkGradients()
		}
	}
}
