package outline

import (
	"slices"

	"github.com/netc/netc/internal/output/diagram"
	"github.com/netc/netc/ir"
)

// LayerDiagram draws the net as the source wrote it.
func (net *Net) LayerDiagram() *diagram.Graph {
	layers := net.Layers()
	var boxes []Step
	for i := range layers {
		boxes = append(boxes, Step{Layers: []int{i}})
	}
	return net.draw(layers, boxes)
}

// StepDiagram draws the steps that the net has been fused into.
func (net *Net) StepDiagram() *diagram.Graph {
	layers := net.Layers()
	boxes, _ := net.Steps(layers)
	isInStep := map[int]bool{}
	for _, step := range boxes {
		for _, l := range step.Layers {
			isInStep[l] = true
		}
	}
	for i, l := range layers {
		// A concat takes no work, but without it each of its parts would lead to each of its users.
		if isInput(l.result) || len(l.sources) > 1 && !isInStep[i] {
			boxes = append(boxes, Step{Layers: []int{i}})
		}
	}
	slices.SortFunc(boxes, func(a, b Step) int { return slices.Max(a.Layers) - slices.Max(b.Layers) })
	return net.draw(layers, boxes)
}

// draw gives a box to each of some groups of layers, and to each output. Edges pass through the layers that are in none.
func (net *Net) draw(layers []Layer, boxes []Step) *diagram.Graph {
	homes := map[int][]int{} // the boxes that the result of each layer comes from
	for i, box := range slices.Backward(boxes) {
		for _, l := range box.Layers {
			homes[l] = []int{i}
		}
	}
	var homesOf func(l int) []int
	homesOf = func(l int) []int {
		if _, isKnown := homes[l]; !isKnown {
			homes[l] = nil // which ends a cycle
			for _, source := range layers[l].sources {
				homes[l] = distinct(slices.Concat(homes[l], homesOf(source)))
			}
		}
		return homes[l]
	}
	g := &diagram.Graph{Name: net.model.Name}
	for i, box := range boxes {
		var sources []int
		for _, l := range box.Layers {
			for _, source := range layers[l].sources {
				if !slices.Contains(box.Layers, source) {
					sources = append(sources, homesOf(source)...)
				}
			}
		}
		g.Add(box.node(layers), slices.DeleteFunc(distinct(sources), func(source int) bool { return source == i })...)
	}
	ends := map[*ir.Variable][]int{}
	for i, l := range layers {
		for _, v := range l.outputs {
			ends[v] = homesOf(i)
		}
	}
	for _, v := range ir.Assigned(net.model.Outputs) {
		g.Add(diagram.Node{Lines: []string{"output " + v.Name, net.shape(v.Shape)}, Role: diagram.Output}, ends[v]...)
	}
	return g
}

func (s Step) node(layers []Layer) diagram.Node {
	last := layers[s.Layers[len(s.Layers)-1]]
	node := diagram.Node{Lines: append(s.titles(layers), last.Shape)}
	if isInput(last.result) {
		node.Role = diagram.Input
	} else if slices.ContainsFunc(s.Layers, func(l int) bool { return layers[l].Name != "" }) {
		node.Role = diagram.Weighted
	}
	return node
}
