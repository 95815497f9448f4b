package analysis

import (
	"slices"

	"github.com/netc/netc/ir"
)

// MarkEmptyText finds the texts for which one zero byte can stand in when they are empty, since no graph has an axis
// of length 0. That byte must not show: as the length of another value, or as a step in the state of a stream.
func MarkEmptyText(model *ir.Model) {
	if model.Stream != nil {
		return
	}
	data := slices.Concat(model.Inputs, model.Targets, ir.Assigned(model.Outputs))
	for _, e := range model.Entries {
		data = slices.Concat(data, e.Inputs, ir.Assigned(e.Outputs))
	}
	for _, v := range data {
		if v.Role != ir.Input || !v.IsText() {
			continue
		}
		length := v.Shape.Example()[0]
		sharesLength := func(other *ir.Variable) bool {
			return other != v && slices.ContainsFunc(other.Shape, func(dim ir.Dim) bool { return dim.Symbol.Base == length.Symbol.Base })
		}
		if !slices.ContainsFunc(data, sharesLength) {
			v.MayBeEmpty = ir.Shortest(ir.Reachable(model.Roots()...), length.Symbol.Base, length.Size) == 1
		}
	}
}
