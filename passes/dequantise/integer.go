package dequantise

import (
	"math"
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
)

// longestSum is how many products of differences of bytes an Int holds.
const longestSum = math.MaxInt32 / (math.MaxUint8 * math.MaxUint8)

// integerProduct returns Σ (a - a.zero)·(b - b.zero) as floats, from exact sums. It returns nil if the factors have another form.
func (r rewriter) integerProduct(n *ir.Node, a, b factor) *ir.Node {
	summed := n.SummedAxes()
	terms := n.Domain.Pick(summed)
	cannotOverflow := !terms.Varies() && !terms.SpansBatch() && terms.Len() <= longestSum
	if !r.isBytes(n, a) || !r.isBytes(n, b) || !cannotOverflow {
		return nil
	}
	x, xZero := r.codes(n, a, ir.Uint8)
	w, wZero := r.codes(n, b, ir.Int8)
	axis := wordAxis(n, x, w)
	if axis < 0 {
		return nil
	}
	weightWords := ir.Int8x4
	if isShort(w.Node) {
		weightWords = ir.Int7x4
	}
	domain := n.Domain.With(axis, ints.CeilDiv(n.Domain[axis].Size, ir.WordBytes))
	sums := r.Graph.Contract(domain, r.words(x, axis, ir.Uint8x4, true), r.words(w, axis, weightWords, false), n.Shape, n.ResultMap())

	// Σ (x - xZero)·(w - wZero) = Σ x·w - xZero·Σ w - wZero·Σ (x - xZero)
	atResult := func(x *ir.Node) *ir.Node { return r.lift(x, n.ResultMap(), n.Shape) }
	if !xZero.Is(0) {
		totals := r.alongColumns(atResult(r.total(n.Domain, w, summed)))
		sums = r.integers(ir.Sub, sums, r.integers(ir.Mul, atResult(xZero), totals))
	}
	if !wZero.Is(0) {
		total := r.total(n.Domain, x, summed)
		zeros := r.integers(ir.Mul, xZero, r.Graph.Splat(xZero, float64(terms.Len())))
		centred := r.integers(ir.Sub, total, zeros)
		sums = r.integers(ir.Sub, sums, r.integers(ir.Mul, atResult(wZero), atResult(centred)))
	}
	return r.cast(sums, ir.Float)
}

// alongColumns lays a broadcast tensor out along its last axis, as the sums that it corrects are. That of attention's keys
// would otherwise have the heads innermost, and be gathered.
func (r rewriter) alongColumns(x *ir.Node) *ir.Node {
	axes := ir.ChangingAxes(x)
	if len(axes) < 2 || r.isFixed(x) {
		return x
	}
	return r.View(r.Graph.Arrange(r.Narrow(x, axes), len(axes)-1), x.Shape, ir.Select(len(x.Shape), axes...))
}

func (r rewriter) isBytes(n *ir.Node, f factor) bool {
	return isByte(f.core.Type) && f.scales == nil && isSameForAllTerms(n, r.View(f.zero, n.Domain, f.at))
}

func (r rewriter) integers(op ir.Op, x, y *ir.Node) *ir.Node {
	return r.Like(r.Graph.Apply(op, x, y), x, y)
}

// codes returns a factor's codes as bytes of a type, and their zero point as integers over the domain.
func (r rewriter) codes(n *ir.Node, f factor, t ir.Type) (codes ir.Operand, zero *ir.Node) {
	codes = f.core.Through(f.at, n.Domain)
	zero = r.View(f.zero, n.Domain, f.at)
	shift := float64(t.Least() - codes.Type.Least())
	codes.Node = r.shifted(codes.Node, t)
	return codes, r.cast(r.Apply(ir.Add, zero, r.Graph.Splat(zero, shift)), ir.Int)
}

