package term

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// growth describes a net whose caches grow by a piece in each call.
type growth struct {
	piece, past, context ir.Dim
}

// opPast is what a cache holds before the call. A net can only append to it, so Print refuses it if it is left.
const opPast = "past"

// Grow declares the sizes of a stream of at most so many steps: how many it has had before a call, and with its piece.
// The first is the only size that may be 0.
func (b *Builder) Grow(piece ir.Dim, most int, names *Names) (past, context Size) {
	declare := func(name string, bound int, terms ...ir.Dim) ir.Dim {
		if len(b.Lengths) == ir.MaxLengths {
			panic(Refusef("a net may have at most %d run-time lengths", ir.MaxLengths))
		}
		b.Lengths = append(b.Lengths, ir.Length{Name: names.Claim(name, ""), Bound: bound, Terms: terms})
		return ir.LengthDim(len(b.Lengths)-1, bound)
	}
	if piece.Varies() {
		past.Dim = declare("past", most-1)
		context.Dim = declare("context", most, piece, past.Dim)
	} else {
		context.Dim = declare("context", most)
		past.Dim = context.Plus(-piece.Size)
	}
	b.growth = &growth{piece, past.Dim, context.Dim}
	return past, context
}

// countsSteps reports whether a size follows from how far a stream has come.
func (g *growth) countsSteps(d ir.Dim) bool {
	return g != nil && (d.Symbol.Base == g.past.Symbol.Base || d.Symbol.Base == g.context.Symbol.Base)
}

// least returns the value of the base of the past or of the context in a stream's first call, with the shortest piece.
func (g *growth) least(base ir.Base) int {
	switch {
	case !g.piece.Varies():
		return g.piece.Size
	case base == g.past.Symbol.Base:
		return 0
	}
	return 1
}

// declareGrowth names the sizes of a stream.
func (p *printer) declareGrowth() {
	g := p.growth
	if g == nil {
		return
	}
	piece, context := p.formatDim(g.piece), p.formatDim(g.context)
	p.line("", "\t%s = steps_so_far(%s, %d)", context, piece, g.context.Size)
	if g.piece.Varies() {
		p.line("", "\t%s = %s - %s", p.formatDim(g.past), context, piece)
	}
}

// Past returns a cache as it is before the call.
func (b *Builder) Past(name string, shape ir.Shape, t ir.Type) *Term {
	return b.fresh(Term{op: opPast, Label: name, Shape: shape, Type: t})
}

// IsPast reports whether x came from Past.
func (x *Term) IsPast() bool { return x.op == opPast }

// Append returns the cache x with the steps of this call behind it.
func (x *Term) Append(axis int, piece *Term) *Term {
	g := x.b.growth
	shape := slices.Clone(x.Shape)
	shape[axis] = g.piece
	if x.Shape[axis] != g.past || !piece.Shape.Equal(shape) {
		panic(Refusef("the cache %q must grow by [%s], not [%s]", x.Label, x.b.Sizes(shape).text, x.b.Sizes(piece.Shape).text))
	}
	shape[axis] = g.context
	args := []Arg{Operand("", piece.Convert(x.Type)), Int("", g.context.Size), Int("axis", axis).Unless(axis == 0)}
	grown := x.b.add(Term{op: "history", Shape: shape, axes: []int{axis}, args: args}, nil)
	if x.grown != nil && x.grown != grown {
		panic(Refusef("the cache %q grows in two ways", x.Label))
	}
	x.grown = grown
	return grown
}

// stackedPast returns one index of a cache as a cache of its own, since some models stack the keys on the values.
func (x *Term) stackedPast(axis, index int) *Term {
	at := [2]int{axis, index}
	if x.stacked == nil {
		x.stacked = map[[2]int]*Term{}
	}
	if x.stacked[at] == nil {
		x.stacked[at] = x.b.Past(x.Label, x.Shape.With(axis, 1), x.Type)
	}
	return x.stacked[at]
}

// GrowsInto reports whether present is what Append has made of the cache x.
func (x *Term) GrowsInto(present *Term) bool {
	for at, part := range x.stacked {
		axis, index := at[0], at[1]
		if len(x.stacked) != x.Shape[axis].Size || present.Shape[axis] != x.Shape[axis] || !part.GrowsInto(present.Slice(axis, Run(index, 1))) {
			return false
		}
	}
	return x.stacked != nil || present == x.grown
}

