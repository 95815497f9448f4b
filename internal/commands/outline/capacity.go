package outline

import (
	"fmt"
	"slices"

	"github.com/netc/netc/ir"
)

// Bound is an order of growth of the VC dimension, and when it holds.
type Bound struct {
	Order      string `json:"order"`
	Assumption string `json:"assumption"`
}

// Bounds returns those that apply to the net, taken as a classifier by the sign of one of its last weighted sums.
// What follows that sum does not count: the sign of sin(w·x) has no bound at all. docs/tools.md gives the sources.
func (net *Net) Bounds() []Bound {
	weights, edges := 0, net.Size().Edges
	for _, n := range net.nodes {
		if isWeight(n) {
			weights += n.Shape.Len()
		}
	}
	bits := net.weightBits() // and 2ᵇ functions cannot shatter more than b points
	each := float64(8 * elementBytes)
	if weights > 0 {
		each = float64(bits) / float64(weights)
	}
	counting := Bound{"O(|E|)", fmt.Sprintf("weights have %.3g bits, as here: then it is at most %s", each, count(bits))}
	if edges == 0 || weights > 2*edges { // as with a large embedding, |E| is no measure of the weights
		counting.Order = "O(weights)"
		return []Bound{counting}
	}
	const overReals = ", and weights are real numbers"
	switch found := net.activations(); {
	case found&^signs == 0:
		return []Bound{{"O(|E| log |E|)", "every hidden activation is a sign" + overReals}, counting}
	case found == sigmoids:
		return []Bound{
			{"O(|V|² |E|²)", "every hidden activation is a sigmoid or tanh" + overReals},
			{"Ω(|E|²)", "the same holds and the graph is the worst of its size, which this one need not be"},
			counting,
		}
	case found&^(signs|piecewiseLinear) == 0:
		return []Bound{{"O(depth · |E| log |E|)", "every hidden activation is piecewise linear" + overReals}, counting}
	}
	return []Bound{counting}
}

// activations is a set of the families of functions that stand between a net's weighted sums.
type activations uint8

const (
	signs activations = 1 << iota
	sigmoids
	piecewiseLinear // which a neuron without an activation is too
	others          // such as sin, or any function of several neurons: max pooling, a gate, softmax
)

// signal is what is known of a value that depends on the example.
type signal struct {
	neuron    *ir.Node    // the value is a function of the same element of this one
	isLearned bool        // it is more than a fixed preparation of the inputs
	sum       *ir.Node    // the weighted sum that it holds, if that has passed no activation
	families  activations // of all that it has passed
}

// signalTracer follows signals through a net.
type signalTracer struct {
	*Net
	signals map[*ir.Node]signal
	readers map[*ir.Node]map[*ir.Node]bool // of each sum: the activations and the larger sums that take it
	found   activations
}

// activations returns the families that some weighted sum's terms have passed.
func (net *Net) activations() activations {
	t := signalTracer{Net: net, signals: map[*ir.Node]signal{}, readers: map[*ir.Node]map[*ir.Node]bool{}}
	for range 2 { // a recurrence uses later nodes, and a sum may have later readers
		for _, n := range net.nodes {
			t.signals[n] = t.signalOf(n)
		}
	}
	return t.found
}

// isSum reports whether n adds up the edges of some neurons, declared or not.
func (net *Net) isSum(n *ir.Node) bool {
	return net.isWeightedSum(n) || net.isData[n] && net.wiring[n.Origin] && n.Op.IsReduction()
}

func (t *signalTracer) signalOf(n *ir.Node) signal {
	s := signal{neuron: n, isLearned: isWeight(n) || t.isSum(n)}
	var data, neurons, sums []*ir.Node
	for _, source := range sources(n) {
		from := t.signals[source]
		s.isLearned = s.isLearned || from.isLearned
		s.families |= from.families
		if t.isData[source] {
			data = including(data, source)
			neurons = including(neurons, from.neuron)
		}
		if from.sum != nil {
			sums = including(sums, from.sum)
		}
	}
	if len(neurons) == 1 && (n.Op.IsElementwise() || n.Op == ir.WithGradient || n.Op == ir.StopGradient) {
		s.neuron = neurons[0]
	}
	if !t.isData[n] || !s.isLearned {
		return s
	}
	switch family := t.family(n); {
	case family != 0 && len(neurons) > 1:
		s.families |= others
	case family != 0:
		s.families |= family
		t.read(n, sums)
	case n.Op.IsReduction() && sums != nil:
		s.families |= piecewiseLinear
		s.sum = n
	case t.isSum(n), n.Op == ir.Gather && !t.isData[n.Args[0]]: // an embedding is a sum over a one-hot vector
		s.sum = n
	case len(data) > 1 && sums != nil:
		// A sum that only this one takes is some of its terms. One with other readers is a linear neuron.
		if isShared := t.read(n, sums); isShared {
			s.families |= piecewiseLinear
		}
		s.sum = n
	case sums != nil:
		s.sum = sums[0]
	}
	if t.isSum(n) || s.sum == n && len(sums) > 1 {
		t.found |= s.families
	}
	return s
}

// read notes that n takes some sums, and reports whether another node takes one of them too.
func (t *signalTracer) read(n *ir.Node, sums []*ir.Node) (isShared bool) {
	for _, sum := range sums {
		if t.readers[sum] == nil {
			t.readers[sum] = map[*ir.Node]bool{}
		}
		t.readers[sum][n] = true
		isShared = isShared || len(t.readers[sum]) > 1
	}
	return isShared
}

func including(nodes []*ir.Node, n *ir.Node) []*ir.Node {
	if slices.Contains(nodes, n) {
		return nodes
	}
	return append(nodes, n)
}

// family returns 0 for a node that is linear in the data.
func (net *Net) family(n *ir.Node) activations {
	switch n.Op {
	case ir.Sign, ir.Less, ir.LessEqual, ir.Equal:
		return signs
	case ir.Sigmoid, ir.Tanh:
		return sigmoids
	case ir.Max, ir.Min, ir.Abs:
		return piecewiseLinear
	case ir.ReduceMax:
		return others
	case ir.Where:
		if net.isData[n.Args[0]] && slices.ContainsFunc(n.Args[1:], net.dependsOnExample) {
			return piecewiseLinear
		}
	case ir.Mul, ir.Contract, ir.Div, ir.Gather, ir.Scatter:
		if net.isData[n.Args[1]] && (net.isData[n.Args[0]] || n.Op == ir.Div) {
			return others
		}
	case ir.Add, ir.Sub, ir.Neg, ir.Cast, ir.Copy:
	default:
		if n.Op.IsElementwise() {
			return others
		}
	}
	return 0
}
