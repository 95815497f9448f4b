package ir

import (
	"cmp"
	"math"
	"slices"
)

// This file defines the primitives that put elements in order. No kernel can: the runtime has a routine for each.

// BoxCorners is how many numbers make a box: x and y of one corner, and then of the opposite one.
const BoxCorners = 4

// IsRoutine reports whether the runtime computes the operation, a row of its first argument at a time.
func (op Op) IsRoutine() bool { return op == Rank || op == Suppress }

// Rank returns the positions of the count greatest keys along the last axis.
func (g *Graph) Rank(keys *Node, count int) *Node {
	return g.Add(Node{Op: Rank, Type: Int, Shape: keys.Shape.With(len(keys.Shape)-1, count), Args: []*Node{keys}})
}

// Suppress returns the positions of the count best boxes that overlap no better one by more than a share of their union.
// The axes of boxes are the first few of scores, then the last of scores, and then BoxCorners.
func (g *Graph) Suppress(scores, boxes *Node, overlap float64, count int) *Node {
	shape := scores.Shape.With(len(scores.Shape)-1, count)
	return g.Add(Node{Op: Suppress, Type: Int, Shape: shape, Args: []*Node{scores, boxes}, Value: float64(float32(overlap))})
}

// ranked evaluates a Rank or a Suppress.
func (in *Interpreter) ranked(n *Node) (result []float64) {
	keys, last := in.elements(n.Args[0]), len(n.Shape)-1
	length, count := in.concrete(n.Args[0].Shape)[last].Size, n.Shape[last].Size
	for start := 0; start < len(keys); start += length {
		row := keys[start:][:length]
		order, fill := descending(row, n.Args[0].Type), 0.0
		if n.Op == Suppress {
			boxes := in.elements(n.Args[1])
			rowsPerSet := len(keys) * BoxCorners / len(boxes)
			order = survivors(order, row, boxes[start/length/rowsPerSet*length*BoxCorners:], n.Value, count)
			fill = -1
		}
		places := slices.Repeat([]float64{Int.pack(fill)}, count)
		for i := range min(count, len(order)) {
			places[i] = Int.pack(float64(order[i]))
		}
		result = append(result, places...)
	}
	return result
}

func descending(keys []float64, t Type) []int {
	order := AllAxes(len(keys))
	isLess := func(i, j int) float64 { return Less.onElements(Bool, t, keys[i], keys[j]) }
	isNaN := func(i int) float64 { return truth(t == Float && math.IsNaN(keys[i])) }
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Or(cmp.Compare(isNaN(j), isNaN(i)), cmp.Compare(isLess(i, j), isLess(j, i)))
	})
	return order
}

func survivors(order []int, scores, boxes []float64, overlap float64, count int) (kept []int) {
	for _, i := range order {
		hides := func(better int) bool { return sharedPart(boxes[BoxCorners*better:], boxes[BoxCorners*i:]) > overlap }
		if len(kept) < count && scores[i] > math.Inf(-1) && !slices.ContainsFunc(kept, hides) {
			kept = append(kept, i)
		}
	}
	return kept
}

// sharedPart returns the area of two boxes' intersection over that of their union.
func sharedPart(a, b []float64) float64 {
	shared, areaA, areaB := 1.0, 1.0, 1.0
	for axis := range 2 {
		lowA, highA := min(a[axis], a[axis+2]), max(a[axis], a[axis+2])
		lowB, highB := min(b[axis], b[axis+2]), max(b[axis], b[axis+2])
		shared *= max(min(highA, highB)-max(lowA, lowB), 0)
		areaA *= highA - lowA
		areaB *= highB - lowB
	}
	return shared / (areaA + areaB - shared)
}

// RankByPairs spells each Rank as a comparison of every pair of keys, for a back end that has no routines.
func (p Program) RankByPairs() Program {
	return p.Rewrite(func(g *Graph, old *Node, args []*Node) *Node {
		if old.Op != Rank {
			return nil
		}
		last := len(old.Shape) - 1
		count, ahead := old.Shape[last].Size, g.countAhead(args[0])
		places := g.Cast(g.Apply(Min, ahead, g.Splat(ahead, float64(count))), Int)
		rest := Identity(last + 1)
		rest[last].Steps[last] = 0
		order := g.Scatter(g.positionsAlong(ahead.Shape, last), places, last, old.Shape.With(last, count+1), rest)
		return g.Cast(g.Slice(order, last, 0, count, 1), Int)
	})
}

func (g *Graph) positionsAlong(shape Shape, axis int) *Node {
	return g.Cast(g.Index(shape, Identity(len(shape))[axis]), Float)
}

// countAhead returns how many keys of its row come before each.
func (g *Graph) countAhead(keys *Node) *Node {
	last := len(keys.Shape) - 1
	// Of equals, the one whose turn is earlier comes first. Turns that followed from positions alone would be compared in advance.
	isNumber, turn := g.Apply(Equal, keys, keys), g.positionsAlong(keys.Shape, last)
	turn = g.Apply(Where, isNumber, turn, g.Apply(Sub, turn, g.Splat(turn, float64(keys.Shape[last].Size))))
	if keys.Type == Float {
		keys = g.Apply(Where, isNumber, keys, g.Splat(keys, math.Inf(1)))
	}
	pairs := append(slices.Clone(keys.Shape), keys.Shape[last])
	own := func(x *Node) *Node { return g.View(x, pairs, Dropping(last+2, last+1)) }
	other := func(x *Node) *Node { return g.View(x, pairs, Dropping(last+2, last)) }
	beats := func(op Op) *Node { return g.Cast(g.Apply(op, own(keys), other(keys)), Float) }
	return g.ReduceAxes(Sum, g.Apply(Where, g.Apply(Less, other(turn), own(turn)), beats(LessEqual), beats(Less)), last+1)
}
