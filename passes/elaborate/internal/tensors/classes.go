package tensors

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
)

// ClassNames returns the names of the classes that a tensor holds, or nil.
func (b *Builder) ClassNames(t Tensor) []string {
	if t.Classes == 0 {
		return nil
	}
	n := t.Node
	for n.Op == ir.View && b.classNames[n] == nil {
		n = n.Args[0]
	}
	if n.Op == ir.Read {
		return n.Var.Names
	}
	return b.classNames[n]
}

// AsClass is how numbers become indices, so it leaves none out of range. The names may be nil.
func (b *Builder) AsClass(x Tensor, count int, names []string) Tensor {
	class := b.g.Cast(b.heldBelow(x.Node, count), ir.Int)
	if names != nil {
		b.classNames[class] = names
	}
	return Tensor{class, count}
}

func (b *Builder) heldBelow(x *ir.Node, count int) *ir.Node {
	last := float64(count - 1)
	if x.Type.IsInteger() {
		last = min(last, x.Type.Number(x.Type.Greatest()))
		return b.g.Apply(ir.Min, b.g.Apply(ir.Max, x, b.g.Splat(x, 0)), b.g.Splat(x, last))
	}
	if count > ir.ExactIntegers {
		panic(fault.Newf("floats can tell at most %d classes apart, not %d; compute them as integers", ir.ExactIntegers, count))
	}
	x = b.g.Cast(x, ir.Float)
	zero := b.g.Splat(x, 0)
	held := b.g.Apply(ir.Where, b.g.Apply(ir.LessEqual, zero, x), b.g.Apply(ir.Min, x, b.g.Splat(x, last)), zero)
	return b.g.Apply(ir.StopGradient, held)
}

// ArgMax returns the class of the first greatest element along an axis.
func (b *Builder) ArgMax(x Tensor, axis int, keep bool) Tensor {
	axis = shapes.Axis(axis, x.Shape.Example())
	positions := b.g.Index(x.Shape, ir.Identity(len(x.Shape))[lead(x.Node)+axis])
	positions = b.g.Cast(positions, ir.CountingType(x.Dims()[axis].Size))
	chosen := b.Elementwise(ir.Where, b.IsMax(x, []int{axis}).Node, positions, b.g.Splat(positions, 0))
	position := b.Reduce(ir.ReduceMax, Tensor{Node: chosen}, Reduction{Axes: []int{axis}, Keep: keep})
	if b.lengths.Declared.IsFound(x.Dims()[axis]) { // which may be empty
		position.Node = b.g.Apply(ir.Max, position.Node, b.g.Splat(position.Node, 0))
	}
	return Tensor{b.g.Cast(position.Node, ir.Int), x.Shape.Example()[axis].Size}
}

// NameLike gives the result of ArgMax the named classes of another tensor.
func (b *Builder) NameLike(choice, like Tensor) {
	if like.Classes != choice.Classes {
		panic(fault.Newf("like is %s, but there are %d scores to choose from", like, choice.Classes))
	}
	names := b.ClassNames(like)
	if known := b.classNames[choice.Node]; known != nil && !slices.Equal(known, names) {
		panic(fault.Newf("these scores stand for other classes already"))
	}
	b.classNames[choice.Node] = names
}

// OneHot is true at the position of each class along a new axis.
func (b *Builder) OneHot(x Tensor, axis int) Tensor {
	checkClasses(x, "x")
	classes := ir.Dim{Size: x.Classes}
	axis = shapes.Axis(axis, append(x.Dims(), classes))
	dims := slices.Insert(x.Dims(), axis, classes)
	class := b.view(x.Node, dims, ir.Dropping(len(dims), axis))
	position := b.g.Index(class.Shape, ir.Select(len(class.Shape), lead(class)+axis)[0])
	return Tensor{Node: b.g.Apply(ir.Equal, position, class)}
}

// checkClasses refuses plain numbers as indices, since only classes are known to be in range.
func checkClasses(x Tensor, role string) {
	if x.Classes == 0 {
		panic(fault.Newf("%s must be declared with class(COUNT) or byte, or come from as_class; it is %s", role, x))
	}
}
