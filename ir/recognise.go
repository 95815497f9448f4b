package ir

import "slices"

// This file sees through views, and recognises the forms of a Place that passes treat specially.

// BeneathViews returns the tensor that n is a view of, or n itself.
func (n *Node) BeneathViews() *Node {
	for n.Op == View {
		n = n.Args[0]
	}
	return n
}

// Through returns the tensor beneath any views of n, and how a domain that indexes n by at indexes that.
func (n *Node) Through(at Map, domain Shape) Operand {
	for n.Op == View {
		n, at = n.Args[0], n.Maps[0].After(at, len(domain))
	}
	return Operand{n, at.Within(domain)}
}

// Viewed returns the tensor beneath any views of n, and how n's own points index it.
func (n *Node) Viewed() Operand { return n.Through(Identity(len(n.Shape)), n.Shape) }

// ChangingAxes returns the axes along which any of the nodes, all of one shape, may change.
func ChangingAxes(nodes ...*Node) []int {
	return slices.DeleteFunc(nodes[0].Shape.NonUnitAxes(), func(axis int) bool {
		return !slices.ContainsFunc(nodes, func(n *Node) bool {
			return n.Op != Const && (n.Op != View || n.Maps[0].Uses(axis))
		})
	})
}

// WholeAxis returns the axis of the operand that a static axis of the domain runs along from end to end, or -1.
func (o Operand) WholeAxis(domain Shape, axis int) int {
	for i, index := range o.At {
		if plain, _ := index.Plain(); plain == axis && o.Shape[i] == domain[axis] && domain[axis].Symbol == Static {
			return i
		}
	}
	return -1
}

// IsCovered reports whether n is a Place whose parts leave no room for its fill.
func (n *Node) IsCovered() bool {
	if n.Op != Place {
		return false
	}
	covered := 0
	for k, part := range n.Args {
		if !n.Maps[k].keepsShare(part.Shape, n.Shape) {
			return false
		}
		covered += part.Shape.Len()
	}
	return covered == n.Shape.Len()
}

// keepsShare reports whether m reaches the same share of each axis at every length: all of it, or every so many elements.
func (m Map) keepsShare(domain, shape Shape) bool {
	for i, a := range m {
		axes := a.Axes()
		interleaves := len(axes) == 1 && a.Steps[axes[0]] > 1 && domain[axes[0]].Times(a.Steps[axes[0]]) == shape[i]
		if !interleaves && !m[i:i+1].Follows(domain, shape[i:i+1]) {
			return false
		}
	}
	return true
}

// IsPadding reports whether n is a Place that only surrounds one box with its fill, in margins of fixed widths.
func (n *Node) IsPadding() bool {
	hasFixedMargins := func(inside, whole Dim) bool { return inside.Plus(whole.Size-inside.Size) == whole }
	if n.Op != Place || len(n.Args) != 1 {
		return false
	}
	return slices.EqualFunc(n.Points(0), n.Shape, hasFixedMargins) && n.Maps[0].OnlyShifts(n.Points(0))
}
