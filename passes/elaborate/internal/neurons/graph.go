// Package neurons turns a graph of single neurons into operations on tensors.
//
// A Graph records neurons and edges. When a value is first needed, the neurons behind it are ordered into levels,
// each level is cut into blocks, and each block becomes a dense or a sparse step with weights of its own.
package neurons

import (
	"fmt"
	"slices"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/budget"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/naming"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
	"github.com/netc/netc/passes/elaborate/internal/tensors"
)

// Graph holds the neurons of one pass over a net.
type Graph struct {
	g      *ir.Graph
	build  *tensors.Builder
	budget *budget.Budget
	units  []unit

	isTraining func() bool
}

// NewGraph returns a graph without neurons.
func NewGraph(g *ir.Graph, build *tensors.Builder, b *budget.Budget, isTraining func() bool) *Graph {
	return &Graph{g: g, build: build, budget: b, isTraining: isTraining}
}

// Declarer is the net, or the call of a layer, that a neurons statement runs in. Declarers are compared with ==.
type Declarer interface {
	// Report records a fault.
	Report(fault.Fault)
	// Start returns how the edges of a full shape start, where the source gives them no weight.
	Start(pos dsl.Pos, dims ir.Shape, usual ir.Init) ir.Init
	// Parameter declares the weights of some edges.
	Parameter(leaf *naming.Owner, pos dsl.Pos, dims ir.Shape, init ir.Init) *ir.Node
}

// Population is the neurons of one statement.
type Population struct {
	Declarer   Declarer
	Owner      *naming.Owner // of their weights
	Origin     ir.Origin
	Activation *Activation // nil for the identity

	members   []ID
	scheduled bool
}

// Activation is a layer that acts on each neuron's sum.
type Activation struct {
	Layer fmt.Stringer // neurons with equal layers are activated together
	Name  string
	Site  dsl.Pos
	Apply func(home *naming.Owner, sums *ir.Node) *ir.Node
}

// Array is one name of a neurons statement.
type Array struct {
	*Population
	Name  *dsl.Name
	Dims  ir.Shape
	Visit naming.Visit
	Group naming.Group
}

// ID is a position in Graph.units. It orders the columns of weight matrices.
type ID int32

// constantUnit is the neuron that is always 1.
const constantUnit ID = -1

// unit is what an edge can start from: a neuron, or an element of a tensor.
type unit struct {
	ir.Cell // where its value lies, once it has been computed
	*neuron // nil for an element
}

type neuron struct {
	array    *Array
	position int // in the array, in row-major order
	edges    []edge
	level    int   // 1 + the greatest level of its sources; 0 until it is scheduled
	usedOn   int32 // the line that caused it to be computed
}

func (n *neuron) String() string {
	dims := n.array.Dims
	if len(dims) == 0 {
		return n.array.Name.Text
	}
	point := make([]int, len(dims))
	for axis, stride := range dims.Strides() {
		point[axis] = n.position / stride % dims[axis].Size
	}
	return n.array.Name.Text + shapes.Format(ir.Dims(point...))
}

type edge struct {
	from      ID
	slot      int32   // in the parameter of its block, or frozenSlot
	weight    float64 // NaN unless the source gives one
	statement *dsl.Line
}

const frozenSlot = -1

func (e *edge) isFrozen() bool { return e.slot == frozenSlot }

func (g *Graph) unit(id ID) *unit { return &g.units[id] }

// Next returns the ID that the next unit will have.
func (g *Graph) Next() ID { return ID(len(g.units)) }

// Declare adds an array of neurons.
func (g *Graph) Declare(array *Array) *Units {
	added := g.add(array.Dims, budget.Neuron, func(i int) unit { return unit{neuron: &neuron{array: array, position: i}} })
	array.members = append(array.members, added.IDs...)
	return added
}

// Elements adds a unit for each element of a tensor of a fixed shape.
func (g *Graph) Elements(x *ir.Node) *Units {
	dims := x.Shape.Example()
	vector := g.build.Reshape(x, ir.Dims(dims.Len()))
	return g.add(dims, budget.Element, func(i int) unit { return unit{Cell: ir.Cell{Vector: vector, Offset: i}} })
}

func (g *Graph) add(dims ir.Shape, stepsEach int, at func(position int) unit) *Units {
	g.budget.SpendOn(dims.Len(), stepsEach)
	g.units = slices.Grow(g.units, dims.Len())
	added := &Units{IDs: make([]ID, dims.Len()), Dims: dims}
	for i := range added.IDs {
		added.IDs[i] = g.Next()
		g.units = append(g.units, at(i))
	}
	return added
}

// CheckTargets refuses units that cannot take another edge.
func (g *Graph) CheckTargets(targets []ID) {
	g.budget.Spend(len(targets) / budget.Edge)
	for _, id := range targets {
		if id == constantUnit || g.unit(id).neuron == nil {
			panic(fault.Newf("an edge must end at a neuron, which is declared as neurons NAME: ACTIVATION"))
		}
		if n := g.unit(id).neuron; n.level > 0 {
			panic(fault.Newf("%s has been computed for line %d; give all its edges before that", n, n.usedOn))
		}
	}
}

// Connect adds an edge from each source to each target. The starting weights repeat as needed, and NaN leaves one to be drawn.
func (g *Graph) Connect(statement *dsl.Line, sources, targets []ID, weights []float64, frozen bool) {
	g.budget.SpendOn(min(len(sources), budget.MaxSteps/max(len(targets), 1)+1)*len(targets), budget.Edge) // cannot overflow
	var slot int32
	if frozen {
		slot = frozenSlot
	}
	for i, target := range targets {
		n := g.unit(target).neuron
		n.edges = slices.Grow(n.edges, len(sources))
		for k, from := range sources {
			n.edges = append(n.edges, edge{from, slot, weights[(i*len(sources)+k)%len(weights)], statement})
		}
	}
}

// Computed describes the neurons that some value has needed.
func (g *Graph) Computed() (neurons []ir.Neuron) {
	for _, u := range g.units {
		if u.neuron == nil || u.Vector == nil {
			continue
		}
		n := ir.Neuron{Cell: u.Cell, Name: u.String(), Sources: make([]ir.Cell, len(u.edges)), Origin: u.array.Origin}
		if activation := u.array.Activation; activation != nil {
			n.Activation = activation.Name
		}
		for i, e := range u.edges {
			if e.from != constantUnit {
				n.Sources[i] = g.unit(e.from).Cell
			}
		}
		neurons = append(neurons, n)
	}
	return neurons
}
