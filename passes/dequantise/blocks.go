package dequantise

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/rounding"
)

// This file multiplies codes whose scales change along the sum. Each block is an exact sum of integers, and floats add those up.
//
// The weights are the unsigned side, so that their zero point costs only the sum of each block of the input.

// longestBlock, in bytes, is what a kernel can unroll.
const longestBlock = 128

// blocking is a contraction's summed axis, cut into the axes of a finer domain.
type blocking struct {
	domain             ir.Shape
	summed             int // the axis, which now counts blocks
	plane, bytes       int // the axes within a block
	perBlock, perPlane int // terms
}

// blockProduct returns a contraction of bytes with weights of 8 or 4 bits, or nil if it has another form.
func (r rewriter) blockProduct(n *ir.Node, weights int) *ir.Node {
	fine, b := r.inBlocks(n, weights)
	if fine == nil {
		return nil
	}
	input, codes := r.factor(fine, 0), r.factor(fine, 1)
	if input == nil || codes == nil || !isByte(input.core.Type) {
		return nil
	}
	x, xZero := r.codes(fine, *input, ir.Int8)
	xScale, wScale := r.blockScale(b, *input), r.blockScale(b, *codes)
	w, wZero := r.unsignedWords(b, *codes)
	if w == nil || !xZero.Is(0) || xScale == nil || wScale == nil || !fillsWords(x, b.domain, b.bytes) {
		return nil
	}

	// Σ x·(w - zero) = Σ x·w - zero·Σ x, of which each word of a block takes an equal share.
	total := r.cast(r.total(b.domain, x, []int{b.plane, b.bytes}), ir.Float)
	share := r.Graph.Splat(total, -wZero*ir.WordBytes/float64(b.perBlock))
	shift := r.Apply(ir.Mul, r.Apply(ir.Mul, total, share), xScale)

	words := b.words()
	ofWords := func(x *ir.Node) *ir.Node { return r.View(x, words, ir.Identity(len(words))) }
	xWords := r.words(x, b.bytes, ir.Int8x4, true)
	left := r.inline(ir.Scale, ir.ScaledWord, r.View(xWords.Node, words, xWords.At), ofWords(xScale), ofWords(shift))
	right := r.inline(ir.Scale, ir.ScaledWord, w, ofWords(wScale), r.Graph.Const(ir.Float, words, 0))
	sums := r.Graph.Contract(words, left.Viewed(), right.Viewed(), n.Shape, fine.ResultMap())
	return r.scaled(fine, sums, slices.Concat(input.outer, codes.outer))
}

// words returns the domain in which the axis of bytes counts words.
func (b blocking) words() ir.Shape { return b.domain.With(b.bytes, b.perPlane/ir.WordBytes) }

// inline returns an operation for the registers of a contraction. It has only the axes along which an argument changes.
func (r rewriter) inline(op ir.Op, t ir.Type, args ...*ir.Node) *ir.Node {
	shape, axes := args[0].Shape, ir.ChangingAxes(args...)
	n := ir.Node{Op: op, Type: t, Shape: shape.Pick(axes), Inline: true}
	for _, arg := range args {
		arg = r.Narrow(arg, axes)
		if arg.Op == ir.Index { // which another use of the same numbers might have stored
			arg = r.Graph.Add(ir.Node{Op: ir.Index, Type: arg.Type, Shape: arg.Shape, Maps: arg.Maps, Inline: true})
		}
		n.Args = append(n.Args, arg)
	}
	return r.View(r.Graph.Add(n), shape, ir.Select(len(shape), axes...))
}

// blockScale returns the product of a factor's scales over the domain, or nil if that changes within a block.
func (r rewriter) blockScale(b blocking, f factor) *ir.Node {
	product := r.Graph.Const(ir.Float, b.domain, 1)
	for _, scale := range f.scales {
		product = r.Apply(ir.Mul, product, r.View(scale, b.domain, f.at))
	}
	if slices.ContainsFunc(ir.ChangingAxes(product), func(axis int) bool { return axis >= b.plane }) {
		return nil
	}
	return product
}

