package elaborate

import (
	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

// selection is what one subscript takes from an axis.
type selection struct {
	start, step int
	count       ir.Dim
	fromEnd     bool // start counts from the end of a run-time axis
	single      bool // the axis is dropped
}

// run selects consecutive elements.
func run(start int, count ir.Dim) selection { return selection{start: start, count: count, step: 1} }

func (f *frame) subscript(v value, subscripts []dsl.Expr) value {
	switch v := v.(type) {
	case tensor:
		node, selections := v.Node, f.selections(v.dims(), subscripts)
		for axis, s := range selections {
			if s.fromEnd {
				node, selections[axis] = f.sliced(node, axis, s), selection{count: s.count, step: 1, single: s.single}
			}
		}
		dims, m := selected(selections)
		return v.rearranged(f.view(node, dims, m))
	case list:
		if len(subscripts) != 1 {
			panic(failf("a list takes one subscript"))
		}
		s := f.selection(subscripts[0], ir.Dim{Size: len(v)})
		if s.single {
			return v[s.start]
		}
		if s.count.Varies() {
			panic(failf("a run-time length cannot select from a list"))
		}
		items := f.newList(s.count.Size)
		for i := range items {
			items[i] = v[s.start+i*s.step]
		}
		return items
	}
	panic(mismatch(v, "what a subscript follows", "a tensor or a list"))
}

// selections returns what subscripts take from each axis.
func (f *frame) selections(whole ir.Shape, subscripts []dsl.Expr) []selection {
	if len(subscripts) > len(whole) {
		panic(failf("a tensor of shape %s takes at most %d subscripts", sizesOf(whole), len(whole)))
	}
	selections := make([]selection, len(whole))
	for axis, d := range whole {
		if selections[axis] = run(0, d); axis < len(subscripts) {
			selections[axis] = f.selection(subscripts[axis], d)
		}
	}
	return selections
}

// selected returns the shape of what has been selected, and the map from there into the whole.
func selected(selections []selection) (ir.Shape, ir.Map) {
	kept := make([]int, len(selections))
	var dims ir.Shape
	for axis, s := range selections {
		if kept[axis] = -1; !s.single {
			kept[axis], dims = len(dims), append(dims, s.count)
		}
	}
	m := ir.Select(len(dims), kept...)
	for axis, s := range selections {
		if m[axis].Offset = s.start; !s.single {
			m[axis].Steps[kept[axis]] = s.step
		}
	}
	return dims, m
}

// sliced applies a selection to an axis of one example, and keeps the axis.
func (p *pass) sliced(x *ir.Node, axis int, s selection) *ir.Node {
	dims := tensor{Node: x}.dims()
	dims[axis] = s.count
	if checkSizes(dims); s.fromEnd {
		return p.g.Take(x, tensor{Node: x}.lead()+axis, s.start, s.count, s.step)
	}
	m := ir.Identity(len(dims))
	m[axis].Offset, m[axis].Steps[axis] = s.start, s.step
	return p.view(x, dims, m)
}

func (f *frame) selection(e dsl.Expr, axis ir.Dim) selection {
	if slice, ok := e.(*dsl.Slice); ok {
		return f.sliceOf(f.evalOr(slice.Start, none{}), f.evalOr(slice.Stop, none{}), f.evalOr(slice.Step, number(1)), axis)
	}
	s := startingAt(position(f.eval(e), axis, axis.Size-1), axis)
	s.single = true
	return s
}

// startingAt selects one element.
func startingAt(first, axis ir.Dim) selection {
	s := run(first.Size, ir.Dim{Size: 1})
	if first.Varies() {
		offset, ok := addDims(first, axis.Times(-1))
		if !ok || offset.Varies() {
			panic(failf("%s is no fixed distance from either end of an axis of %s", sizeOf(first), sizeOf(axis)))
		}
		s.start, s.fromEnd = offset.Size, true
	}
	return s
}

func (f *frame) evalOr(e dsl.Expr, absent value) value {
	if e == nil {
		return absent
	}
	return f.eval(e)
}

// sliceOf follows Python, but refuses a bound that is out of range.
func (e *elaborator) sliceOf(start, stop, step value, axis ir.Dim) selection {
	stride := asStep(step)
	first, end, last := ir.Dim{}, axis, axis.Size
	if stride < 0 {
		first, end, last = axis.Plus(-1), ir.Dim{Size: -1}, axis.Size-1
	}
	if !is[none](start) {
		first = position(start, axis, last)
	}
	if !is[none](stop) {
		end = position(stop, axis, axis.Size)
	}
	s := startingAt(first, axis)
	s.step, s.count.Size = stride, stepsBetween(first.Size, end.Size, stride)
	span, ok := addDims(end, first.Times(-1))
	span = span.Times(stride / magnitude(stride))
	if ok = ok && span.Symbol.Scale >= 0; ok && span.Varies() {
		s.count, ok = span.Plus(magnitude(stride) - 1).Over(magnitude(stride))
		reach := ir.Affine{Offset: s.start, Steps: []int{stride}}
		ok = ok && (s.fromEnd && !end.Varies() || !s.fromEnd && e.staysWithin(reach, ir.Shape{s.count}, axis))
	}
	if !ok {
		panic(failf("a slice from %s to %s does not suit every length of an axis of %s", sizeOf(first), sizeOf(end), sizeOf(axis)))
	}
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
func position(v value, axis ir.Dim, last int) ir.Dim {
	var at ir.Dim
	if is[length](v) {
		at = asDim(v, "an index")
	} else if at.Size = asInt(v, "an index"); at.Size < 0 {
		at = axis.Plus(at.Size)
	}
	if at.Size < 0 || at.Size > last {
		panic(failf("index %s is out of range for a length of %s%s", v, sizeOf(axis), atTheBound(axis, at)))
	}
	return at
}

// atTheBound qualifies a message about sizes that may depend on run-time lengths.
func atTheBound(dims ...ir.Dim) string {
	if ir.Shape(dims).Varies() {
		return ", at the bound"
	}
	return ""
}

// view is ir.Graph.View with a shape and a map for one example.
func (p *pass) view(x *ir.Node, dims ir.Shape, m ir.Map) *ir.Node {
	batched := x.Shape.HasBatch()
	return p.g.View(x, shapeOf(batched, dims), withBatch(m, len(dims), batched, batched))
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
