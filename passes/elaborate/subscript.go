package elaborate

import (
	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

// selection is what one subscript takes from an axis.
type selection struct {
	start, count, step int
	single             bool // the axis is dropped
}

func (f *frame) subscript(v value, subscripts []dsl.Expr) value {
	switch v := v.(type) {
	case tensor:
		sizes, m := f.selectFrom(v.sizes(), subscripts)
		return v.rearranged(f.view(v.Node, sizes, m))
	case list:
		if len(subscripts) != 1 {
			panic(failf("a list takes one subscript"))
		}
		s := f.selection(subscripts[0], len(v))
		if s.single {
			return v[s.start]
		}
		items := f.newList(s.count)
		for i := range items {
			items[i] = v[s.start+i*s.step]
		}
		return items
	}
	panic(mismatch(v, "what a subscript follows", "a tensor or a list"))
}

// selectFrom returns the sizes of what subscripts select, and the map from there into the whole.
func (f *frame) selectFrom(whole []int, subscripts []dsl.Expr) ([]int, ir.Map) {
	if len(subscripts) > len(whole) {
		panic(failf("a tensor of shape %s takes at most %d subscripts", numbers(whole), len(whole)))
	}
	selections := make([]selection, len(whole))
	kept := make([]int, len(whole))
	var sizes []int
	for axis, size := range whole {
		s := selection{count: size, step: 1}
		if axis < len(subscripts) {
			s = f.selection(subscripts[axis], size)
		}
		if selections[axis], kept[axis] = s, -1; !s.single {
			kept[axis], sizes = len(sizes), append(sizes, s.count)
		}
	}
	m := ir.Select(len(sizes), kept...)
	for axis, s := range selections {
		if m[axis].Offset = s.start; !s.single {
			m[axis].Steps[kept[axis]] = s.step
		}
	}
	return sizes, m
}

func (f *frame) selection(e dsl.Expr, length int) selection {
	if slice, ok := e.(*dsl.Slice); ok {
		return sliceOf(f.evalOr(slice.Start, none{}), f.evalOr(slice.Stop, none{}), f.evalOr(slice.Step, number(1)), length)
	}
	return selection{start: position(f.eval(e), length, length-1), single: true}
}

func (f *frame) evalOr(e dsl.Expr, absent value) value {
	if e == nil {
		return absent
	}
	return f.eval(e)
}

// sliceOf follows Python, but refuses a bound that is out of range.
func sliceOf(start, stop, step value, length int) selection {
	s := selection{step: asStep(step)}
	end, last := length, length
	if s.step < 0 {
		s.start, end, last = length-1, -1, length-1
	}
	if !is[none](start) {
		s.start = position(start, length, last)
	}
	if !is[none](stop) {
		end = position(stop, length, length)
	}
	s.count = stepsBetween(s.start, end, s.step)
	return s
}

func asStep(v value) int {
	step := asInt(v, "a step")
	if step == 0 {
		panic(failf("a step cannot be 0"))
	}
	return step
}

// stepsBetween counts start, start+step, … before they reach end.
func stepsBetween(start, end, step int) int {
	if step < 0 {
		return stepsBetween(end, start, -step)
	}
	return max(end-start+step-1, 0) / step
}

// position resolves an index that may count from the end.
func position(v value, length, last int) int {
	i := asInt(v, "an index")
	if i < -length || i > last {
		panic(failf("index %d is out of range for a length of %d", i, length))
	}
	if i < 0 {
		return i + length
	}
	return i
}

// view is ir.Graph.View with sizes and a map for one example.
func (p *pass) view(x *ir.Node, sizes []int, m ir.Map) *ir.Node {
	batched := x.Shape.HasBatch()
	return p.g.View(x, shapeOf(batched, sizes...), withBatch(m, len(sizes), batched, batched))
}

// withBatch extends a map for one example, whose domain has the given rank, to a batched domain and tensor.
func withBatch(m ir.Map, rank int, domainBatched, tensorBatched bool) ir.Map {
	if !domainBatched {
		return m
	}
	m = m.After(ir.Select(rank+1, ir.AxesExcept(rank+1, 0)...), rank+1)
	if tensorBatched {
		m = append(ir.Select(rank+1, 0), m...)
	}
	return m
}
