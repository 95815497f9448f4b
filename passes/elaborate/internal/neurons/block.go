package neurons

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/budget"
	"github.com/netc/netc/passes/elaborate/internal/naming"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
	"github.com/netc/netc/passes/elaborate/internal/tensors"
)

// This file computes the weighted sums of neurons of one level, as a dense or a sparse step.

// A block with at least one in this many of its possible edges is quicker as a matrix product.
const denseEnough = 8

// block is neurons that are computed in one step. Its weights are named after the first.
type block struct {
	*Graph
	members []ID
	array   *Array
	owner   *naming.Owner
}

// inputs returns the edges other than the one from the constant neuron, which sorts first.
func (n *neuron) inputs() []edge {
	if n.edges[0].from == constantUnit {
		return n.edges[1:]
	}
	return n.edges
}

func (n *neuron) sourceKey() string {
	var key []byte
	for _, e := range n.inputs() {
		key = binary.AppendUvarint(key, uint64(e.from))
	}
	return string(key)
}

func (g *Graph) computeBlock(members []ID) {
	first := g.unit(members[0]).neuron
	visit := first.array.Visit
	visit.Part = int32(first.position)
	b := &block{g, members, first.array, first.array.Owner.Child(visit, first.array.Group)}
	g.g.Origin = first.array.Origin
	b.activate(b.sums())
}

// child returns an owner within the block, which a place and a number tell from the others.
func (b *block) child(site dsl.Pos, part int, group naming.Group) *naming.Owner {
	return b.owner.Child(naming.Visit{Site: site.Offset, Part: int32(part)}, group)
}

// sums declares the block's weights, and returns the weighted sum of each member.
func (b *block) sums() *ir.Node {
	members := b.members
	var inputs, biases []*edge
	var sources []ID
	for _, id := range members {
		edges := b.unit(id).edges
		for i, e := range edges {
			if e.from == constantUnit {
				biases = append(biases, &edges[i])
			} else {
				inputs = append(inputs, &edges[i])
				sources = append(sources, e.from)
			}
		}
	}
	slices.Sort(sources)
	sources = slices.Compact(sources)
	meanFanIn := float64(len(inputs)) / float64(len(members))
	weights := b.declare("weight", 0, inputs, ir.Dims(len(members), len(sources)), tensors.FanInInit(meanFanIn))
	bias := b.declare("bias", 1, biases, ir.Dims(len(members)), ir.Init{})

	var sums *ir.Node
	if len(inputs) > 0 && len(inputs)*denseEnough >= len(members)*len(sources) {
		sums = b.denseSums(sources, weights)
	} else {
		sums = b.sparseSums(sources, weights)
	}
	if biases != nil {
		slots := make([]*edge, len(members))
		for i, id := range b.members {
			if e := &b.unit(id).edges[0]; e.from == constantUnit {
				slots[i] = e
			}
		}
		sums = b.build.Elementwise(ir.Add, sums, b.arrange(bias, slots, ir.Dims(len(members))))
	}
	return sums
}

// activate applies the members' activations to their sums, and records where the values lie.
func (b *block) activate(sums *ir.Node) {
	layerOf := func(row int) fmt.Stringer {
		if activation := b.unit(b.members[row]).array.Activation; activation != nil {
			return activation.Layer
		}
		return nil
	}
	for k, rows := range groupBy(ir.AllAxes(len(b.members)), layerOf) {
		cells := make([]ir.Cell, len(rows))
		for i, row := range rows {
			cells[i] = ir.Cell{Vector: sums, Offset: row}
		}
		vector := b.collect(cells)
		if activation := b.unit(b.members[rows[0]]).array.Activation; activation != nil {
			vector = activation.Apply(b.child(activation.Site, k, naming.Group{Name: "activation"}), vector)
		}
		b.budget.Spend(budget.Call)
		for i, row := range rows {
			b.unit(b.members[row]).Cell = ir.Cell{Vector: vector, Offset: i}
		}
	}
}

// declare returns the parameter that holds the weights of the edges that learn, or nil if none does.
// It has the full shape if they fill that, and otherwise lists them by target and then by source.
func (b *block) declare(name string, part int, edges []*edge, full ir.Shape, init ir.Init) *ir.Node {
	var starts []float64
	for _, e := range edges {
		if !e.isFrozen() {
			e.slot = int32(len(starts))
			starts = append(starts, e.weight)
		}
	}
	if starts == nil {
		return nil
	}
	pos := b.array.Name.Pos
	init = b.array.Declarer.Start(pos, full, init)
	if slices.ContainsFunc(starts, func(w float64) bool { return !math.IsNaN(w) }) {
		init.Values = starts
	}
	if float64(len(starts)) != shapes.Volume(full) {
		full = ir.Dims(len(starts))
	}
	return b.array.Declarer.Parameter(b.child(pos, part, naming.Group{Name: name, Kind: naming.Leaf}), pos, full, init)
}

