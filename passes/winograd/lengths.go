package winograd

import (
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// Along a run-time length the tiles are a run-time length too. The last may overhang, and the result is then cropped.

// suitsLength reports whether a window along a run-time length can be cut into tiles.
// Only a picture's is, since most sequences are far shorter than the bound that the costs are reckoned at.
func (s slide) suitsLength(n *ir.Node) bool {
	kept, _ := s.roles(n)
	return kept == s.position && s.dilation == 1 && isPicture(n, findWindows(n))
}

// tileCount is slide.tiles as a size, if one can express it.
func (s slide) tileCount(domain ir.Shape) (ir.Dim, bool) {
	if positions := domain[s.position]; positions.Varies() {
		return positions.Plus(s.outputs - 1).Over(s.outputs)
	}
	return ir.Dim{Size: s.tiles(domain)}, true
}

// withTiles returns a shape that has some of a line's tiles along its axis: all, if they vary.
func (l line) withTiles(shape ir.Shape, count int) ir.Shape {
	shape = shape.With(l.axis, count)
	shape[l.axis].Symbol = l.varyingTiles.Symbol
	return shape
}

// end returns how far along its axis a line reaches.
func (l line) end() ir.Dim {
	if l.positions.Varies() {
		return l.positions.Plus(l.first + l.length - l.positions.Size)
	}
	return ir.Dim{Size: l.first + l.length}
}

// overhang returns the most that a line's last tile, of some width, reaches beyond it.
func (l line) overhang(width int) int {
	switch {
	case !l.positions.Varies():
		return l.tiles*l.pitch + l.dilation*(width-l.pitch) - l.length
	case l.varyingTiles.Times(l.pitch/l.stride) == l.positions:
		return 0
	}
	return l.pitch - l.stride
}

// likelyTiles returns the tiles to reckon a window's cost at. Those along a run-time length overhang by half of one on average.
func (s slide) likelyTiles(domain ir.Shape) float64 {
	positions := domain[s.position]
	if !positions.Varies() {
		return float64(s.tiles(domain))
	}
	return (float64(positions.Size) + float64(s.outputs-1)/2/plan.LikelySide) / float64(s.outputs)
}

// likelyShare returns the part of a domain that a usual picture fills.
func likelyShare(domain ir.Shape) float64 {
	share := 1.0
	for _, dim := range domain {
		if dim.Varies() {
			share *= plan.LikelySide
		}
	}
	return share
}
