package outline

import (
	"slices"

	"github.com/netc/netc/ir"
)

// Size measures the graph (V, E) of a net with its convolutions and recurrences written out in full.
// A neuron is an element of an input, the constant, or a weighted sum; an edge is a term of such a sum.
type Size struct {
	Neurons int `json:"neurons"`
	Edges   int `json:"edges"`
	Depth   int `json:"depth"` // the most sums on a way from an input to an output
}

// isWeightedSum reports whether each element of n is a neuron that no neurons statement declares.
func (net *Net) isWeightedSum(n *ir.Node) bool {
	return n.Op == ir.Contract && net.isData[n] && !net.wiring[n.Origin]
}

// biased returns the weighted sum that n adds a bias to, or nil.
func (net *Net) biased(n *ir.Node) *ir.Node {
	for k, arg := range n.Args {
		if n.Op == ir.Add && net.isWeightedSum(arg) && !net.isData[n.Args[1-k]] && net.weightsOf(n.Args[1-k:2-k]) != nil {
			return arg
		}
	}
	return nil
}

// Size counts the net's graph.
func (net *Net) Size() (size Size) {
	hasConstant := false
	for _, v := range net.model.Inputs {
		size.Neurons += v.Shape.Len()
	}
	for _, n := range net.nodes {
		if net.isWeightedSum(n) {
			size.Neurons, size.Edges = size.Neurons+n.Shape.Len(), size.Edges+n.Domain.Len()
		} else if net.biased(n) != nil {
			size.Edges += n.Shape.Len()
			hasConstant = true
		}
		for _, neuron := range net.neurons[n] {
			size.Neurons++
			size.Edges += len(neuron.Sources)
			hasConstant = hasConstant || slices.Contains(neuron.Sources, ir.Cell{})
		}
	}
	if hasConstant {
		size.Neurons++
	}
	depths := net.depths()
	for _, output := range net.model.Outputs {
		size.Depth = max(size.Depth, depths[output.Value])
	}
	return size
}

// depths returns the most weighted sums on a way to each node. A recurrence counts once for each step of time.
func (net *Net) depths() map[*ir.Node]int {
	depths, ofNeurons := map[*ir.Node]int{}, map[ir.Cell]int{}
	update := func(n *ir.Node) int {
		depth := 0
		for _, source := range sources(n) {
			depth = max(depth, depths[source])
		}
		if net.isWeightedSum(n) {
			depth++
		}
		for _, neuron := range net.neurons[n] {
			for _, source := range neuron.Sources {
				from, isNeuron := ofNeurons[source]
				if !isNeuron {
					from = depths[source.Vector]
				}
				ofNeurons[neuron.Cell] = max(ofNeurons[neuron.Cell], from+1)
			}
			depth = max(depth, ofNeurons[neuron.Cell])
		}
		depths[n] = depth
		return depth
	}
	for _, component := range ir.Components(net.nodes) {
		round := func() (deepest int) {
			for _, n := range component {
				deepest = max(deepest, update(n))
			}
			return deepest
		}
		first := round()
		if i := slices.IndexFunc(component, func(n *ir.Node) bool { return n.Op == ir.Previous }); i >= 0 {
			perStep := round() - first
			steps := component[i].Shape[component[i].Axis].Size
			for _, n := range component {
				depths[n] += perStep * (steps - 2)
			}
		}
	}
	return depths
}
