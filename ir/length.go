package ir

import (
	"fmt"
	"slices"
)

// This file computes with run-time lengths.

// LengthSettings hold the values of Model.Lengths.
var LengthSettings = func() (settings [MaxLengths]*Variable) {
	for i := range settings {
		settings[i] = &Variable{Name: fmt.Sprint("length", i), Role: Setting}
	}
	return settings
}()

// Length returns the length of an axis other than the batch, as a float scalar.
func (g *Graph) Length(d Dim) *Node {
	if !d.Varies() {
		return g.Const(Float, nil, float64(d.Size))
	}
	return g.SymbolAt(d.Symbol, g.Read(LengthSettings[d.Symbol.Base-FirstLength]))
}

// SymbolAt is Symbol.At for floats that the net computes.
func (g *Graph) SymbolAt(s Symbol, value *Node) *Node {
	with := func(op Op, x *Node, n int) *Node { return g.Apply(op, x, g.Splat(x, float64(n))) }
	if s.Div > 1 {
		value = g.Apply(Floor, with(Div, with(Add, value, s.Add), s.Div))
	}
	return with(Add, with(Mul, value, s.Scale), s.Plus)
}

// Take returns count elements along an axis, step apart, from a start that is known only at run time:
// the length of the axis plus offset. So Take(x, axis, -1, one, 1) is the last element,
// and Take(x, axis, -1, x.Shape[axis], -1) is x reversed.
func (g *Graph) Take(x *Node, axis, offset int, count Dim, step int) *Node {
	shape, from := slices.Clone(x.Shape), AllAxes(len(x.Shape))
	shape[axis], from[axis] = count, -1
	if !x.Shape[axis].Varies() {
		m := Identity(len(shape))
		m[axis].Offset = x.Shape[axis].Size + offset
		m[axis].Steps[axis] = step
		return g.View(x, shape, m)
	}
	taken := *g.Gather(x, g.positions(shape, axis, g.Length(x.Shape[axis].Plus(offset)), step), axis, Select(len(shape), from...))
	if !count.Varies() {
		taken.Needs = -offset - min(step*(count.Size-1), 0)
	}
	return g.Add(taken)
}

// positions returns start + step·i[axis] as integers, for a scalar start.
func (g *Graph) positions(shape Shape, axis int, start *Node, step int) *Node {
	line := shape[axis : axis+1]
	first := g.Broadcast(g.Cast(start, Int), line)
	return g.View(g.Apply(Add, g.Index(line, Affine{Steps: []int{step}}), first), shape, Select(len(shape), axis))
}

// Shortest returns the least value of a base from which on every node is well formed, or bound+1 if there is none.
func Shortest(nodes []*Node, base Base, bound int) int {
	least := 1
	for _, n := range nodes {
		for least <= bound && !n.holdsAt(base, least) {
			least++
		}
	}
	return least
}

func (n *Node) holdsAt(base Base, value int) bool {
	isEmpty := func(dim Dim) bool { return dim.Symbol.Base == base && dim.Symbol.At(value) < 1 }
	if slices.ContainsFunc(n.Shape, isEmpty) || slices.ContainsFunc(n.Domain, isEmpty) {
		return false
	}
	if n.Op == Gather && n.Args[0].Shape.At(base, value)[n.Axis].Size < n.Needs {
		return false
	}
	for k, m := range n.Maps {
		for axis, dim := range n.Target(k) {
			if dim.Symbol.Base != base {
				continue
			}
			if low, high := m[axis].Range(n.Points(k).At(base, value)); low < 0 || high >= dim.Symbol.At(value) {
				return false
			}
		}
	}
	return true
}
