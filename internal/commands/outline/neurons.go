package outline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/netc/netc/internal/output/diagram"
	"github.com/netc/netc/ir"
)

// Limits on a picture of neurons.
const (
	maxNeurons  = 256
	maxEdges    = 8192
	maxElements = 1 << 16 // of any value between them
)

// NeuronDiagram draws the graph that Size counts, if it is small.
func (net *Net) NeuronDiagram() (*diagram.Graph, error) {
	if size := net.Size(); size.Neurons > maxNeurons || size.Edges > maxEdges {
		return nil, fmt.Errorf("a picture holds %d neurons and %d edges, and this net has %d and %d", maxNeurons, maxEdges, size.Neurons, size.Edges)
	}
	if slices.ContainsFunc(net.nodes, func(n *ir.Node) bool {
		return n.Op == ir.Previous || n.Shape.Varies() || net.isData[n] && n.Shape.Len() > maxElements
	}) {
		return nil, errors.New("a picture of neurons cannot show a recurrence, a run-time length or a large tensor")
	}
	t := tracer{net, &diagram.Graph{Name: net.model.Name, OfNeurons: true}, map[*ir.Node][]vertices{}, -1}
	for _, n := range net.nodes {
		if net.isData[n] || net.neurons[n] != nil || slices.ContainsFunc(sources(n), t.isTraced) {
			t.trace(n)
		}
	}
	for _, output := range net.model.Outputs {
		t.markOutput(output)
	}
	return t.graph, nil
}

// vertices is a sorted set of nodes of a diagram.
type vertices []int

func (v *vertices) include(more vertices) { *v = distinct(slices.Concat(*v, more)) }

// tracer follows each element of each value back to the nearest neurons.
type tracer struct {
	*Net
	graph    *diagram.Graph
	reaching map[*ir.Node][]vertices
	constant int // its vertex, or -1 until an edge needs it
}

func (t *tracer) isTraced(n *ir.Node) bool { return t.reaching[n] != nil }

func (t *tracer) at(n *ir.Node, element int) vertices {
	if n == nil {
		if t.constant < 0 {
			t.constant = t.graph.Add(diagram.Node{Lines: []string{"1"}})
		}
		return vertices{t.constant}
	}
	if !t.isTraced(n) {
		return nil
	}
	return t.reaching[n][element]
}

func (t *tracer) trace(n *ir.Node) {
	found := t.propagate(n)
	t.reaching[n] = found
	for i := range found {
		switch {
		case isInput(n):
			found[i] = vertices{t.graph.Add(diagram.Node{Lines: []string{elementName(n.Var.Name, n, i)}, Role: diagram.Input})}
		case t.isWeightedSum(n):
			name := cmp.Or(commonName(t.weightsOf([]*ir.Node{n})), "Σ")
			found[i] = vertices{t.graph.Add(diagram.Node{Lines: []string{elementName(name, n, i)}, Role: diagram.Weighted}, found[i]...)}
		case t.biased(n) != nil:
			t.graph.Edges = append(t.graph.Edges, diagram.Edge{From: t.at(nil, 0)[0], To: t.at(t.biased(n), i)[0]})
		}
	}
	for _, neuron := range t.neurons[n] {
		var from vertices
		for _, source := range neuron.Sources {
			from.include(t.at(source.Vector, source.Offset))
		}
		lines := strings.Split(strings.TrimSpace(neuron.Name+"\n"+neuron.Activation), "\n")
		found[neuron.Offset] = vertices{t.graph.Add(diagram.Node{Lines: lines, Role: diagram.Weighted}, from...)}
	}
}

// propagate returns what reaches each element of n through its arguments.
func (t *tracer) propagate(n *ir.Node) []vertices {
	found := make([]vertices, n.Shape.Len())
	for k, arg := range sources(n) {
		if !t.isTraced(arg) || t.wiring[n.Origin] && n.Op.IsReduction() { // declared neurons know their own edges
			continue
		}
		to, from := connections(n, k)
		for i := range to {
			found[to[i]].include(t.at(arg, from[i]))
		}
	}
	return found
}

// connections pairs elements of a node with the elements of its k'th argument that they may depend on.
func connections(n *ir.Node, k int) (to, from []int) {
	arg := n.Args[k]
	switch {
	case n.Op == ir.Contract:
		return offsets(n.Domain, n.ResultMap(), n.Shape), offsets(n.Domain, n.Maps[k], arg.Shape)
	case n.Op == ir.View:
		return all(n.Shape), offsets(n.Shape, n.Maps[0], arg.Shape)
	case n.Op == ir.Gather && k == 0:
		return indexed(n, all(n.Shape), offsets(n.Shape, n.Maps[0], arg.Shape), arg.Shape)
	case n.Op == ir.Scatter:
		from, to = indexed(n, all(arg.Shape), offsets(arg.Shape, n.Maps[0], n.Shape), n.Shape)
		return to, from
	case n.Op == ir.Place:
		return offsets(arg.Shape, n.Maps[k], n.Shape), all(arg.Shape)
	case n.Op.IsReduction():
		return offsets(arg.Shape, n.Maps[0], n.Shape), all(arg.Shape)
	}
	return all(n.Shape), all(n.Shape)
}

// indexed moves each offset into a shape by the index of a Gather or a Scatter or, if that may vary, by every index.
func indexed(n *ir.Node, points, starts []int, shape ir.Shape) (repeated, moved []int) {
	var known []float64
	if !slices.ContainsFunc(ir.Reachable(n.Args[1]), func(n *ir.Node) bool { return n.Op == ir.Read && n.Var.Role != ir.Table }) {
		known = ir.NewInterpreter(1, nil).Value(n.Args[1])
	}
	stride := shape.Strides()[n.Axis]
	for _, point := range points {
		for index := range shape[n.Axis].Size {
			if known == nil || int(known[point]) == index {
				repeated = append(repeated, point)
				moved = append(moved, starts[point]+index*stride)
			}
		}
	}
	return repeated, moved
}

// offsets returns, for each point of a domain in turn, the element of a shape that a map leads to.
func offsets(domain ir.Shape, m ir.Map, shape ir.Shape) []int {
	return ir.Affine{Steps: shape.Strides()}.After(m, len(domain)).Over(domain)
}

func all(shape ir.Shape) []int { return ir.AllAxes(shape.Len()) }

func point(shape ir.Shape, element int) []int {
	point := shape.Strides()
	for axis, stride := range point {
		point[axis] = element / stride % shape[axis].Size
	}
	return point
}

func elementName(name string, of *ir.Node, element int) string {
	if of.Shape.Len() == 1 {
		return name
	}
	return name + strings.ReplaceAll(fmt.Sprint(point(of.Shape.Example(), element)), " ", ", ")
}

// markOutput colours the neuron that each element of an output is a function of, or adds one where there are several.
func (t *tracer) markOutput(output ir.Assign) {
	for i := range output.Value.Shape.Len() {
		if from := t.at(output.Value, i); len(from) == 1 && t.graph.Nodes[from[0]].Role != diagram.Input {
			t.graph.Nodes[from[0]].Role = diagram.Output
		} else {
			lines := []string{elementName(output.To.Name, output.Value, i)}
			if len(from) > 1 {
				lines = append(lines, t.kinds([]*ir.Node{output.Value})...)
			}
			t.graph.Add(diagram.Node{Lines: lines, Role: diagram.Output}, from...)
		}
	}
}
