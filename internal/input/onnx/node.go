package onnx

import (
	"math"
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
)

// node is an ONNX node whose inputs have been converted. Its methods refuse what is missing or of the wrong kind.
type node struct {
	*onnxpb.NodeProto
	*scope
	inputs     []value
	attributes map[string]*onnxpb.AttributeProto
}

// value is a tensor, a sequence, labels, absent or failed.
type value interface{ isValue() }

type (
	sequence []tensor

	// absent is an optional input that is left out.
	absent struct{}

	// failed is the output of a node that has been refused, which silences those that use it.
	failed struct{}
)

func (tensor) isValue()   {}
func (sequence) isValue() {}
func (absent) isValue()   {}
func (failed) isValue()   {}

// leftOut stands for the position of an input that an operator does not have.
const leftOut = -1

func (n *node) has(i int) bool {
	if i == leftOut || i >= len(n.inputs) {
		return false
	}
	_, isAbsent := n.inputs[i].(absent)
	return !isAbsent
}

func (n *node) input(i int) tensor {
	if n.has(i) {
		if t, ok := n.inputs[i].(tensor); ok {
			return t
		}
	}
	panic(term.Refusef("input %d must be a tensor of numbers", i))
}

// ranked returns an input that must have at least so many axes.
func (n *node) ranked(i, least int) tensor {
	if t := n.input(i); t.rank() < least {
		panic(term.Refusef("input %d has the shape %s, but needs %d axes", i, t, least))
	}
	return n.input(i)
}

func (n *node) tensors() []tensor {
	all := make([]tensor, max(len(n.inputs), 1))
	for i := range all {
		all[i] = n.input(i)
	}
	return all
}

// wants reports whether anything uses an output.
func (n *node) wants(i int) bool { return i < len(n.Output) && n.used[n.Output[i]] }

// constant returns t as a term that must be known at import, up to open sizes.
func (t tensor) constant(what string) *term.Term {
	x := t.whole()
	if !x.IsConstant() || t.batch() != unbatched {
		panic(needsPin{what, x.Inputs()})
	}
	return x
}

// known is constant without open sizes.
func (t tensor) known(what string) *term.Term {
	x := t.constant(what)
	if !x.IsKnown() {
		panic(term.Refusef("%s must not depend on an open size", what))
	}
	return x
}

// isKnown reports whether known would succeed.
func (t tensor) isKnown() bool { return t.batch() == unbatched && t.base.IsKnown() }

// isAll reports whether each element is known to be one number.
func (t tensor) isAll(value float64) bool {
	v, ok := t.base.Uniform()
	return ok && v == value
}

// weight returns an input that is a layer's weight of a given shape.
func (n *node) weight(i int, what string, sizes ...int) *term.Term {
	w := n.input(i).known(what)
	if !w.Shape.Equal(ir.Dims(sizes...)) {
		panic(term.Refusef("%s has the shape %s, not %s", what, w.Shape, ir.Dims(sizes...)))
	}
	return w
}

// sizes returns an input that is a short list of whole numbers or open sizes.
func (n *node) sizes(i int, what string) []term.Size {
	values := n.input(i).constant(what).Values()
	if len(values) > maxNodes {
		panic(term.Refusef("%s has %d items", what, len(values)))
	}
	sizes := make([]term.Size, len(values))
	for k, v := range values {
		var ok bool
		if sizes[k], ok = n.b.Size(v); !ok {
			panic(term.Refusef("%s must be whole numbers", what))
		}
	}
	return sizes
}

// list returns whole numbers that older opsets give as an attribute and newer ones as an input, or nil if neither does.
func (n *node) list(name string, i int) []int {
	if !n.has(i) {
		return n.ints(name)
	}
	n.input(i).known(name)
	return dimsOf(n.sizes(i, name)).Sizes()
}

// number returns an input that is one known number, or a default if it is left out.
func (n *node) number(i int, what string, otherwise float64) float64 {
	if !n.has(i) {
		return otherwise
	}
	values := n.input(i).known(what).Values()
	if len(values) != 1 {
		panic(term.Refusef("%s must be one number", what))
	}
	return n.b.Number(values[0])
}

// whole is number for a whole one.
func (n *node) whole(i int, what string, otherwise int) int {
	return int(max(min(math.Trunc(n.number(i, what, float64(otherwise))), ir.MaxElements), -ir.MaxElements))
}

func (n *node) int(name string, otherwise int) int {
	if a := n.attributes[name]; a != nil {
		return clampInt(a.GetI())
	}
	return otherwise
}

func (n *node) flag(name string) bool { return n.int(name, 0) != 0 }

func (n *node) float(name string, otherwise float64) float64 {
	if a := n.attributes[name]; a != nil {
		return canonical(a.GetF())
	}
	return otherwise
}

func (n *node) text(name, otherwise string) string {
	if a := n.attributes[name]; a != nil {
		return string(a.GetS())
	}
	return otherwise
}

func (n *node) ints(name string) []int {
	var list []int
	for _, v := range n.attributes[name].GetInts() {
		list = append(list, clampInt(v))
	}
	return list
}

func (n *node) floats(name string) []float64 {
	var list []float64
	for _, v := range n.attributes[name].GetFloats() {
		list = append(list, canonical(v))
	}
	return list
}

// canonical widens a number, and drops the payload of a NaN, which would pass for an open size.
func canonical(v float32) float64 {
	if math.IsNaN(float64(v)) {
		return math.NaN()
	}
	return float64(v)
}

// perAxis returns an attribute that has count items, none below least, which is also their default.
func (n *node) perAxis(name string, count, least int) []int {
	list := n.ints(name)
	if list == nil {
		return slices.Repeat([]int{least}, count)
	}
	if len(list) != count || slices.Min(list) < least {
		panic(term.Refusef("%s is %v, but needs %d numbers from %d up", name, list, count, least))
	}
	return list
}

// vector returns a constant of one axis.
func (n *node) vector(values []float64, k kind) tensor {
	return plain(n.b.Constant(ir.Dims(len(values)), values), k)
}
