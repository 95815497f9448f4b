package term

import (
	"slices"

	"github.com/netc/netc/ir"
)

// AllowNegatives keeps a look-up from restricting an input.
func (x *Term) AllowNegatives() { x.signed = true }

// Restrict declares that an input holds integers below count, as well as whatever was declared before.
func (x *Term) Restrict(count int) {
	if x.classes == 0 || count < x.classes {
		x.classes, x.Type = count, ir.Int
	}
}

// Classes returns what an input has been restricted to, or 0.
func (x *Term) Classes() int { return x.classes }

// ArgMax returns the position of the first greatest element along an axis, which stays with length 1.
func (x *Term) ArgMax(axis int) *Term {
	args := []Arg{Operand("", x), Int("axis", axis).Unless(axis == len(x.Shape)-1), Flag("keep", true)}
	t := Term{op: "argmax", Type: ir.Int, Shape: x.Shape.With(axis, 1), axes: []int{axis}, args: args, classes: x.Shape[axis].Size}
	if t.classes > ir.ExactIntegers {
		return x.b.add(t, nil).Read(ir.Int64)
	}
	return x.b.add(t, nil).Read(ir.Float)
}

// unconverted returns x without the Read that it is a rearrangement of, and that one's operand; or else nil twice.
func (x *Term) unconverted() (moved, source *Term) {
	switch {
	case x.holdsIndices() && x.operand(0).Type.IsInteger() && (x.operand(0).op == opDeclared || x.operand(0).op == "argmax"):
		return x.operand(0), x.operand(0)
	case x.op == "reshape", x.op == "transpose", x.op == "broadcast":
		if inner, source := x.operand(0).unconverted(); inner != nil {
			return x.moved(inner), source
		}
	}
	return nil, nil
}

// holdsIndices reports whether x is a conversion that changes no index.
func (x *Term) holdsIndices() bool {
	return x.isConversion() && (x.Type == ir.Float || x.Type.Bits() >= ir.Int.Bits())
}

// AsClasses returns x as the classes that it was converted from, or nil.
func (x *Term) AsClasses() *Term {
	if moved, source := x.unconverted(); moved != nil && source.classes > 0 {
		return moved
	}
	return nil
}

// Indices returns the inputs that the net looks things up by, as they are.
func (n *Net) Indices() (inputs []*Term) {
	for _, t := range ordered(n.roots()...) {
		if t.op != "take" && t.op != "take_along" {
			continue
		}
		source := t.operand(1)
		for source.holdsIndices() || slices.Contains([]string{"reshape", "transpose", "broadcast", opSlice}, source.op) {
			source = source.operand(0)
		}
		if source.op == opDeclared {
			inputs = append(inputs, source)
		}
	}
	return inputs
}

// Take replaces an axis of x by those of indices, which choose along it and may count from its end.
func (x *Term) Take(axis int, indices *Term) *Term {
	shape := slices.Concat(x.Shape[:axis], indices.Shape, x.Shape[axis+1:])
	CheckShape(shape)
	if shape.Len() == 0 {
		return x.b.Constant(shape, nil)
	}
	if indices.IsKnown() {
		return x.takeKnown(axis, indices, shape)
	}
	if value, ok := x.Uniform(); ok && x.op == "broadcast" { // such as a mask of ones
		return x.like(value).Broadcast(shape)
	}
	if count, ok := indices.countsUp(); ok && (x.Shape[axis] == count || !x.Shape[axis].Varies() && count.Size <= x.Shape[axis].Size) {
		return x.Slice(axis, whole(count)).Reshape(shape)
	}
	if classes, source := indices.unconverted(); classes != nil && source.op == "argmax" && len(x.Shape) == 1 && source.classes <= x.Shape[0].Size {
		if x.isCounting() {
			return indices
		}
		return x.take(0, classes, shape)
	}
	if x.IsKnown() && x.learned && axis == 0 && len(x.Shape) == 2 {
		if embedded := x.embed(indices); embedded != nil {
			return embedded
		}
	}
	return x.take(axis, indices, shape)
}

func (x *Term) take(axis int, indices *Term, shape ir.Shape) *Term {
	args := []Arg{Operand("", x), Operand("", indices), Int("axis", axis).Unless(axis == 0)}
	return x.b.add(Term{op: "take", Shape: shape, axes: []int{axis}, args: args}, nil)
}

// isCounting reports whether x is a constant whose elements are 0, 1, 2 and so on.
func (x *Term) isCounting() bool {
	if !x.IsKnown() {
		return false
	}
	for i := range x.values.count {
		if x.values.at(i) != float64(i) {
			return false
		}
	}
	return true
}

