package fuse

import (
	"cmp"
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// This file chooses the blocks of a band.

const (
	minRows   = 48 // in a block, for a product to reuse its other operand
	minBlocks = 8  // for threads to share them evenly, and for the weights that each reads again to matter little
)

// rows returns the number of points along all the strands, for one example.
func (b *bander) rows() int {
	rows := 1
	for _, s := range b.strands {
		if s.Symbol != ir.BatchSize {
			rows *= s.Size
		}
	}
	return rows
}

// widest returns the most that one member touches, for each row, of what the members store.
func (b *bander) widest() (widest int) {
	for _, g := range b.members {
		total := 0
		for _, n := range b.touched(g) {
			if slices.Contains(b.written, n) {
				total += size(n)
			}
		}
		widest = max(widest, total/b.rows())
	}
	return max(widest, 1)
}

// reused returns the size of the largest tensor that every block loads whole.
func (b *bander) reused() (largest int) {
	for _, g := range b.members {
		for _, rd := range g.Reads {
			if !b.inside[b.producer[rd.Node]] && !slices.ContainsFunc(b.strands, func(s strand) bool { return slices.Contains(s.loads, rd.Node) }) {
				largest = max(largest, size(rd.Node))
			}
		}
	}
	return largest
}

// blocks chooses how much of each strand the band takes at a time, and leaves out the strands that it takes whole.
// The strands along which most is reused come last, and get the rows. It returns nil if the blocks would be too few.
func (b *bander) blocks() (axes []plan.Axis, strands []strand) {
	outwards := func(s strand) int {
		if s.inLanes {
			return -1
		}
		return len(s.loads)
	}
	slices.SortStableFunc(b.strands, func(x, y strand) int { return cmp.Compare(outwards(y), outwards(x)) })
	rows, count, cut := max(min(b.Machine.CacheShare/b.widest(), b.rows()/(2*minBlocks)), b.reused()/b.widest(), minRows), 1, 0
	for _, s := range slices.Backward(b.strands) {
		block := s.block(b.Machine, rows)
		if rows = max(rows/block, 1); block >= s.Size && s.Symbol != ir.BatchSize {
			continue
		}
		if s.Symbol != ir.BatchSize {
			count, cut = count*ints.CeilDiv(s.Size, block), cut+1
		}
		axes, strands = slices.Insert(axes, 0, plan.Axis{Dim: s.Dim, Block: block}), slices.Insert(strands, 0, s)
	}
	if count < minBlocks || cut > maxBandAxes {
		return nil, nil
	}
	return axes, strands
}

// block cuts a strand into near-equal blocks of about so many rows.
func (s strand) block(m *plan.Machine, rows int) int {
	grain := m.TileRows
	block := ints.CeilDiv(s.Size, ints.CeilDiv(s.Size, rows))
	switch {
	case s.Symbol == ir.BatchSize:
		return 1
	case s.inLanes && block < s.Size:
		return m.PanelWidth()
	case block > 2*grain:
		return ints.RoundUp(block, grain)
	}
	return block
}
