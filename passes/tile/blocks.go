package tile

import (
	"cmp"
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/fuse"
	"github.com/netc/netc/passes/plan"
)

// This file chooses the blocks of a loop over rows. A row is a point of all the common axes.

// minBlocks is enough for threads to share them evenly, and for the weights that each reads again to matter little.
const minBlocks = 8

// minRows returns how many a block needs for a product to reuse its other operand.
func (t *tiler) minRows() int { return 2 * t.machine.RowGrain() }

// leastRows is half of minRows if that operand is in the cache, and so many rows would be far too large for it.
func (r *rowRun) leastRows() int {
	if r.minRows()*r.rowBytes() > 2*r.minTiled() && r.reusedBytes() <= r.machine.CacheShare {
		return r.minRows() / 2
	}
	return r.minRows()
}

// rows returns how many one example has.
func (r *rowRun) rows() int {
	rows := 1
	for _, c := range r.axes {
		if !isBatch(c.Dim) {
			rows *= c.Size
		}
	}
	return rows
}

// rowBytes returns the most that one member touches, for each row, of what the members store.
func (r *rowRun) rowBytes() int {
	most := 0
	for _, g := range r.members {
		total := 0
		for _, n := range r.touched(g) {
			if slices.Contains(r.written, n) {
				total += n.ExampleBytes()
			}
		}
		most = max(most, total)
	}
	return max(most/r.rows(), 1)
}

// reusedBytes returns the size of the largest tensor that every block loads whole.
func (r *rowRun) reusedBytes() (largest int) {
	for _, g := range r.members {
		for _, rd := range g.Reads {
			isCut := slices.ContainsFunc(r.axes, func(c commonAxis) bool { return slices.Contains(c.loads, rd.Node) })
			if !isCut && !r.isInside[r.Producer[rd.Node]] {
				largest = max(largest, rd.Node.ExampleBytes())
			}
		}
	}
	return largest
}

// rowsPerBlock returns as many as fit the cache and leave blocks to spare, unless what every block reads again calls for more.
func (r *rowRun) rowsPerBlock() int {
	fitting := min(r.machine.CacheShare/r.rowBytes(), r.rows()/(2*minBlocks))
	return max(fitting, r.reusedBytes()/r.rowBytes(), r.leastRows())
}

// loop cuts the common axes into blocks, and leaves out those that it takes whole. It returns nil if the blocks would be too few.
func (r *rowRun) loop() *Loop {
	// The axes along which most is reused come last, and get the rows.
	slices.SortStableFunc(r.axes, func(x, y commonAxis) int { return cmp.Compare(x.reuse(), y.reuse()) })
	var axes []cutAxis
	rows, blocks, cut := r.rowsPerBlock(), 1, 0
	for _, c := range slices.Backward(r.axes) {
		block := c.block(r.machine, rows)
		rows = max(rows/block, 1)
		if r.isColumns(c) {
			rows = max(rows, r.leastRows())
		}
		if !isBatch(c.Dim) {
			if block >= c.Size {
				continue
			}
			blocks *= ints.CeilDiv(c.Size, block)
			cut++
		}
		axes = slices.Insert(axes, 0, cutAxis{plan.Axis{Dim: c.Dim, Block: block}, c.along})
	}
	if blocks < minBlocks || cut > maxRowAxes {
		return nil
	}
	l := &Loop{}
	l.cut(axes...)
	return l
}

// isColumns reports whether an axis runs across a product's packed weights, so that its length reuses none of them.
func (r *rowRun) isColumns(c commonAxis) bool {
	return c.inLanes && slices.ContainsFunc(c.loads, func(n *ir.Node) bool { return n.Op == ir.Copy && r.Stage[n] == fuse.PrepareStage })
}

// reuse ranks an axis by how few tensors move along it. One that lies across lanes outranks all.
func (c commonAxis) reuse() int {
	if c.inLanes {
		return 1
	}
	return -len(c.loads)
}

// block cuts an axis into near-equal blocks of about so many rows.
func (c commonAxis) block(m *plan.Machine, rows int) int {
	block := ints.CeilDiv(c.Size, ints.CeilDiv(c.Size, rows))
	switch {
	case c.Symbol == ir.BatchSize:
		return 1
	case c.inLanes && block < c.Size:
		return m.PanelWidth()
	case block > 2*m.TileRows:
		return ints.RoundUp(block, m.TileRows)
	}
	return block
}