// shifted moves bytes into the range of another type. Where it can, it has them made that way.
func (r rewriter) shifted(x *ir.Node, t ir.Type) *ir.Node {
	shift := float64(t.Least() - x.Type.Least())
	switch {
	case x.Type == t:
		return x
	case x.Op == ir.Quantise:
		return r.Graph.Quantise(x.Args[0], r.Apply(ir.Add, x.Args[1], r.Graph.Splat(x.Args[1], shift)), t)
	case x.Op == ir.View:
		return r.View(r.shifted(x.Args[0], t), x.Shape, x.Maps[0])
	case x.Op == ir.Place:
		parts := make([]*ir.Node, len(x.Args))
		for k, part := range x.Args {
			parts[k] = r.shifted(part, t)
		}
		return r.Graph.Place(x.Shape, float64(t.Wrap(int64(x.Value+shift))), parts, x.Maps)
	}
	return r.cast(r.integers(ir.Xor, x, r.Graph.Splat(x, -shift)), t)
}

// total returns the sum of an operand along some axes of a domain, over that domain.
func (r rewriter) total(domain ir.Shape, x ir.Operand, summed []int) *ir.Node {
	rank := len(domain)
	kept := slices.DeleteFunc(x.At.Used(rank), func(axis int) bool { return slices.Contains(summed, axis) })
	terms := r.Graph.Cast(r.Narrow(r.View(x.Node, domain, x.At), slices.Concat(kept, summed)), ir.Int)
	total := r.Graph.ReduceAxes(ir.Sum, terms, ir.AllAxes(len(terms.Shape))[len(kept):]...)
	return r.View(total, domain, ir.Select(rank, kept...))
}

// wordAxis returns the summed axis along which both operands fill words best, or -1 if there is none.
func wordAxis(n *ir.Node, a, b ir.Operand) int {
	best, bestFill := -1, 0.0
	for _, axis := range n.SummedAxes() {
		size := n.Domain[axis].Size
		fill := float64(size) / float64(ints.RoundUp(size, ir.WordBytes))
		isBetter := fill > bestFill || fill == bestFill && size > n.Domain[best].Size
		if isBetter && fillsWords(a, n.Domain, axis) && fillsWords(b, n.Domain, axis) {
			best, bestFill = axis, fill
		}
	}
	return best
}

// fillsWords reports whether an axis of the domain covers whole words of an operand, if need be with zeros after its last byte.
func fillsWords(x ir.Operand, domain ir.Shape, axis int) bool {
	if x.WholeAxis(domain, axis) >= 0 {
		return true
	}
	target := x.At.IndexedBy(axis)
	if target < 0 || x.At[target].Steps[axis] != 1 || x.Shape[target].Varies() {
		return false
	}
	index := x.At[target]
	distances := slices.Concat([]int{domain[axis].Size, x.Shape[target].Size, index.Offset}, index.Steps[:axis], index.Steps[axis+1:])
	return !slices.ContainsFunc(distances, func(distance int) bool { return distance%ir.WordBytes != 0 })
}

// words returns bytes as words along an axis of the domain, which then counts words.
func (r rewriter) words(x ir.Operand, axis int, t ir.Type, isInput bool) ir.Operand {
	target, at := x.At.IndexedBy(axis), x.At.Clone()
	at[target].Offset /= ir.WordBytes
	for i := range at[target].Steps {
		if i != axis {
			at[target].Steps[i] /= ir.WordBytes
		}
	}
	size, rank := x.Shape[target].Size, len(x.Shape)
	after := make([]int, rank)
	after[target] = ints.RoundUp(size, ir.WordBytes) - size
	bytes := r.Graph.Pad(x.Node, make([]int, rank), after, 0)
	// Weights are moved once, and the rows of an input are best read along their sums. Anything else stays as it lies.
	if r.fixed.Has(bytes) || isInput && size > ir.WordBytes {
		bytes = r.Graph.Arrange(bytes, target)
	}
	return ir.Operand{Node: r.Graph.Pack(bytes, target, t), At: at}
}
