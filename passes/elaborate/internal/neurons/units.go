package neurons

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/budget"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
)

// Units is an array of neurons, or of a tensor's elements, in row-major order.
type Units struct {
	IDs   []ID
	Dims  ir.Shape
	value *ir.Node // once it has been asked for
}

// One returns the neuron that is always 1.
func One() *Units { return &Units{IDs: []ID{constantUnit}} }

// String describes the array for a message.
func (u *Units) String() string { return "neurons " + shapes.Format(u.Dims) }

// Select applies a selection to each axis.
func (g *Graph) Select(whole *Units, selections []shapes.Selection) *Units {
	ids, dims := whole.IDs, whole.Dims
	for len(selections) > 0 && selections[0].Single {
		stride := len(ids) / dims[0].Size
		ids = ids[selections[0].Start*stride:][:stride]
		dims = dims[1:]
		selections = selections[1:]
	}
	if slices.EqualFunc(selections, dims, func(s shapes.Selection, d ir.Dim) bool { return s == shapes.Run(0, d) }) {
		return &Units{IDs: ids, Dims: dims} // a row needs no copy
	}
	chosen, _ := shapes.Selected(selections)
	if chosen.Varies() {
		panic(fault.Newf("a run-time length cannot select neurons"))
	}
	g.budget.Spend(budget.Call + chosen.Len())
	return &Units{IDs: appendSelected(nil, ids, dims, selections), Dims: chosen}
}

func appendSelected(chosen, whole []ID, dims ir.Shape, selections []shapes.Selection) []ID {
	if len(dims) == 0 {
		return append(chosen, whole...)
	}
	s, stride := selections[0], len(whole)/dims[0].Size
	for i := range s.Count.Size {
		chosen = appendSelected(chosen, whole[(s.Start+i*s.Step)*stride:][:stride], dims[1:], selections[1:])
	}
	return chosen
}
