// Package outline describes a net for people: its layers, its fused steps, its neurons and its capacity.
package outline

import (
	"maps"
	"slices"
	"strings"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// Net is what a model computes when it predicts, as the source wrote it.
type Net struct {
	model   *ir.Model
	nodes   []*ir.Node               // oldest first
	isData  map[*ir.Node]bool        // it depends on the example
	neurons map[*ir.Node][]ir.Neuron // the declared ones, by the vector that holds them
	wiring  map[ir.Origin]bool       // the origins of the nodes that add up their edges

	compiled *ir.Model // for the weights file, or else the model itself
	scheme   safetensors.Scheme
}

// New studies a model.
func New(model *ir.Model) *Net {
	net := &Net{model: model, compiled: model, isData: map[*ir.Node]bool{}, neurons: map[*ir.Node][]ir.Neuron{}, wiring: map[ir.Origin]bool{}}
	reached := map[*ir.Node]bool{}
	for pending := (ir.Program{{Assigns: model.Outputs}}).Roots(); len(pending) > 0; {
		n := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !reached[n] {
			reached[n] = true
			pending = append(pending, sources(n)...)
		}
	}
	net.nodes = slices.SortedFunc(maps.Keys(reached), func(a, b *ir.Node) int { return a.ID - b.ID })
	for _, n := range net.nodes {
		net.isData[n] = isInput(n) || n.Op == ir.Previous || slices.ContainsFunc(sources(n), net.dependsOnExample)
	}
	for _, neuron := range model.Neurons {
		if reached[neuron.Vector] {
			net.neurons[neuron.Vector] = append(net.neurons[neuron.Vector], neuron)
			net.wiring[neuron.Origin] = true
		}
	}
	return net
}

func (net *Net) dependsOnExample(n *ir.Node) bool { return net.isData[n] }

// sources returns what a node's value comes from, which its declared gradients do not.
func sources(n *ir.Node) []*ir.Node {
	if n.Op == ir.WithGradient {
		return n.Args[:1]
	}
	return n.Sources()
}

func isInput(n *ir.Node) bool { return n.Op == ir.Read && n.Var.Role == ir.Input }

func isWeight(n *ir.Node) bool {
	return n.Op == ir.Read && (n.Var.Role == ir.Parameter || n.Var.Role == ir.Buffer)
}

// shape spells the shape of one example, with the source's names for run-time lengths.
func (net *Net) shape(shape ir.Shape) string {
	var dims []string
	for _, d := range shape.Example() {
		dims = append(dims, net.model.Lengths.Format(d))
	}
	return "[" + strings.Join(dims, ", ") + "]"
}

// kinds names what some nodes do, each thing once: the library's layers, or else the primitives.
// It mentions the moving of data only if there is nothing else.
func (net *Net) kinds(nodes []*ir.Node) (kinds []string) {
	moving := "copy"
	for _, n := range nodes {
		kind := n.Op.String()
		switch call := n.Origin.Call; {
		case n.Op == ir.Cast:
			continue
		case call != nil && call.IsLibrary:
			kind = call.Layer
		case net.wiring[n.Origin]:
			kind = "neurons"
		}
		if n.Op == ir.View || n.Op == ir.WithGradient || n.Op == ir.StopGradient {
			moving = kind
		} else if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	if kinds == nil {
		return []string{moving}
	}
	return kinds
}

// commonName returns the part that the names of some weights start with.
func commonName(weights []*ir.Variable) string {
	if len(weights) == 0 {
		return ""
	}
	common := strings.Split(weights[0].Name, ".")
	common = common[:max(len(common)-1, 1)]
	for _, w := range weights[1:] {
		for len(common) > 0 && !strings.HasPrefix(w.Name, strings.Join(common, ".")+".") {
			common = common[:len(common)-1]
		}
	}
	return strings.Join(common, ".")
}