// countsUp reports whether x is 0, 1, … up to a run-time length, and which.
func (x *Term) countsUp() (ir.Dim, bool) {
	if x.holdsIndices() {
		return x.operand(0).countsUp()
	}
	switch x.op {
	case "positions":
		return x.Shape[0], true
	case "reshape":
		return x.operand(0).countsUp()
	case opSlice:
		table := x.operand(0)
		last := len(x.cuts) - 1
		isPrefix := table.Shape[:last].Len() == 1 && x.cuts[last] == whole(x.Shape[last])
		return x.Shape[last], isPrefix && table.isCounting()
	}
	return ir.Dim{}, false
}

// embed looks an input up in a table of weights, or returns nil if the indices are not a whole input.
// The generated code then refuses an example that is out of range.
func (x *Term) embed(indices *Term) *Term {
	classes, input := indices.unconverted()
	if classes == nil || input.op != opDeclared || input.signed {
		return nil
	}
	input.Restrict(x.Shape[0].Size)
	shape := append(slices.Clone(indices.Shape), x.Shape[1])
	return classes.Call("embedding", shape, Int("", x.Shape[1].Size), Int("rows", x.Shape[0].Size), Weight("weight", x))
}

func (x *Term) takeKnown(axis int, indices *Term, shape ir.Shape) *Term {
	length := x.Shape[axis]
	at := make([]int, indices.values.count)
	for i, v := range indices.Values() {
		if !(v >= -float64(length.Size) && v < float64(length.Size)) {
			panic(Refusef("the index %v is out of range for an axis of %s", x.b.Number(v), x.b.formatDim(length)))
		}
		at[i] = int(v)
		if v < 0 {
			at[i] += length.Size
		}
	}
	if len(at) == 1 && indices.values.at(0) < 0 {
		return x.Slice(axis, Cut{Start: length.Plus(int(indices.values.at(0))), Count: ir.Dim{Size: 1}}).Reshape(shape)
	}
	if length.Varies() && slices.Min(indices.Values()) < 0 {
		panic(Refusal("several indices count from the end of a run-time axis"))
	}
	if steps, ok := progression(at, ir.Dims(len(at))); ok && (steps[0] != 0 || len(at) == 1) {
		return x.Slice(axis, Cut{Start: ir.Dim{Size: at[0]}, Count: ir.Dim{Size: len(at)}, Step: steps[0]}).Reshape(shape)
	}
	if steps, ok := progression(at, indices.Shape); ok && x.isComputed() {
		return x.Call("strided", shape, Int("", axis), Ints("", indices.Shape.Sizes()), Ints("", steps), Int("start", at[0]).Unless(at[0] == 0))
	}
	table := make([]float64, len(at))
	for i := range at {
		table[i] = float64(at[i])
	}
	if x.IsConstant() {
		inner := x.Shape[axis+1:].Len()
		list := x.b.Elements(shape)
		source := func(i int) int { return (i/inner/len(at)*length.Size+at[i/inner%len(at)])*inner + i%inner }
		for i := range list {
			list[i] = x.values.at(source(i))
		}
		values := listed(list)
		values.coding = x.values.coding.moved(func(e elements) elements {
			return found(len(list), func(i int) float64 { return e.at(source(i)) })
		})
		return x.b.fresh(Term{op: opConstant, Shape: shape, Type: x.Type, values: values, learned: x.learned, Label: x.Label})
	}
	numbers := x.b.Constant(indices.Shape, table).Convert(ir.CountingType(length.Size))
	classes := numbers.Call("as_class", indices.Shape, Int("", length.Size))
	return x.take(axis, classes, shape)
}

// progression returns the step along each axis of a tensor of numbers, if they go up or down evenly.
func progression(numbers []int, shape ir.Shape) ([]int, bool) {
	steps := shape.Strides()
	for axis, stride := range steps {
		steps[axis] = 0
		if shape[axis].Size > 1 {
			steps[axis] = numbers[stride] - numbers[0]
		}
	}
	for i, want := range (ir.Affine{Offset: numbers[0], Steps: steps}).Over(shape) {
		if numbers[i] != want {
			return nil, false
		}
	}
	return steps, true
}

// oneHotIndices returns the classes of which x is the one-hot encoding along its last axis, or nil.
func (x *Term) oneHotIndices() *Term {
	if x.op != "==" {
		return nil
	}
	last := len(x.Shape) - 1
	indices, counting := x.operand(0), x.operand(1)
	if indices.IsConstant() {
		indices, counting = counting, indices
	}
	if !counting.isCounting() || !counting.Shape.Equal(x.Shape[last:]) || !indices.Shape.Equal(x.Shape.With(last, 1)) {
		return nil
	}
	return indices.Reshape(x.Shape[:last])
}