// unsignedWords returns the weights' codes over the domain of words, and their zero point. It returns nil if they have no one zero point.
func (r rewriter) unsignedWords(b blocking, f factor) (words *ir.Node, zero float64) {
	over := func(bytes ir.Operand, t ir.Type) *ir.Node {
		packed := r.words(bytes, b.bytes, t, false)
		return r.View(packed.Node, b.words(), packed.At)
	}
	if found, ok := rounding.FindNibbles(ir.Operand{Node: f.core, At: f.at}, b.domain); ok {
		if found.Plane != b.plane || !fillsWords(found.Bytes, b.domain, b.bytes) {
			return nil, 0
		}
		half := r.Graph.Index(ir.Dims(2), ir.Identity(1)[0])
		halves := r.Graph.View(half, b.words(), ir.Select(len(b.domain), b.plane))
		return r.inline(ir.Nibbles, ir.Uint4x4, over(found.Bytes, ir.Uint8x4), halves), found.Zero
	}
	bytes := f.core.Through(f.at, b.domain)
	if f.core.Type != ir.Int8 || !f.zero.Is(0) || !fillsWords(bytes, b.domain, b.bytes) {
		return nil, 0
	}
	// Turning words, and not bytes, lets that happen while they are packed, with no copy between.
	const signs = ^0x7f7f7f7f
	signed := r.cast(over(bytes, ir.Int8x4), ir.Int)
	return r.cast(r.integers(ir.Xor, signed, r.Graph.Splat(signed, signs)), ir.Uint8x4), float64(-ir.Int8.Least())
}

// inBlocks returns a contraction, with the input first, whose operands are read beneath the Places that merge their blocks.
// It returns nil unless they have blocks that fit one another.
func (r rewriter) inBlocks(n *ir.Node, weights int) (*ir.Node, blocking) {
	summed := n.SummedAxes()
	if len(summed) != 1 || n.Domain[summed[0]].Symbol != ir.Static {
		return nil, blocking{}
	}
	b := blocking{summed: summed[0], plane: len(n.Domain), bytes: len(n.Domain) + 1}
	input, codes := unmerged(n.Operand(1-weights), n.Domain), unmerged(n.Operand(weights), n.Domain)
	planes := 1
	if f := r.formOf(codes.part.Node); f != nil && f.core.Type == ir.Float {
		planes = 2 // or else they will not be taken for nibbles
	}
	b.perBlock = min(input.run(b.summed), planes*codes.run(b.summed))
	b.perPlane = b.perBlock / planes
	terms := n.Domain[b.summed].Size
	if b.perBlock > longestBlock || b.perBlock%(planes*ir.WordBytes) != 0 || terms%b.perBlock != 0 {
		return nil, b
	}
	b.domain = slices.Concat(n.Domain.With(b.summed, terms/b.perBlock), ir.Dims(planes, b.perPlane))
	x, isInputCut := b.operand(input)
	w, areWeightsCut := b.operand(codes)
	if !isInputCut || !areWeightsCut {
		return nil, b
	}
	result := n.ResultMap().After(ir.Select(len(b.domain), ir.AllAxes(b.plane)...), len(b.domain))
	return r.Graph.Contract(b.domain, x, w, n.Shape, result), b
}

// run returns the length of the innermost axis into which an axis has been cut.
func (s split) run(axis int) int {
	innermost := slices.Index(s.whole.Within(s.domain)[axis].Steps, 1)
	if innermost < 0 {
		return 1
	}
	return s.domain[innermost].Size
}

// operand returns a split's part as the domain of blocks sees it. Each axis of that must lie within one of the split's.
func (b blocking) operand(s split) (x ir.Operand, ok bool) {
	rank, cut := len(b.domain), s.whole.Within(s.domain)[b.summed]
	at := ir.AtOrigin(rank, len(s.domain))
	for axis := range s.domain {
		if axis >= b.plane && !s.domain[axis].IsUnit() && cut.Steps[axis] == 0 {
			return x, false
		}
		if axis < b.plane && axis != b.summed {
			at[axis].Steps[axis] = 1
		}
	}
	for axis, step := range map[int]int{b.summed: b.perBlock, b.plane: b.perPlane, b.bytes: 1} {
		if b.domain[axis].IsUnit() {
			continue
		}
		holds := func(outer int) bool {
			return step%cut.Steps[outer] == 0 && step*b.domain[axis].Size <= cut.Steps[outer]*s.domain[outer].Size
		}
		i := slices.IndexFunc(cut.Axes(), holds)
		if i < 0 {
			return x, false
		}
		outer := cut.Axes()[i]
		at[outer].Steps[axis] = step / cut.Steps[outer]
	}
	return ir.Operand{Node: s.part.Node, At: s.part.At.After(at, rank)}, cut.Offset == 0
}