// behindPast puts fill before x for each step of the past, as masks do. That is no join, since the past may be empty.
func (x *Term) behindPast(axis int, fill float64) *Term {
	b := x.b
	past := Size{Dim: x.b.growth.past}
	total, ok := b.Sum(past, Size{Dim: x.Shape[axis]}, 1)
	if !ok {
		panic(Refusef("a net may have at most %d run-time lengths", ir.MaxLengths))
	}
	own := b.Positions(total.Dim).Apply("-", b.Scalar(b.Element(past)))
	isPast := own.Apply("<", b.Scalar(0)).Reshape(append(ir.Shape{total.Dim}, slices.Repeat(ir.Dims(1), len(x.Shape)-1-axis)...))
	return isPast.Apply("where", x.like(fill), x.Take(axis, own.Apply("maximum", b.Scalar(0))))
}

// newSteps takes apart the keys or values [heads, context, size] of attention, if they are a cache [groups, context, size]
// with each group repeated for consecutive heads. It returns what this call appends, or nil.
func (x *Term) newSteps() *Term {
	cache := x.unmoved()
	if cache.op != "history" || cache.axes[0] != len(cache.Shape)-2 {
		return nil
	}
	time := cache.axes[0]
	groups := cache.Shape[:time].Len()
	size := cache.Shape[time+1].Size
	// To follow the numbers of the elements of two steps shows what the moves do to any number of steps.
	numbered := cache.Shape.With(time, 2)
	numbers := x.b.Positions(ir.Dim{Size: numbered.Len()}).Reshape(numbered)
	want := numbers.Reshape(ir.Dims(groups, 1, 2, size)).Broadcast(ir.Dims(groups, max(x.Shape[0].Size/groups, 1), 2, size))
	if got := x.movedFrom(numbers); got == nil || !got.IsKnown() || !slices.Equal(got.Values(), want.Values()) {
		return nil
	}
	return cache.operand(0).Reshape(ir.Shape{{Size: groups}, x.b.growth.piece, {Size: size}})
}

func (x *Term) isMove() bool { return x.op == "reshape" || x.op == "transpose" || x.op == "broadcast" }

// unmoved returns the term whose elements x only rearranges or repeats.
func (x *Term) unmoved() *Term {
	for x.isMove() {
		x = x.operand(0)
	}
	return x
}

// movedFrom does to two steps of a cache what x does to the cache. It returns nil if the context does not stay an axis.
func (x *Term) movedFrom(steps *Term) *Term {
	if !x.isMove() {
		return steps
	}
	axis := slices.Index(x.Shape, x.b.growth.context)
	before := x.operand(0).movedFrom(steps)
	if axis < 0 || before == nil || x.Shape.With(axis, 2).Varies() {
		return nil
	}
	move := Term{op: x.op, axes: x.axes, Shape: x.Shape.With(axis, 2)}
	return move.moved(before)
}

// hidesLaterSteps is hidesTheFuture for a stream, whose mask compares the positions of the keys with those of the queries.
func (x *Term) hidesLaterSteps() bool {
	g := x.b.growth
	x = x.unmoved()
	if g == nil || x.op != "where" {
		return false
	}
	test := x.operand(0).unmoved()
	shown := x.operand(1)
	hidden := x.operand(2)
	if test.op == ">" {
		shown, hidden = hidden, shown
	} else if test.op != "<=" {
		return false
	}
	if fill, isUniform := hidden.Uniform(); !isUniform || fill > asGoodAsHidden || !shown.Is(0) {
		return false
	}
	keys, queries := test.operand(0).counted(), test.operand(1).counted()
	if keys != x.b.Positions(g.context) || queries.op != "+" || queries.operand(0).counted() != x.b.Positions(g.piece) {
		return false
	}
	start := queries.operand(1).values
	return start.count == 1 && math.Float64bits(start.at(0)) == math.Float64bits(x.b.Element(Size{Dim: g.past}))
}

// counted returns the positions that x is a rearrangement or a conversion of.
func (x *Term) counted() *Term {
	x = x.unmoved()
	if x.holdsIndices() {
		return x.operand(0).counted()
	}
	return x
}
