package elaborate

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// shapeOf returns a node's shape for that of one example.
func shapeOf(batched bool, dims ir.Shape) ir.Shape {
	if checkSizes(dims); batched {
		return append(ir.Shape{ir.Batch}, dims...)
	}
	return slices.Clone(dims)
}

func checkSizes(dims ir.Shape) {
	switch {
	case len(dims) > maxRank:
		panic(failf("a tensor may have at most %d axes, not %d", maxRank, len(dims)))
	case isEmpty(dims) && dims.Varies():
		panic(failf("a tensor of shape %s would be empty even at the bounds", sizesOf(dims)))
	case isEmpty(dims):
		panic(failf("a tensor of shape %s would be empty", sizesOf(dims)))
	case volume(dims.Sizes()) > maxElements:
		panic(failf("a tensor may have at most %d elements, and %s has more", maxElements, sizesOf(dims)))
	}
}

func isEmpty(dims ir.Shape) bool {
	return slices.ContainsFunc(dims, func(d ir.Dim) bool { return d.Size < 1 })
}

// volume is a product that cannot overflow.
func volume(sizes []int) float64 {
	product := 1.0
	for _, size := range sizes {
		product *= float64(size)
	}
	return product
}

// asTensor takes a number, or nested lists of numbers, as a constant.
func (p *pass) asTensor(v value, role string) tensor {
	switch v := v.(type) {
	case tensor:
		return v
	case number:
		return tensor{Node: p.g.Const(ir.Float, nil, float64(v))}
	case length:
		return p.scalar(v)
	case list:
		if sizes, ok := p.literalSizes(v); ok {
			return tensor{Node: p.table(ir.Float, shapeOf(false, ir.Dims(sizes...)), each(p.elaborator, v, "an element", asFinite))}
		}
	}
	panic(mismatch(v, role, "a tensor"))
}

// literalSizes returns the shape of a number or of a rectangular nest of lists of numbers.
func (e *elaborator) literalSizes(v value) ([]int, bool) {
	items, isList := v.(list)
	if !isList {
		return nil, is[number](v)
	}
	e.spend(len(items))
	var first []int
	for i, item := range items {
		sizes, ok := e.literalSizes(item)
		if i == 0 {
			first = sizes
		}
		if !ok || !slices.Equal(sizes, first) || len(sizes) > maxRank {
			return nil, false
		}
	}
	return append([]int{len(items)}, first...), true
}

// table returns a constant tensor. Equal tables are one variable.
func (e *elaborator) table(t ir.Type, shape ir.Shape, values []float64) *ir.Node {
	if !slices.ContainsFunc(values, func(v float64) bool { return v != values[0] }) {
		return e.g.Const(t, shape, values[0])
	}
	key := fmt.Append(nil, t, shape)
	for _, v := range values {
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(v))
	}
	variable := e.tables[string(key)]
	if variable == nil {
		variable = &ir.Variable{Name: fmt.Sprint("table", len(e.tables)), Role: ir.Table, Type: t, Shape: shape, Values: values}
		e.tables[string(key)] = variable
	}
	return e.g.Read(variable)
}

// real readies a tensor for arithmetic. The numbers of more than two classes mean nothing as quantities.
func (p *pass) real(t tensor) tensor {
	if t.classes > 2 {
		panic(failf("a class(%d) is not a quantity; write one_hot(…), or float(…) if its number is meant", t.classes))
	}
	return tensor{Node: p.g.Cast(t.Node, ir.Float)}
}

// elementwise broadcasts the operands against each other, as NumPy does.
func (p *pass) elementwise(op ir.Op, operands ...*ir.Node) *ir.Node {
	var dims ir.Shape
	batched := false
	for _, operand := range operands {
		common, ok := commonShape(dims, operand.Shape.Example())
		if !ok {
			panic(failf("the shapes %s and %s do not match", sizesOf(dims), sizesOf(operand.Shape)))
		}
		dims, batched = common, batched || operand.Shape.HasBatch()
	}
	shape := shapeOf(batched, dims)
	expanded := make([]*ir.Node, len(operands))
	for i, operand := range operands {
		expanded[i] = p.expand(operand, shape)
	}
	return p.g.Apply(op, expanded...)
}

func commonShape(a, b ir.Shape) (ir.Shape, bool) {
	if len(a) < len(b) {
		a, b = b, a
	}
	common := slices.Clone(a)
	tail := common[len(a)-len(b):]
	for i, d := range b {
		if tail[i].IsUnit() {
			tail[i] = d
		} else if tail[i] != d && !d.IsUnit() {
			return nil, false
		}
	}
	return common, true
}

// stretches reports whether broadcasting can take a tensor from one shape to another.
func stretches(from, to ir.Shape) bool {
	common, ok := commonShape(from, to)
	return ok && common.Equal(to)
}

// expand repeats x to fill a shape, matching the batch and the last axes.
func (p *pass) expand(x *ir.Node, shape ir.Shape) *ir.Node {
	switch {
	case x.Shape.Equal(shape):
		return x
	case x.Op == ir.Const:
		return p.g.Const(x.Type, shape, x.Value)
	case !x.Shape.HasBatch():
		return p.g.Broadcast(x, shape)
	}
	axes := make([]int, len(x.Shape))
	for i := 1; i < len(axes); i++ {
		if axes[i] = len(shape) - len(axes) + i; x.Shape[i].IsUnit() {
			axes[i] = -1
		}
	}
	return p.g.View(x, shape, ir.Select(len(shape), axes...))
}

// perExample gives x a batch axis if it has none.
func (p *pass) perExample(x *ir.Node) *ir.Node {
	return p.expand(x, shapeOf(true, x.Shape.Example()))
}

func (p *pass) reshaped(x *ir.Node, dims ir.Shape) *ir.Node {
	return p.g.Reshape(x, shapeOf(x.Shape.HasBatch(), dims))
}

// joined concatenates along an axis of one example.
func (p *pass) joined(axis int, parts ...*ir.Node) *ir.Node {
	if slices.ContainsFunc(parts, func(part *ir.Node) bool { return part.Shape.HasBatch() }) {
		parts = slices.Clone(parts)
		for i, part := range parts {
			parts[i] = p.perExample(part)
		}
		axis++
	}
	return p.g.Concat(axis, parts...)
}

// axisOf resolves an axis that may count from the end.
func axisOf(v value, dims ir.Shape) int {
	axis := asInt(v, "an axis")
	if axis < -len(dims) || axis >= len(dims) {
		panic(failf("a tensor of shape %s has no axis %d", sizesOf(dims), axis))
	}
	return (axis + len(dims)) % len(dims)
}

// axesOf resolves an axis or a list of distinct axes. None means all.
func (p *pass) axesOf(v value, dims ir.Shape) []int {
	if is[none](v) {
		return ir.AxesExcept(len(dims))
	}
	var axes []int
	for _, item := range p.flatten(v) {
		axis := axisOf(item, dims)
		if slices.Contains(axes, axis) {
			panic(failf("axis %d is given twice", axis))
		}
		axes = append(axes, axis)
	}
	return axes
}
