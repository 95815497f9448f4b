package passes

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/simplify"
)

// trimConcats saves the work that a concatenation would copy or repeat, as those of detectors do.
func trimConcats(p ir.Program) ir.Program {
	uses, cycles := p.Uses(), p.Loops()
	return p.Rewrite(func(g *ir.Graph, old *ir.Node, args []*ir.Node) *ir.Node {
		switch {
		case cycles[old] != nil:
			return nil
		case old.Op == ir.Place:
			return rejoined(g, g.Like(old, args...))
		case old.Op == ir.Contract && uses[old.Args[0]] == 1:
			return beforeUpsampling(simplify.Builder{Graph: g}, g.Like(old, args...))
		}
		return nil
	})
}

// rejoined puts a tensor in the place of its slices, if they lie in their own order. It can then be computed where it belongs.
func rejoined(g *ir.Graph, place *ir.Node) *ir.Node {
	var parts []*ir.Node
	var places []ir.Map
	for k := 0; k < len(place.Args); {
		part, count := place.Args[k], 1
		if joined := countSlices(place, k); joined > 1 {
			part, count = part.Args[0], joined
		}
		parts = append(parts, part)
		places = append(places, place.Maps[k])
		k += count
	}
	return g.Place(place.Shape, place.Value, parts, places)
}

// countSlices returns how many parts of a Place, from one onwards, make up a whole tensor, or 0.
func countSlices(place *ir.Node, first int) int {
	whole, rank := place.Args[first].BeneathViews(), len(place.Shape)
	if len(whole.Shape) != rank || !place.Maps[first].OnlyShifts(whole.Shape) {
		return 0
	}
	covered := 0
	for k, part := range place.Args[first:] {
		if !isSliceOf(part, whole) || !place.Maps[first].After(part.Maps[0], rank).Equal(place.Maps[first+k]) {
			return 0
		}
		covered += part.Shape.Len()
		if covered == whole.Shape.Len() {
			return k + 1
		}
	}
	return 0
}

// isSliceOf reports whether a part is a box within a tensor that cuts none of its run-time lengths.
func isSliceOf(part, whole *ir.Node) bool {
	keepsLength := func(inside, all ir.Dim) bool {
		return inside == all || inside.Symbol == ir.Static && all.Symbol == ir.Static
	}
	return part.Op == ir.View && part.Args[0] == whole && part.Maps[0].OnlyShifts(part.Shape) && slices.EqualFunc(part.Shape, whole.Shape, keepsLength)
}

// beforeUpsampling splits a pointwise layer over two concatenated tensors, of which one is upsampled.
// That one's share of the sums is taken at its own size, and upsampled afterwards.
func beforeUpsampling(s simplify.Builder, n *ir.Node) *ir.Node {
	both, summed := n.Args[0], n.SummedAxes()
	isPlainProduct := len(summed) == 1 && n.Type == ir.Float && !n.Args[1].Inline && !n.IsPaired
	if !isPlainProduct || !both.IsCovered() || len(both.Args) != 2 {
		return n
	}
	channels := n.Operand(0).WholeAxis(n.Domain, summed[0])
	if channels < 0 || !isPointwise(n, channels) {
		return n
	}
	upsampled := slices.IndexFunc(both.Args, func(part *ir.Node) bool { return isUpsampled(part, channels) })
	if upsampled < 0 || !isJoinedAlong(both, channels) {
		return n
	}
	share := func(k int, x *ir.Node) *ir.Node {
		return overChannels(s, n, x, channels, both.Maps[k][channels].Offset)
	}
	fine := both.Args[upsampled]
	repeated, units := fine.Args[0], n.Shape[channels].Size
	coarse := s.View(share(upsampled, repeated.Args[0]), repeated.Shape.With(channels, units), repeated.Maps[0])
	return s.Apply(ir.Add, share(1-upsampled, both.Args[1-upsampled]), s.Place(coarse, n.Shape, fine.Maps[0], 0))
}

// isPointwise reports whether a contraction replaces the channels of its first operand by units, with the same weights everywhere.
func isPointwise(n *ir.Node, channels int) bool {
	x, result := n.Operand(0), n.ResultMap()
	if _, isPlain := result.Inverse(n.Domain, n.Shape); !isPlain || len(x.Shape) != len(n.Shape) {
		return false
	}
	return !slices.ContainsFunc(ir.AxesExcept(len(n.Shape), channels), func(axis int) bool {
		return x.Shape[axis] != n.Shape[axis] || !x.At[axis].Equal(result[axis]) || slices.ContainsFunc(result[axis].Axes(), n.Maps[1].Uses)
	})
}

func isJoinedAlong(place *ir.Node, axis int) bool {
	for k, part := range place.Args {
		if !place.Maps[k].OnlyShifts(part.Shape) || !part.Shape.Equal(place.Shape.With(axis, part.Shape[axis].Size)) {
			return false
		}
	}
	return true
}

// isUpsampled reports whether n repeats each element of a tensor along some axes, and leaves its channels as they are.
func isUpsampled(n *ir.Node, channels int) bool {
	if !n.IsCovered() || len(n.Args) != 1 || n.Args[0].Op != ir.View {
		return false
	}
	repeated := n.Args[0]
	source, rank := repeated.Args[0], len(repeated.Shape)
	if len(source.Shape) != len(n.Shape) || rank <= len(n.Shape) || !repeated.Shape[:len(n.Shape)].Equal(source.Shape) {
		return false
	}
	leading := ir.Identity(rank)[:len(n.Shape)].Within(repeated.Shape)
	return repeated.Maps[0].Equal(leading) && n.Maps[0][channels].Equal(leading[channels]) && source.Shape.Len() < n.Shape.Len()
}

// overChannels applies a pointwise layer's weights, from some channel onwards, to a tensor of any size.
func overChannels(s simplify.Builder, n, x *ir.Node, channels, first int) *ir.Node {
	domain, shape := slices.Clone(n.Domain), slices.Clone(x.Shape)
	shape[channels] = n.Shape[channels]
	for axis, index := range n.Maps[0] {
		for _, i := range index.Axes() {
			domain[i] = x.Shape[axis]
		}
	}
	shifted := ir.Identity(len(domain))
	shifted[n.SummedAxes()[0]].Offset = first
	weights := ir.Operand{Node: n.Args[1], At: n.Maps[1].After(shifted, len(domain))}
	return s.Graph.Contract(domain, x.Through(n.Maps[0], domain), weights, shape, n.ResultMap())
}