// arrange returns the weights of edges as a tensor, with zero where an edge is nil.
func (b *block) arrange(learned *ir.Node, edges []*edge, dims ir.Shape) *ir.Node {
	fixed := make([]float64, len(edges))
	learning := 0
	for i, e := range edges {
		switch {
		case e == nil:
		case e.isFrozen():
			fixed[i] = e.weight
		default:
			learning++
		}
	}
	if learning == 0 {
		return b.build.Table(ir.Float, dims, fixed)
	}
	positions := make([]int, len(edges))
	var constants []float64
	known := map[float64]int{}
	for i, e := range edges {
		if e != nil && !e.isFrozen() {
			positions[i] = int(e.slot)
			continue
		}
		if _, ok := known[fixed[i]]; !ok {
			known[fixed[i]] = len(constants)
			constants = append(constants, fixed[i])
		}
		positions[i] = learned.Shape.Len() + known[fixed[i]]
	}
	if learning == len(edges) && learned.Shape.Equal(dims) && slices.IsSorted(positions) {
		return learned
	}
	all := b.build.Reshape(learned, ir.Dims(learned.Shape.Len()))
	if constants != nil {
		all = b.build.Concat(0, all, b.build.Table(ir.Float, ir.Dims(len(constants)), constants))
	}
	return b.build.Take(all, positions, dims)
}

func (b *block) denseSums(sources []ID, weights *ir.Node) *ir.Node {
	rows, columns := len(b.members), len(sources)
	matrix := make([]*edge, rows*columns)
	for row, id := range b.members {
		inputs := b.unit(id).inputs()
		for i, e := range inputs {
			column, _ := slices.BinarySearch(sources, e.from)
			matrix[row*columns+column] = &inputs[i]
		}
	}
	x := ir.Operand{Node: b.collect(b.cellsOf(sources)), At: ir.Select(2, 1)}
	w := ir.Operand{Node: b.arrange(weights, matrix, ir.Dims(rows, columns)), At: ir.Identity(2)}
	if !b.mustSkip(matrix) {
		return b.build.Define(ir.Dims(rows), ir.Select(2, 0), ir.Dims(rows, columns), x, w)
	}
	// Neurons are the last axis, so that they lie across the lanes.
	terms := b.build.Elementwise(ir.Mul, b.build.Reshape(x.Node, ir.Dims(columns, 1)), b.g.Transpose(w.Node, 1, 0))
	return b.sumOfEdges(terms, b.g.Transpose(b.presence(matrix, w.Shape), 1, 0))
}

// mustSkip reports whether some edges are missing, and a weight of zero will not do for them: zero times NaN is NaN.
// Training keeps the quicker form, since its gradients would be NaN either way.
func (b *block) mustSkip(edges []*edge) bool { return slices.Contains(edges, nil) && !b.isTraining() }

// presence returns a tensor that is true where there is an edge.
func (b *block) presence(edges []*edge, dims ir.Shape) *ir.Node {
	present := make([]float64, len(edges))
	for i, e := range edges {
		if e != nil {
			present[i] = 1
		}
	}
	return b.build.Table(ir.Bool, dims, present)
}

// sumOfEdges adds up the terms [edges, neurons] that are present, or all if that is nil.
func (b *block) sumOfEdges(terms, present *ir.Node) *ir.Node {
	if present != nil {
		terms = b.build.Elementwise(ir.Where, present, terms, b.build.Number(0))
	}
	return b.g.ReduceAxes(ir.Sum, terms, len(terms.Shape)-2)
}

// sparseSums pads each neuron's edges to the most in its bucket, which at worst doubles them.
// Neurons are the last axis, so that they lie across the lanes. It reorders the members by bucket.
func (b *block) sparseSums(sources []ID, weights *ir.Node) *ir.Node {
	if sources == nil {
		return b.g.Const(ir.Float, ir.Dims(len(b.members)), 0)
	}
	degree := func(id ID) int { return len(b.unit(id).inputs()) }
	buckets := groupBy(b.members, func(id ID) int { return bits.Len(uint(degree(id))) })
	b.members = slices.Concat(buckets...)
	pool, offsets := b.pool(b.cellsOf(sources))
	var parts []*ir.Node
	for _, bucket := range buckets {
		width := degree(slices.MaxFunc(bucket, func(a, b ID) int { return cmp.Compare(degree(a), degree(b)) }))
		if width == 0 {
			parts = append(parts, b.g.Const(ir.Float, ir.Dims(len(bucket)), 0))
			continue
		}
		edges, positions := make([]*edge, len(bucket)*width), make([]int, len(bucket)*width)
		for row, id := range bucket {
			inputs := b.unit(id).inputs()
			for k := range width {
				column, _ := slices.BinarySearch(sources, inputs[min(k, len(inputs)-1)].from)
				positions[k*len(bucket)+row] = offsets[column]
				if k < len(inputs) {
					edges[k*len(bucket)+row] = &inputs[k]
				}
			}
		}
		dims := ir.Dims(width, len(bucket))
		terms := b.build.Elementwise(ir.Mul, b.build.Take(pool, positions, dims), b.arrange(weights, edges, dims))
		var present *ir.Node
		if b.mustSkip(edges) {
			present = b.presence(edges, dims)
		}
		parts = append(parts, b.sumOfEdges(terms, present))
	}
	return b.build.Concat(0, parts...)
}
