package outline

import (
	"slices"
	"strings"

	"github.com/netc/netc/ir"
)

// elementBytes is the size of a weight.
const elementBytes = 4

// Layer is an input, a call of the library, or the arithmetic between two calls.
// Its figures are for one example, at the greatest lengths.
type Layer struct {
	Line       int    `json:"line"`
	Kind       string `json:"kind"`
	Name       string `json:"name"` // of the input, or of the weights
	Shape      string `json:"shape"`
	Parameters int    `json:"parameters"` // that no earlier layer uses
	Operations int    `json:"operations"`
	Bytes      int    `json:"bytes"` // of the result

	nodes   []*ir.Node
	result  *ir.Node
	sources []int // the layers that it reads
	outputs []*ir.Variable
}

func (l Layer) title() string {
	if l.Name == "" || l.Name == l.Kind {
		return l.Kind
	}
	return l.Kind + " " + l.Name
}

func isLibrary(n *ir.Node) bool { return n.Origin.Call != nil && n.Origin.Call.IsLibrary }

// keepsInside reports whether a node is only a step on the way to the result of a call of the library.
// In a recurrence the result is such a step too.
func (l Layer) keepsInside(n *ir.Node) bool {
	return isLibrary(n) && !slices.ContainsFunc(l.nodes, func(own *ir.Node) bool { return own.Op == ir.Previous }) &&
		slices.ContainsFunc(l.nodes, func(own *ir.Node) bool { return slices.Contains(sources(own), n) })
}

// Layers returns the layers in the order in which the source reaches them.
func (net *Net) Layers() []Layer {
	var layers []Layer
	owner := map[*ir.Node]int{}
	var last *ir.Node
	for _, n := range net.nodes {
		if !net.isData[n] {
			continue
		}
		if last == nil || isInput(n) || n.Origin.Outer() != last.Origin.Outer() {
			layers = append(layers, Layer{Line: n.Origin.Line, result: n})
		}
		last = n
		owner[n] = len(layers) - 1
		layers[owner[n]].nodes = append(layers[owner[n]].nodes, n)
	}
	shows := func(n *ir.Node) *Layer {
		l := &layers[owner[n]]
		if n.ID > l.result.ID {
			l.result = n
		}
		return l
	}
	for i := range layers {
		l := &layers[i]
		seen := map[*ir.Node]bool{}
		for _, n := range l.nodes {
			for pending := slices.Clone(sources(n)); len(pending) > 0; pending = pending[1:] {
				switch source := pending[0]; {
				case !net.isData[source] || owner[source] == i || seen[source]:
				case isLibrary(n) && layers[owner[source]].keepsInside(source):
					// Two calls that begin alike share nodes, but neither is given the other's result.
					seen[source] = true
					pending = append(pending, sources(source)...)
				default:
					shows(source)
					l.sources = append(l.sources, owner[source])
				}
			}
		}
	}
	for _, output := range net.model.Outputs {
		if net.isData[output.Value] {
			l := shows(output.Value)
			l.outputs = append(l.outputs, output.To)
		}
	}
	counted := map[*ir.Variable]bool{}
	for i := range layers {
		net.measure(&layers[i], counted)
	}
	return layers
}

func (net *Net) measure(l *Layer, counted map[*ir.Variable]bool) {
	weights := net.weightsOf(l.nodes)
	l.Kind = strings.Join(net.kinds(l.nodes), ", ")
	l.Name = commonName(weights)
	if isInput(l.result) {
		l.Kind, l.Name = "input", l.result.Var.Name
	}
	l.Shape = net.shape(l.result.Shape)
	l.Bytes = l.result.Bytes()
	l.sources = distinct(l.sources)
	for _, w := range weights {
		if w.Role == ir.Parameter && !counted[w] {
			counted[w] = true
			l.Parameters += w.Shape.Len()
		}
	}
	for _, n := range l.nodes {
		l.Operations += operations(n)
	}
}

// weightsOf returns the weights that reach some nodes by no way through other data.
func (net *Net) weightsOf(nodes []*ir.Node) (weights []*ir.Variable) {
	seen := map[*ir.Node]bool{}
	for pending := slices.Clone(nodes); len(pending) > 0; pending = pending[1:] {
		if isWeight(pending[0]) {
			weights = append(weights, pending[0].Var)
		}
		for _, source := range sources(pending[0]) {
			if !net.isData[source] && !seen[source] {
				seen[source] = true
				pending = append(pending, source)
			}
		}
	}
	return weights
}

// operations counts a multiply-add as two, and a function such as exp as one.
func operations(n *ir.Node) int {
	switch {
	case n.Op == ir.Contract:
		return 2 * n.Domain.Len()
	case n.Op.IsReduction():
		return n.Points(0).Len()
	case n.Op.IsElementwise() && n.Op != ir.Cast && n.Op != ir.Copy:
		return n.Shape.Len()
	}
	return 0
}
