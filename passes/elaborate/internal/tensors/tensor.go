// Package tensors builds the nodes for operations on one example. It checks their shapes and adds the batch,
// so its callers never count that axis.
package tensors

import (
	"fmt"
	"math"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
)

// Tensor is a value of the running net. Its node leads with the batch if it differs between examples.
type Tensor struct {
	*ir.Node
	Classes int // when positive, the elements are integers below it
}

// String describes the tensor for a message.
func (t Tensor) String() string {
	if t.Classes > 0 && t.Rank() == 0 {
		return fmt.Sprintf("a class(%d)", t.Classes)
	}
	if t.IsInteger() {
		return "a tensor " + shapes.Format(t.Shape) + " of " + t.Type.String()
	}
	return "a tensor " + shapes.Format(t.Shape)
}

// IsInteger reports whether the elements are integers that stand for quantities, as classes do not.
func (t Tensor) IsInteger() bool { return t.Type.IsInteger() && t.Classes == 0 }

// Dims returns a copy of the shape of one example, which is all that the source sees.
func (t Tensor) Dims() ir.Shape { return slices.Clone(t.Shape.Example()) }

// Rank returns the number of axes of one example.
func (t Tensor) Rank() int { return len(t.Shape.Example()) }

// Rearranged returns a tensor that holds some of t's elements.
func (t Tensor) Rearranged(n *ir.Node) Tensor { return Tensor{n, t.Classes} }

// lead returns the number of a node's axes that come before those of one example.
func lead(n *ir.Node) int { return len(n.Shape) - len(n.Shape.Example()) }

// nodeAxes resolves axes of one example to axes of the node.
func nodeAxes(n *ir.Node, given []int) []int {
	axes := shapes.Axes(given, n.Shape.Example())
	for i := range axes {
		axes[i] += lead(n)
	}
	return axes
}

// FanInInit returns the start of weights that keeps the variance of a sum of fanIn weighted inputs at that of one input.
func FanInInit(fanIn float64) ir.Init { return ir.Init{Uniform: math.Sqrt(3 / fanIn)} }
