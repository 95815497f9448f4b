package analysis

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// Range is an interval, and a number that is allowed besides.
type Range struct {
	Interval
	Also float64
}

func (r Range) mapped(f func(float64) float64) Range {
	return Range{hull(f(r.Low), f(r.High)), f(r.Also)}
}

// Limits returns what it takes of the inputs and targets for n to lie in a range. It follows elements back
// through rearrangements and arithmetic with constants, and says nothing of those that are computed in other ways.
func Limits(n *ir.Node, r Range) []ir.Limit {
	t := limitTracer{seen: map[tracedRange]bool{}}
	t.trace(n, r, nil)
	return t.limits
}

type limitTracer struct {
	limits []ir.Limit
	seen   map[tracedRange]bool // so that a tensor which is joined to itself again and again costs no more
}

type tracedRange struct {
	*ir.Node
	Range
}

// trace follows the elements of n that are in all the spans.
func (t *limitTracer) trace(n *ir.Node, r Range, spans []ir.Span) {
	if spans == nil {
		if t.seen[tracedRange{n, r}] {
			return
		}
		t.seen[tracedRange{n, r}] = true
	}
	switch {
	case reads(n, ir.Input, ir.Target):
		t.limit(n.Var, r, spans)
	case n.Op == ir.StopGradient, n.Op == ir.Cast && n.Type == ir.Float:
		t.trace(n.Args[0], r, spans)
	case n.Op == ir.Place && spans == nil:
		for _, part := range n.Args {
			t.trace(part, r, nil)
		}
	case n.Op == ir.View && spans == nil:
		source := n.Viewed()
		if seen, ok := spansOf(source, n.Shape); ok {
			t.trace(source.Node, r, seen)
		}
	default:
		if x, inverse := undo(n); x != nil {
			t.trace(x, r.mapped(inverse), spans)
		}
	}
}

func (t *limitTracer) limit(v *ir.Variable, r Range, spans []ir.Span) {
	finite := r.mapped(func(x float64) float64 { return min(max(x, -math.MaxFloat32), math.MaxFloat32) + 0 })
	if isMet := v.Classes > 0 && r.Low <= 0 && float64(v.Classes-1) <= r.High; !isMet {
		t.limits = append(t.limits, ir.Limit{
			Of: v, Low: float32(finite.Low), High: float32(finite.High), Also: float32(finite.Also), Spans: spans,
		})
	}
}

// spansOf returns the part of its source that a view shows, if that is a box whose sides do not move with a run-time length.
func spansOf(source ir.Operand, view ir.Shape) (spans []ir.Span, ok bool) {
	volume := 1
	for axis, index := range source.At {
		first, last := index.Range(view)
		volume *= last + 1 - first
		if first == 0 && last == source.Shape[axis].Size-1 {
			continue
		}
		if source.Shape[axis:].Varies() {
			return nil, false
		}
		stride := source.Shape[axis+1:].Len()
		spans = append(spans, ir.Span{Start: first * stride, End: (last + 1) * stride, Period: source.Shape[axis:].Len()})
	}
	return spans, !source.At.Overlaps(view) && view.Pick(source.At.Used(len(view))).Len() == volume
}

// undo returns x and the inverse of f, if n is f(x) for an f that only scales or shifts.
func undo(n *ir.Node) (x *ir.Node, inverse func(float64) float64) {
	if n.Op == ir.Neg {
		return n.Args[0], func(y float64) float64 { return -y }
	}
	k := slices.IndexFunc(n.Args, func(arg *ir.Node) bool { return arg.BeneathViews().Op == ir.Const })
	if k < 0 || len(n.Args) != 2 {
		return nil, nil
	}
	x, c := n.Args[1-k], n.Args[k].BeneathViews().Value
	switch {
	case math.IsInf(c, 0) || math.IsNaN(c):
	case n.Op == ir.Add:
		return x, func(y float64) float64 { return y - c }
	case n.Op == ir.Sub && k == 0:
		return x, func(y float64) float64 { return c - y }
	case n.Op == ir.Sub:
		return x, func(y float64) float64 { return y + c }
	case n.Op == ir.Mul && c != 0:
		return x, func(y float64) float64 { return y / c }
	case n.Op == ir.Div && k == 1:
		return x, func(y float64) float64 { return y * c }
	}
	return nil, nil
}
