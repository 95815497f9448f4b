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
			return training && s.isStrided() || verdict == leaks || verdict == spreads && spread == Never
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

// result is the number of a contraction's result among its tensors.
const result = 2

// shortened returns a contraction with some of its windows turned into products.
func (t transformer) shortened(n *ir.Node, slides []slide) *ir.Node {
	if len(slides) == 0 {
		return n
	}
	source := slides[0].source
	phases := splitPhases(n, slides)
	results := linesOf(n, result, slides)
	points := t.toPoints(n.Args[source], linesOf(n, source, slides))
	products := make([]*ir.Node, len(phases))
	for i, p := range phases {
		products[i] = t.products(p, points, slides, results)
	}
	return t.fromPoints(t.sideBySide(phases, products), n.Shape, results)
}

// products multiplies a phase's share of the source's points. A position then counts tiles, and a tap counts the points of a tile.
func (t transformer) products(p phase, points *ir.Node, slides []slide, results []line) *ir.Node {
	domain := slices.Clone(p.Domain)
	shape := slices.Clone(p.Shape)
	rank := len(p.Domain)
	maps := []ir.Map{p.Maps[0].Clone(), p.Maps[1].Clone(), p.Maps[result].Clone()}
	source := slides[0].source
	for i, s := range slides {
		domain[s.position], _ = s.tileCount(p.Domain)
		domain[s.tap].Size += s.outputs - 1
		for k, at := range p.Maps {
			switch {
			case at.Uses(s.position):
				maps[k][at.IndexedBy(s.position)] = ir.Select(rank, s.position)[0]
			case at.Uses(s.tap):
				maps[k][at.IndexedBy(s.tap)] = ir.Select(rank, -1)[0]
			default:
				continue // one weight serves all the points
			}
			point := ir.Select(rank, s.tap)[0]
			if k == source {
				point.Offset = p.firstPoints[i]
			}
			maps[k] = append(maps[k], point)
		}
		shape = append(results[i].withTiles(shape, results[i].tiles), domain[s.tap])
	}
	var operands [2]ir.Operand
	operands[source] = ir.Operand{Node: points, At: maps[source]}
	operands[1-source] = ir.Operand{Node: t.toPoints(p.Args[1-source], linesOf(p.Node, 1-source, slides)), At: maps[1-source]}
	return t.Graph.Contract(domain, operands[0], operands[1], shape, maps[result])
}

// linesOf returns how some windows cut the k'th tensor of a contraction.
func linesOf(n *ir.Node, k int, slides []slide) (lines []line) {
	for _, s := range slides {
		if n.Maps[k].Uses(s.position) || n.Maps[k].Uses(s.tap) {
			lines = append(lines, s.line(n, k))
		}
	}
	return lines
}

func (s slide) line(n *ir.Node, k int) line {
	at, positions, taps := n.Maps[k], n.Domain[s.position], n.Domain[s.tap].Size
	l := line{length: positions.Size, tiles: s.tiles(n.Domain), pitch: s.outputs, stride: 1, dilation: s.dilation, positions: positions}
	l.varyingTiles, _ = s.tileCount(n.Domain)
	along := s.position
	switch {
	case k == s.source:
		l.length = s.stride*(positions.Size-1) + s.dilation*(taps-1) + 1
		l.stride, l.pitch = s.stride, s.stride*s.outputs
		l.matrix = newStridedFilter(s.outputs, taps, s.stride).inputs
	case at.Uses(s.tap):
		along = s.tap
		l = line{length: taps, tiles: 1, stride: 1, dilation: 1, matrix: newFilter(s.outputs, taps).taps}
	default:
		l.matrix = newStridedFilter(s.outputs, taps, s.stride).outputs
	}
	l.axis = at.IndexedBy(along)
	l.first = at[l.axis].Offset
	l.step = at[l.axis].Steps[along] / l.stride
	return l
}
