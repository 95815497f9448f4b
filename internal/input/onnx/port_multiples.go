package onnx

import (
	"slices"

	"github.com/netc/netc/ir"
)

// A model does not say that it takes only multiples of 32. That shows where two sizes meet that have been rounded in different ways.

// openSizes returns the run-time lengths in the shapes of the node's inputs, and in those inputs that are shapes.
func (n *node) openSizes() (sizes []ir.Dim) {
	for _, input := range n.inputs {
		t, isTensor := input.(tensor)
		if !isTensor {
			continue
		}
		sizes = append(sizes, t.atoms...)
		if t.base.IsConstant() && t.atoms.Len() <= 2*ir.MaxRank {
			for _, element := range t.base.Values() {
				size, _ := n.b.Size(element)
				sizes = append(sizes, size.Dim)
			}
		}
	}
	return slices.DeleteFunc(sizes, func(size ir.Dim) bool { return !size.Varies() })
}

// reconcile asks for the multiples at which the sizes of the refused nodes round nothing off, and reports whether any is new.
func (c *converter) reconcile(multiples ir.Multiples) (isNew bool) {
	for _, sizes := range c.clashes {
		for _, size := range sizes {
			first := slices.IndexFunc(sizes, func(other ir.Dim) bool { return other.Symbol.Base == size.Symbol.Base })
			if multiples.Reconcile(c.b.Lengths, sizes[first], size) {
				isNew = true
			}
		}
	}
	return isNew
}
