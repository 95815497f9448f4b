package tensors

import (
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
)

// Rows looks classes up along the first axis of a table.
func (b *Builder) Rows(table, indices Tensor) Tensor {
	table = b.Quantity(table)
	rows := table.Shape.Example()
	if len(rows) == 0 || rows[0].Varies() && indices.Classes > 0 {
		panic(fault.Newf("the table must be a tensor with a fixed number of rows, not %s", table))
	}
	if rows[0].Varies() {
		indices = b.heldWithin(indices, rows[0])
	}
	checkClasses(indices, "an index")
	if indices.Classes > rows[0].Size {
		panic(fault.Newf("%d rows are too few for %d classes", rows[0].Size, indices.Classes))
	}
	dims := append(indices.Dims(), rows[1:]...)
	rank, row := len(dims), ir.AllAxes(len(dims))[indices.Rank():]
	if table.Shape.HasBatch() {
		indices.Node = b.PerExample(indices.Node)
	}
	spread := b.view(indices.Node, dims, ir.Select(rank, ir.AllAxes(indices.Rank())...))
	at := withBatch(ir.Select(rank, append([]int{-1}, row...)...), rank, indices.Shape.HasBatch(), table.Shape.HasBatch())
	return Tensor{Node: b.g.Gather(table.Node, spread, lead(table.Node), at)}
}

// heldWithin turns numbers into positions along an axis with a run-time length, which no class is sure to be within.
func (b *Builder) heldWithin(numbers Tensor, length ir.Dim) Tensor {
	held := b.AsClass(numbers, length.Size, nil)
	last := b.size(length.Plus(-1))
	if b.lengths.Declared.IsFound(length) { // which may be empty
		last = b.g.Apply(ir.Max, last, b.g.Splat(last, 0))
	}
	held.Node = b.Elementwise(ir.Min, held.Node, b.g.Cast(last, ir.Int))
	return held
}

// Take returns the elements of a vector at some positions, in a shape. It gathers only where a slice will not do.
func (b *Builder) Take(vector *ir.Node, positions []int, dims ir.Shape) *ir.Node {
	indices, consecutive := make([]float64, len(positions)), true
	for i, position := range positions {
		indices[i] = float64(position)
		consecutive = consecutive && position == positions[0]+i
	}
	if consecutive {
		return b.Reshape(b.Slice(vector, 0, shapes.Run(positions[0], ir.Dim{Size: len(positions)})), dims)
	}
	batched := vector.Shape.HasBatch()
	table := b.Expand(b.Table(ir.Int, dims, indices), shapes.Of(batched, dims))
	return b.g.Gather(vector, table, lead(vector), withBatch(ir.Select(len(dims), -1), len(dims), batched, batched))
}

// Gather returns x at a class of its own along an axis, for each element of indices.
func (b *Builder) Gather(x, indices Tensor, axis int) Tensor {
	values, at, axis, m := b.indexed(x, indices, axis)
	if d := values.Shape[axis]; d.Varies() || d.Size < indices.Classes {
		panic(fault.Newf("an axis of %s does not always have an element for each of %d classes", shapes.FormatDim(d), indices.Classes))
	}
	return Tensor{Node: b.g.Gather(values, at, axis, m)}
}

// ScatterAdd is the adjoint of Gather.
func (b *Builder) ScatterAdd(x, indices Tensor, axis int) Tensor {
	values, at, axis, m := b.indexed(x, indices, axis)
	if !values.Shape.Equal(at.Shape) {
		panic(fault.Newf("the shapes %s and %s must be equal", shapes.Format(x.Shape), shapes.Format(indices.Shape)))
	}
	values = b.masked(values, []int{axis - 1}, 0)
	return Tensor{Node: b.g.Scatter(values, at, axis, shapes.Of(true, x.Dims().With(axis-1, indices.Classes)), m)}
}

// indexed checks that x and indices agree in all axes but one, and gives both a batch.
// It returns the nodes' axis, and the map that leaves it to the indices.
func (b *Builder) indexed(x, indices Tensor, along int) (values, at *ir.Node, axis int, m ir.Map) {
	axis = shapes.Axis(along, x.Shape.Example())
	checkClasses(indices, "an index")
	shapes.CheckAgreement(x.Shape.Example(), indices.Shape.Example(), axis)
	m = ir.Identity(x.Rank() + 1)
	m[axis+1].Steps[axis+1] = 0
	return b.PerExample(b.Quantity(x).Node), b.PerExample(indices.Node), axis + 1, m
}
