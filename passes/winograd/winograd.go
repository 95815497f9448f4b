// Package winograd trades a convolution's multiplications for additions, where that is safe and a cost model expects a gain.
package winograd

import (
	"slices"
	"sync"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
	"github.com/netc/netc/passes/simplify"
)

// Program shortens one window or two of each convolution that gains by it and is safe, and of the gradient of its weights.
// It drops the Peak if nothing spreads.
func Program(p ir.Program, m *plan.Machine, training bool, spread Spread) ir.Program {
	cycles, safety := p.Loops(), sync.OnceValue(func() *safety { return newSafety(withoutPeak(p)) })
	doesSpread := false
	shortened := p.Rewrite(func(g *ir.Graph, old *ir.Node, args []*ir.Node) *ir.Node {
		if old.Op != ir.Contract || hasFewBits(old) || cycles[old] != nil {
			return nil
		}
		allowed := slices.DeleteFunc(findSlides(old), func(s slide) bool {
			verdict := safety().judge(old, s)
			return verdict == leaks || verdict == spreads && spread == Never
		})
		n := g.Like(old, args...)
		slides := costModel{m, training}.chooseSlides(n, allowed)
		if slices.ContainsFunc(slides, func(s slide) bool { return safety().judge(old, s) == spreads }) {
			doesSpread = true
		}
		for k := 0; k < len(args) && slides != nil; k++ {
			if axis, count := channels(n, k); count >= m.Lanes()/2 && n.Maps[k].Uses(slides[0].position) {
				args[k] = g.Arrange(args[k], n.Maps[k].IndexedBy(axis))
			}
		}
		return transformer{simplify.Builder{Graph: g}}.shortened(g.Like(old, args...), slides)
	})
	if !doesSpread {
		return withoutPeak(shortened)
	}
	return shortened
}

// hasFewBits reports whether a contraction reads narrow weights, which transforming would widen.
func hasFewBits(n *ir.Node) bool { return n.Type != ir.Float || n.Args[1].Inline }

// shortened returns a contraction with some of its windows turned into products.
// A position then counts tiles, and a tap counts the points of a tile.
func (t transformer) shortened(n *ir.Node, slides []slide) *ir.Node {
	if len(slides) == 0 {
		return n
	}
	domain, shape, rank := slices.Clone(n.Domain), slices.Clone(n.Shape), len(n.Domain)
	var lines [3][]line // of the operands and the result
	maps := []ir.Map{n.Maps[0].Clone(), n.Maps[1].Clone(), n.Maps[2].Clone()}
	for _, w := range slides {
		positions, taps := n.Domain[w.position].Size, n.Domain[w.tap].Size
		f, tiles := newFilter(w.outputs, taps), w.tiles(n.Domain)
		domain[w.position], _ = w.tileCount(n.Domain)
		domain[w.tap].Size = w.outputs + taps - 1
		for k, at := range n.Maps {
			along, by, l := w.position, w.position, line{length: positions, tiles: tiles, pitch: w.outputs, dilation: w.dilation, matrix: f.outputs}
			l.positions, l.varyingTiles = n.Domain[w.position], domain[w.position]
			if k == w.source {
				l.length, l.matrix = positions+w.dilation*(taps-1), f.inputs
			} else if at.Uses(w.tap) {
				along, by, l = w.tap, -1, line{length: taps, tiles: 1, dilation: 1, matrix: f.taps}
			}
			l.axis = at.IndexedBy(along)
			l.first, l.step = at[l.axis].Offset, at[l.axis].Steps[along]
			maps[k][l.axis] = ir.Select(rank, by)[0]
			lines[k], maps[k] = append(lines[k], l), append(maps[k], ir.Select(rank, w.tap)...)
		}
		result := lines[2][len(lines[2])-1]
		shape = append(result.withTiles(shape, result.tiles), domain[w.tap])
	}
	a, b := ir.Operand{Node: t.toPoints(n.Args[0], lines[0]), At: maps[0]}, ir.Operand{Node: t.toPoints(n.Args[1], lines[1]), At: maps[1]}
	return t.fromPoints(t.Graph.Contract(domain, a, b, shape, maps[2]), n.Shape, lines[2])
}
