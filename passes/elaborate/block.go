package elaborate

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/netc/netc/ir"
)

// This file computes the weighted sums of neurons of one level, as a dense or a sparse step.

// A block with at least one in this many of its possible edges is quicker as a matrix product.
const denseEnough = 8

// block is neurons that are computed in one step. Its weights are named after the first.
type block struct {
	*pass
	members []unitID
	array   *neuronArray
	owner   *owner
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

func (p *pass) computeBlock(members []unitID) {
	first := p.unit(members[0]).neuron
	key := first.array.key
	key.part = int32(first.position)
	b := &block{p, members, first.array, first.array.declarer.owner.child(key, first.array.group)}
	p.g.Origin = first.array.origin

	var inputs, biases []*edge
	var sources []unitID
	for _, id := range members {
		edges := p.unit(id).edges
		for i, e := range edges {
			if e.from == constantUnit {
				biases = append(biases, &edges[i])
			} else {
				inputs, sources = append(inputs, &edges[i]), append(sources, e.from)
			}
		}
	}
	slices.Sort(sources)
	sources = slices.Compact(sources)
	weights := b.declare("weight", 0, inputs, []int{len(members), len(sources)}, fanInInit(float64(len(inputs))/float64(len(members))))
	bias := b.declare("bias", 1, biases, []int{len(members)}, ir.Init{})

	var sums *ir.Node
	if len(inputs) > 0 && len(inputs)*denseEnough >= len(members)*len(sources) {
		sums = b.denseSums(sources, weights)
	} else {
		sums = b.sparseSums(sources, weights)
	}
	if biases != nil {
		slots := make([]*edge, len(members))
		for i, id := range b.members {
			if e := &p.unit(id).edges[0]; e.from == constantUnit {
				slots[i] = e
			}
		}
		sums = p.elementwise(ir.Add, sums, b.arrange(bias, slots, len(members)))
	}
	p.activate(b, sums)
}

// declare returns the parameter that holds the weights of the edges that learn, or nil if none does.
// It has the full shape if they fill that, and otherwise lists them by target and then by source.
func (b *block) declare(name string, part int, edges []*edge, full []int, init ir.Init) *ir.Node {
	var starts []float64
	for _, e := range edges {
		if !e.isFrozen() {
			e.slot, starts = int32(len(starts)), append(starts, e.weight)
		}
	}
	if starts == nil {
		return nil
	}
	if slices.ContainsFunc(starts, func(w float64) bool { return !math.IsNaN(w) }) {
		init.Values = starts
	}
	if float64(len(starts)) != volume(full) {
		full = []int{len(starts)}
	}
	f, pos := b.array.declarer, b.array.name.Pos
	o := b.owner.child(partAt(pos, part), group{name: name, kind: leaf})
	return b.g.Read(f.weight(o, pos, ir.Variable{Role: ir.Parameter, Shape: ir.Dims(full...), Frozen: f.frozen, Init: init}))
}

// arrange returns the weights of edges as a tensor, with zero where an edge is nil.
func (b *block) arrange(learned *ir.Node, edges []*edge, sizes ...int) *ir.Node {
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
		return b.table(ir.Float, shapeOf(false, ir.Dims(sizes...)), fixed)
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
			known[fixed[i]], constants = len(constants), append(constants, fixed[i])
		}
		positions[i] = learned.Shape.Len() + known[fixed[i]]
	}
	if learning == len(edges) && learned.Shape.Equal(ir.Dims(sizes...)) && slices.IsSorted(positions) {
		return learned
	}
	all := b.reshaped(learned, ir.Dims(learned.Shape.Len()))
	if constants != nil {
		all = b.joined(0, all, b.table(ir.Float, ir.Dims(len(constants)), constants))
	}
	return b.take(all, positions, sizes...)
}

func (b *block) denseSums(sources []unitID, weights *ir.Node) *ir.Node {
	rows, columns := len(b.members), len(sources)
	matrix := make([]*edge, rows*columns)
	for row, id := range b.members {
		inputs := b.unit(id).inputs()
		for i, e := range inputs {
			column, _ := slices.BinarySearch(sources, e.from)
			matrix[row*columns+column] = &inputs[i]
		}
	}
	x := ir.Operand{Node: b.collect(b.placesOf(sources)), At: ir.Select(2, 1)}
	w := ir.Operand{Node: b.arrange(weights, matrix, rows, columns), At: ir.Identity(2)}
	return b.contract(ir.Dims(rows, columns), x, w, ir.Dims(rows), ir.Select(2, 0))
}

// sparseSums pads each neuron's edges to the most in its bucket, which at worst doubles them.
// Neurons are the last axis, so that they lie across the lanes. It reorders the members by bucket.
func (b *block) sparseSums(sources []unitID, weights *ir.Node) *ir.Node {
	if sources == nil {
		return b.g.Const(ir.Float, ir.Dims(len(b.members)), 0)
	}
	degree := func(id unitID) int { return len(b.unit(id).inputs()) }
	buckets := groupBy(b.members, func(id unitID) int { return bits.Len(uint(degree(id))) })
	b.members = slices.Concat(buckets...)
	pool, offsets := b.pool(b.placesOf(sources))
	var parts []*ir.Node
	for _, bucket := range buckets {
		width := degree(slices.MaxFunc(bucket, func(a, b unitID) int { return cmp.Compare(degree(a), degree(b)) }))
		if width == 0 {
			parts = append(parts, b.g.Const(ir.Float, ir.Dims(len(bucket)), 0))
			continue
		}
		edges, positions := make([]*edge, len(bucket)*width), make([]int, len(bucket)*width)
		for row, id := range bucket {
			inputs := b.unit(id).inputs()
			for k := range width {
				column, _ := slices.BinarySearch(sources, inputs[min(k, len(inputs)-1)].from)
				if positions[k*len(bucket)+row] = offsets[column]; k < len(inputs) {
					edges[k*len(bucket)+row] = &inputs[k]
				}
			}
		}
		terms := b.elementwise(ir.Mul, b.take(pool, positions, width, len(bucket)), b.arrange(weights, edges, width, len(bucket)))
		parts = append(parts, b.g.ReduceAxes(ir.Sum, terms, len(terms.Shape)-2))
	}
	return b.joined(0, parts...)
}
