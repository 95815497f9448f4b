package outline

import (
	"slices"

	"github.com/netc/netc/internal/diagram"
	"github.com/netc/netc/ir"
)

// LayerDiagram draws the net as the source wrote it.
func (net *Net) LayerDiagram() *diagram.Graph {
	g, layers := &diagram.Graph{Name: net.model.Name}, net.Layers()
	ends := map[*ir.Variable][]int{}
	for i, l := range layers {
		node := diagram.Node{Lines: []string{l.title(), l.Shape}}
		if isInput(l.result) {
			node.Role = diagram.Input
		} else if l.Name != "" {
			node.Role = diagram.Weighted
		}
		g.Add(node, l.sources...)
		for _, v := range l.outputs {
			ends[v] = []int{i}
		}
	}
	net.addOutputs(g, ends)
	return g
}

// StepDiagram draws the steps that the net has been fused into.
func (net *Net) StepDiagram() *diagram.Graph {
	g, inputs := &diagram.Graph{Name: net.model.Name}, net.model.Inputs
	for _, v := range inputs {
		g.Add(diagram.Node{Lines: []string{"input " + v.Name, net.shape(v.Shape)}, Role: diagram.Input})
	}
	layers := net.Layers()
	steps, _ := net.Steps(layers)
	ends := map[*ir.Variable][]int{}
	for _, s := range steps {
		var sources []int
		for _, v := range s.inputs {
			sources = append(sources, slices.Index(inputs, v))
		}
		for _, needed := range s.needs {
			sources = append(sources, len(inputs)+needed)
		}
		lines := []string{s.label(layers)}
		if len(s.Layers) > 0 {
			lines = append(lines, layers[s.Layers[len(s.Layers)-1]].Shape)
		}
		node := g.Add(diagram.Node{Lines: lines, Role: diagram.Weighted}, distinct(sources)...)
		for _, v := range s.outputs {
			ends[v] = append(ends[v], node)
		}
	}
	net.addOutputs(g, ends)
	return g
}

func (net *Net) addOutputs(g *diagram.Graph, sources map[*ir.Variable][]int) {
	for _, v := range ir.Assigned(net.model.Outputs) {
		g.Add(diagram.Node{Lines: []string{"output " + v.Name, net.shape(v.Shape)}, Role: diagram.Output}, sources[v]...)
	}
}
