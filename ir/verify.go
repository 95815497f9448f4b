package ir

import (
	"errors"
	"fmt"
	"slices"
)

// Verify returns the first way in which the program breaks the rules of the IR.
func (p Program) Verify() error {
	for _, stage := range p {
		for _, a := range stage.Assigns {
			shape := a.To.Shape
			if len(shape) > 0 && len(a.Value.Shape) > 0 && (shape.HasBatch() || a.Value.Shape[0].Varies()) {
				shape = append(Shape{a.Value.Shape[0]}, shape[1:]...) // passes settle the batch, and the rows in use
			}
			if !isSettledFrom(a.Value.Shape, shape) || a.To.Type != a.Value.Type {
				return fmt.Errorf("%s %s %s is assigned %s", a.To.Name, a.To.Type, a.To.Shape, a.Value)
			}
		}
	}
	return Verify(p.Roots()...)
}

// isSettledFrom reports whether a shape is another, in which passes may have fixed run-time lengths.
func isSettledFrom(shape, general Shape) bool {
	return slices.EqualFunc(shape, general, func(d, of Dim) bool { return d == of || of.Varies() && !d.Varies() && d.Size <= of.Size })
}

// Verify returns the first way in which the roots, or what they depend on, break the rules of the IR.
func Verify(roots ...*Node) error {
	for _, n := range Reachable(roots...) {
		if err := errors.Join(verifyArgs(n), verifyMaps(n)); err != nil {
			return fmt.Errorf("%s: %w", n, err)
		}
	}
	return nil
}

func verifyArgs(n *Node) error {
	for axis, dim := range n.Shape {
		if dim.Size < 1 || dim.Symbol == BatchSize && slices.Contains(n.Shape[:axis], dim) {
			return errors.New("an axis is empty or repeats the batch")
		}
	}
	if n.Op.IsElementwise() && len(n.Args) != n.Op.Arity() {
		return errors.New("wrong number of arguments")
	}
	for k, arg := range n.Args {
		isIndices := k == 1 && (n.Op == Gather || n.Op == Scatter)
		switch {
		case arg.ID >= n.ID:
			return errors.New("an argument is newer than its user")
		case n.Op.IsElementwise() && !arg.Shape.Equal(n.Shape), isIndices && !arg.Shape.Equal(n.Points(0)):
			return fmt.Errorf("argument %d has shape %s", k, arg.Shape)
		case isIndices && arg.Type != Int, !isIndices && !accepts(n, k, arg.Type):
			return fmt.Errorf("argument %d has type %s", k, arg.Type)
		}
	}
	if n.Op == Previous && (!n.Next.Shape.Equal(n.Shape) || !n.Args[0].Shape.Equal(n.Shape.Pick(AxesExcept(len(n.Shape), n.Axis)))) {
		return errors.New("the initial or the next value has another shape")
	}
	if n.Op == Append && !n.Args[0].Shape.With(n.Axis, 1).Equal(n.Shape.With(n.Axis, 1)) {
		return errors.New("the new steps have another shape than the cache")
	}
	if n.Op == WithGradient {
		_, inputs, gradients := n.Declared()
		if !slices.EqualFunc(inputs, gradients, func(x, dx *Node) bool { return x.Shape.Equal(dx.Shape) }) {
			return errors.New("a gradient has another shape than its input")
		}
	}
	return nil
}

func accepts(n *Node, k int, t Type) bool {
	switch n.Op {
	case Cast, WithGradient:
		return true
	case Rank:
		return t == Float || t.IsInteger()
	case Suppress:
		return t == Float
	case Trim:
		return t == []Type{n.Type, Int}[k]
	case Quantise:
		return t == Float && n.Type.IsInteger() && n.Type.Bits() <= 16
	case Pack:
		return n.Type.IsWord() && t == n.Type.Byte() && n.Args[0].Shape.Equal(n.Shape.With(n.Axis, WordBytes*n.Shape[n.Axis].Size))
	case Contract:
		if t == ScaledWord {
			words, shift := n.Args[k].Args[0], n.Args[k].Args[2]
			return n.Args[1-k].Type == t && words.Type.Byte().IsSigned() == (k == 0) && (k == 0 || shift.Is(0))
		}
		return n.Type == Float && t == Float || n.Type == Int && t.IsWord() && (t == Uint8x4) == (k == 0)
	case Nibbles:
		return t == []Type{Uint8x4, Int}[k]
	case Scale:
		return n.Inline && (k == 0 && t.IsWord() || k > 0 && t == Float)
	case Where:
		return k == 0 && t == Bool || k > 0 && t == n.Type
	case Less, LessEqual, Equal:
		return t == n.Args[0].Type
	case And, Xor:
		return t == n.Type && t.IsInteger()
	case ShiftRight:
		return t == Int && n.Args[1].Op == Const
	case Arrange, Copy, Store, View, Gather, Place, Previous, Append, StopGradient:
		return t == n.Type
	}
	return t == n.Type && (t == Float || t.IsInteger() && n.Op.TakesIntegers())
}

func verifyMaps(n *Node) error {
	for k, m := range n.Maps {
		domain, shape := n.Points(k), n.Target(k)
		if n.Op == Index {
			continue
		}
		if err := verifyMap(m, domain, shape); err != nil {
			return fmt.Errorf("map %d from %s to %s: %w", k, domain, shape, err)
		}
		if _, selects := m.Inverse(domain, shape); n.Op == ReduceMax && !selects || n.Op == Place && m.Repeats(domain) {
			return errors.New("the map does not suit the operation")
		}
	}
	return nil
}

func verifyMap(m Map, domain, shape Shape) error {
	if len(m) != len(shape) {
		return errors.New("wrong rank")
	}
	feeds := make([]int, len(domain))
	for i, a := range m {
		if len(a.Steps) != len(domain) {
			return errors.New("wrong number of steps")
		}
		if low, high := a.Range(domain); low < 0 || high >= shape[i].Size {
			return fmt.Errorf("axis %d is indexed from %d to %d", i, low, high)
		}
		_, plain := a.Plain()
		for _, axis := range a.Axes() {
			feeds[axis]++
			if feeds[axis] > 1 {
				return errors.New("one axis indexes two")
			}
			from, to := domain[axis].Symbol, shape[i].Symbol
			if (from == BatchSize || to == BatchSize) && (from != to || !plain) {
				return errors.New("the batch is not indexed by itself")
			}
			if from != Static && to != Static && from.Base != to.Base {
				return errors.New("one run-time length indexes another")
			}
		}
	}
	return nil
}
