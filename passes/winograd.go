package passes

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/netc/netc/ir"
)

// winograd trades a convolution's multiplications for additions, where that is faster. One rule shortens one
// window; applied to two, it gives the usual algorithm for 3×3. It serves the gradient of the weights too.
func winograd(u *unit) {
	cycles, _ := findLoops(u.program)
	u.program = u.program.Rewrite(func(g *ir.Graph, old *ir.Node, args []*ir.Node) *ir.Node {
		if old.Op != ir.Contract || cycles[old] != nil {
			return nil
		}
		n := g.Like(old, args...)
		slides := u.chooseSlides(n)
		for k := 0; k < len(args) && slides != nil; k++ {
			if axis, count := channels(n, k); count >= lanes/2 && n.Maps[k].Uses(slides[0].position) {
				args[k] = withMinor(g, args[k], indexedBy(n.Maps[k], axis))
			}
		}
		return simplifier{g}.shortened(g.Like(old, args...), slides)
	})
}

// channels returns the longest axis of the domain that a contraction's k'th tensor follows apart from its windows, and its length.
func channels(n *ir.Node, k int) (axis, count int) {
	slides := findSlides(n)
	for _, i := range n.Maps[k].Used(len(n.Domain)) {
		sliding := slices.ContainsFunc(slides, func(s slide) bool { return i == s.position || i == s.tap })
		if !sliding && n.Domain[i].Symbol != ir.BatchSize && n.Domain[i].Size > count {
			axis, count = i, n.Domain[i].Size
		}
	}
	return axis, max(count, 1)
}

// withMinor asks the arranger to have an axis of x innermost. Any copy that this takes goes straight into x's padding.
func withMinor(g *ir.Graph, x *ir.Node, axis int) *ir.Node {
	if x.Op == ir.Place && isPadding(x) {
		return g.Like(x, withMinor(g, x.Args[0], axis))
	}
	return g.Add(ir.Node{Op: ir.Copy, Type: x.Type, Shape: x.Shape, Args: []*ir.Node{x}, Value: float64(-1 - axis)})
}

// slide is a window of a contraction: one operand is read at position + tap, and the other two tensors follow one of those each.
type slide struct {
	position, tap int // axes of the domain
	source        int // the operand
	outputs       int // how many positions share their products
}

// findSlides returns the windows that move one element at a time.
func findSlides(n *ir.Node) (slides []slide) {
	for source := range 2 {
		for _, index := range n.Maps[source] {
			axes := index.Axes()
			if len(axes) != 2 || index.Steps[axes[0]] != 1 || index.Steps[axes[1]] != 1 || n.Domain.Pick(axes).Varies() {
				continue
			}
			s := slide{position: axes[0], tap: axes[1], source: source}
			if n.Domain[s.position].Size < n.Domain[s.tap].Size {
				s.position, s.tap = s.tap, s.position
			}
			if s.fits(n) {
				slides = append(slides, s)
			}
		}
	}
	return slides
}

// fits reports whether one of the window's axes is summed against the other operand, and the other is a whole axis of the result.
func (s slide) fits(n *ir.Node) bool {
	source, other, result := n.Maps[s.source], n.Maps[1-s.source], n.ResultMap()
	kept, summed := s.position, s.tap
	if !result.Uses(kept) {
		kept, summed = summed, kept
	}
	if !isAloneIn(source, kept, 2) || !isAloneIn(source, summed, 2) || !isAloneIn(other, summed, 1) || other.Uses(kept) ||
		!isAloneIn(result, kept, 1) || result.Uses(summed) {
		return false
	}
	return wholeAxis(ir.Operand{Node: n, At: result}, n.Domain, kept) >= 0 && (summed == s.tap || other[indexedBy(other, summed)].Steps[summed] == 1)
}

// isAloneIn reports whether an axis of the domain moves just one index of m, which depends on so many axes in all.
func isAloneIn(m ir.Map, axis, among int) bool {
	i := indexedBy(m, axis)
	return i >= 0 && !m[i+1:].Uses(axis) && len(m[i].Axes()) == among
}

