package dequantise

import (
	"slices"

	"github.com/netc/netc/ir"
)

// This file leaves weights narrow, and decodes them where they are used.

// isDecoded reports whether a tensor is fixed, and is narrow weights or arithmetic on views of some.
func (r rewriter) isDecoded(n *ir.Node) bool {
	decodes, known := r.decodes[n]
	if !known {
		follows := n.Op.IsElementwise() || n.Op == ir.View
		switch {
		case !r.fixed.Has(n):
		case follows:
			decodes = slices.ContainsFunc(n.Args, r.isDecoded)
		default:
			decodes = isNarrow(n.Type)
		}
		r.decodes[n] = decodes
	}
	return decodes
}

// decoding repeats the arithmetic of some decoded weights, which a domain indexes, on what fetch returns for each tensor
// that it starts from. It returns nil if fetch does.
func (r rewriter) decoding(x ir.Operand, domain ir.Shape, isInline bool, fetch func(ir.Operand) *ir.Node) *ir.Node {
	x = x.Through(x.At, domain)
	if !x.Op.IsElementwise() || !r.isDecoded(x.Node) {
		return fetch(x)
	}
	args := make([]*ir.Node, len(x.Args))
	for k, arg := range x.Args {
		args[k] = r.decoding(ir.Operand{Node: arg, At: x.At}, domain, isInline, fetch)
		if args[k] == nil {
			return nil
		}
	}
	return r.Graph.Add(ir.Node{Op: x.Op, Type: x.Type, Shape: args[0].Shape, Args: args, Inline: isInline})
}

// split is a domain in which some axes are cut as they were before a Place merged them.
type split struct {
	domain ir.Shape
	whole  ir.Map     // from it to the domain as it was
	part   ir.Operand // the Place's argument
}

// unmerged returns the domain over which an operand can be read without merging its axes. That may be the one that it has.
func unmerged(x ir.Operand, domain ir.Shape) split {
	x = x.Through(x.At, domain)
	unchanged := split{domain, ir.Identity(len(domain)), x}
	if !x.IsCovered() || len(x.Args) > 1 {
		return unchanged
	}
	part, rank := x.Args[0], len(domain)+len(x.Args[0].Shape)
	units := ir.Dims(slices.Repeat([]int{1}, len(part.Shape))...)
	s := split{domain: slices.Concat(domain, units), whole: ir.Select(rank, ir.AllAxes(len(domain))...)}
	at := ir.AtOrigin(rank, len(part.Shape))
	for i, index := range x.Maps[0] {
		if axis, isPlain := index.Plain(); isPlain {
			at[axis] = x.At[i].After(ir.Select(rank, ir.AllAxes(len(domain))...), rank)
			continue
		}
		if len(index.Axes()) == 0 {
			continue
		}
		merged, isPlain := x.At[i].Plain()
		if !isPlain || domain[merged] != x.Shape[i] {
			return unchanged
		}
		s.domain[merged], s.whole[merged].Offset = ir.Dim{Size: 1}, index.Offset
		for _, axis := range index.Axes() {
			finer := len(domain) + axis
			s.domain[finer] = part.Shape[axis]
			s.whole[merged].Steps[finer] = index.Steps[axis]
			at[axis].Steps[finer] = 1
		}
	}
	s.part = ir.Operand{Node: part, At: at}
	return s
}

// decodingProduct returns a contraction of an input with weights that it decodes as it loads them.
func (r rewriter) decodingProduct(n *ir.Node, input, weights ir.Operand) *ir.Node {
	s := unmerged(weights, n.Domain)
	rank := len(s.domain)
	used := s.part.At.Within(s.domain).Used(rank)
	shape := s.domain.Pick(used)
	over := ir.Operand{Node: s.part.Node, At: s.part.At.After(ir.Embed(rank, used), len(used))}
	decoded := r.decoding(over, shape, true, func(x ir.Operand) *ir.Node { return r.View(x.Node, shape, x.At) })
	input.At = input.At.After(s.whole, rank)
	weights = decoded.Through(ir.Select(rank, used...), s.domain)
	return r.Graph.Contract(s.domain, input, weights, n.Shape, n.ResultMap().After(s.whole, rank))
}

// lookup fetches the codes and the scales of a table's rows, and then decodes those.
func (r rewriter) lookup(n *ir.Node) *ir.Node {
	table := r.formOf(n.Args[0])
	if table == nil || !r.fixed.Has(n.Args[0]) || r.fixed.Has(n) {
		return n
	}
	// One more axis of the points stands for the row.
	row := len(n.Shape)
	points := append(slices.Clone(n.Shape), n.Args[0].Shape[n.Axis])
	at := n.Maps[0].After(ir.Select(row+1, ir.AllAxes(row)...), row+1)
	at[n.Axis].Steps[row] = 1

	rows := r.Graph.Splat(n, 1)
	for _, x := range append([]*ir.Node{r.value(form{core: table.core, zero: table.zero})}, table.scales...) {
		fetched := r.fetchRows(n, ir.Operand{Node: x, At: at}, points)
		if fetched == nil {
			return n
		}
		rows = r.Apply(ir.Mul, rows, fetched)
	}
	return rows
}

// fetchRows is a Gather from decoded weights, whose points have the row as a last axis. It returns nil if rows lie in blocks.
func (r rewriter) fetchRows(n *ir.Node, table ir.Operand, points ir.Shape) *ir.Node {
	s, row := unmerged(table, points), len(n.Shape)
	if s.domain[row] != points[row] {
		return nil
	}
	kept := slices.DeleteFunc(ir.AxesExcept(len(s.domain), row), func(axis int) bool { return axis > row && s.domain[axis].IsUnit() })
	shape, atFirstRow := s.domain.Pick(kept), ir.Embed(len(s.domain), kept)
	merging := s.whole[:row].After(atFirstRow, len(kept))
	indices := r.View(n.Args[1], shape, merging)

	fetched := r.decoding(s.part, s.domain, false, func(x ir.Operand) *ir.Node {
		target, at := x.At.IndexedBy(row), x.At.After(atFirstRow, len(kept))
		if target < 0 || x.Op == ir.Const {
			return r.View(x.Node, shape, at)
		}
		if _, isPlain := x.At[target].Plain(); !isPlain {
			return nil
		}
		return r.gather(x.Node, indices, target, at)
	})
	if fetched == nil {
		return nil
	}
	return r.Place(fetched, n.Shape, merging, 0)
}

// gather fetches each element once, and broadcasts it along the axes that neither the indices nor the map follow.
func (r rewriter) gather(x, indices *ir.Node, axis int, at ir.Map) *ir.Node {
	rank, changing := len(indices.Shape), ir.ChangingAxes(indices)
	axes := slices.DeleteFunc(ir.AllAxes(rank), func(i int) bool { return !at.Uses(i) && !slices.Contains(changing, i) })
	fetched := r.Graph.Gather(x, r.Narrow(indices, axes), axis, at.After(ir.Embed(rank, axes), len(axes)))
	return r.View(fetched, indices.Shape, ir.Select(rank, axes...))
}