// shortened returns a contraction with some of its windows turned into products.
// The position then counts tiles, and the tap counts the products of a tile, along a new last axis of each tensor.
func (s simplifier) shortened(n *ir.Node, slides []slide) *ir.Node {
	if len(slides) == 0 {
		return n
	}
	w, rank := slides[0], len(n.Domain)
	positions, taps := n.Domain[w.position].Size, n.Domain[w.tap].Size
	f, tiles := newFilter(w.outputs, taps), ceilDiv(positions, w.outputs)
	domain := n.Domain.With(w.position, tiles).With(w.tap, w.outputs+taps-1)
	tiled := func(at ir.Map, axis, by int) ir.Map {
		at = append(at.Clone(), ir.Select(rank, w.tap)...)
		at[axis] = ir.Select(rank, by)[0]
		return at
	}
	transformed := func(k, along, by, count, length int, matrix mat.Matrix) ir.Operand {
		axis := indexedBy(n.Maps[k], along)
		index := n.Maps[k][axis]
		line := line{axis: axis, first: index.Offset, step: index.Steps[along], length: length, tiles: count, pitch: w.outputs}
		return ir.Operand{Node: s.toPoints(n.Args[k], line, matrix), At: tiled(n.Maps[k], axis, by)}
	}

	var operands [2]ir.Operand
	operands[w.source] = transformed(w.source, w.position, w.position, tiles, positions+taps-1, f.inputs)
	axis, by, count, back := indexedBy(n.ResultMap(), w.position), w.position, tiles, f.outputs
	if axis >= 0 {
		operands[1-w.source] = transformed(1-w.source, w.tap, -1, 1, taps, f.taps)
	} else {
		operands[1-w.source] = transformed(1-w.source, w.position, w.position, tiles, positions, f.outputs)
		axis, by, count, back = indexedBy(n.ResultMap(), w.tap), -1, 1, f.taps
	}
	products := s.g.Contract(domain, operands[0], operands[1], append(n.Shape.With(axis, count), domain[w.tap]), tiled(n.ResultMap(), axis, by))
	return s.fromPoints(s.shortened(products, slides[1:]), n.Shape, axis, back.T())
}

// line is the elements first + step·i of an axis, for i below length, cut into tiles that start pitch apart.
type line struct{ axis, first, step, length, tiles, pitch int }

// toPoints multiplies each tile of x by a matrix. What the last tile reaches beyond the line is zero.
func (s simplifier) toPoints(x *ir.Node, l line, matrix mat.Matrix) *ir.Node {
	points, width := matrix.Dims()
	if beyond := (l.tiles-1)*l.pitch + width - l.length; beyond > 0 {
		x = s.extended(s.slice(x, l.axis, 0, l.first+l.length, 1), l.axis, beyond)
	}
	terms := make([]*ir.Node, width)
	for k := range terms {
		terms[k] = s.slice(x, l.axis, l.first+k*l.step, l.tiles, l.pitch*l.step)
	}
	shape, rank := append(slices.Clone(terms[0].Shape), ir.Dim{Size: points}), len(x.Shape)
	parts, places := make([]*ir.Node, points), make([]ir.Map, points)
	for i := range parts {
		parts[i], places[i] = s.weightedSum(mat.Row(nil, i, matrix), terms), ir.Select(rank, append(ir.AxesExcept(rank), -1)...)
		places[i][rank].Offset = i
	}
	return s.g.Place(shape, 0, parts, places)
}

// fromPoints multiplies the last axis of x by a matrix, and lays the resulting tiles end to end along an axis of shape.
func (s simplifier) fromPoints(x *ir.Node, shape ir.Shape, axis int, matrix mat.Matrix) *ir.Node {
	width, points := matrix.Dims()
	var parts []*ir.Node
	var places []ir.Map
	for j := range min(width, shape[axis].Size) {
		terms, rank := make([]*ir.Node, points), len(shape)
		for i := range terms {
			at := ir.Select(rank, append(ir.AxesExcept(rank), -1)...)
			at[rank].Offset = i
			terms[i] = s.view(x, shape.With(axis, ceilDiv(shape[axis].Size-j, width)), at)
		}
		place := ir.Identity(rank)
		place[axis].Offset, place[axis].Steps[axis] = j, width
		parts, places = append(parts, s.weightedSum(mat.Row(nil, j, matrix), terms)), append(places, place)
	}
	return s.g.Place(shape, 0, parts, places)
}

// extended adds zeros at the end of an axis, to those that x has already.
func (s simplifier) extended(x *ir.Node, axis, zeros int) *ir.Node {
	shape := x.Shape.With(axis, x.Shape[axis].Size+zeros)
	if x.Op == ir.Place && x.Value == 0 && isPadding(x) {
		return s.g.Place(shape, 0, x.Args, x.Maps)
	}
	return s.g.Place(shape, 0, []*ir.Node{x}, []ir.Map{ir.Identity(len(shape))})
}

func (s simplifier) slice(x *ir.Node, axis, start, count, step int) *ir.Node {
	at := ir.Identity(len(x.Shape))
	at[axis].Offset, at[axis].Steps[axis] = start, step
	return s.view(x, x.Shape.With(axis, count), at)
}

// weightedSum starts from a term that needs no multiplication, so that each of the others is one fused instruction.
func (s simplifier) weightedSum(weights []float64, terms []*ir.Node) (sum *ir.Node) {
	start := max(slices.Index(weights, 1), 0)
	for i := range terms {
		k := (start + i) % len(terms)
		switch term := s.apply(ir.Mul, terms[k], s.g.Splat(terms[k], weights[k])); {
		case weights[k] == 0:
		case sum == nil:
			sum = term
		default:
			sum = s.apply(ir.Add, sum, term)
		}
	}
	return sum
}
