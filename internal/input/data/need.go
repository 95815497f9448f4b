package data

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/netc/netc/ir"
)

// Need is what a computation asks of each row.
type Need struct {
	Variables         []*ir.Variable
	Keys              []Key
	training          *ir.Training // which says how the rows form series; may be nil
	isOverText        bool         // the net learns from a plain text
	hasPictureTargets bool
	lengths           []length // the net's run-time lengths, in their order
	declared          ir.Lengths
	limits            []ir.Limit
	sensitive         []*ir.Node // to the rounding of the data
}

// ForPrediction asks for a net's inputs.
func ForPrediction(model *ir.Model) Need { return need(model, model.Inputs) }

// ForLoss asks for a net's inputs, and then its targets.
func ForLoss(model *ir.Model) Need {
	example := slices.Concat(model.Inputs, model.Targets)
	var losses []*ir.Node
	if model.Training != nil {
		losses = []*ir.Node{model.Loss, model.Training.Loss}
	}
	n := need(model, example, losses...)
	n.limits = model.Limits
	return n
}

// need works out how short each length may be for the outputs and the losses to be computed.
func need(model *ir.Model, variables []*ir.Variable, losses ...*ir.Node) Need {
	n := Need{Variables: variables, declared: model.Lengths, training: model.Training, isOverText: slices.ContainsFunc(model.Targets, followsText)}
	n.hasPictureTargets = slices.ContainsFunc(model.Targets, isPictureTarget)
	nodes := ir.Reachable(append(ir.Program{{Assigns: model.Outputs}}.Roots(), losses...)...)
	n.sensitive = sensitiveNodes(nodes)
	for i, l := range model.Lengths {
		base := ir.FirstLength + ir.Base(i)
		n.lengths = append(n.lengths, length{model.Lengths.Whole(i).Symbol, l.Name, ir.Shortest(nodes, base, l.Bound)})
	}
	return n
}

// HasWindows reports whether an example takes values from other rows of a series than its own.
func (n Need) HasWindows() bool {
	return !n.isOverText && slices.ContainsFunc(n.Variables, (*ir.Variable).HasWindow)
}

// check finds a row whose columns disagree on a run-time length, that is too short, that a loss cannot take, or that must not
// be rounded. Some number of rows came before the chunk. Reading has checked the bounds, which concern one column at a time.
func (n Need) check(chunk Set, before int) error {
	for _, l := range n.lengths {
		if err := l.check(chunk, before); err != nil {
			return err
		}
	}
	if err := n.checkLimits(chunk, before); err != nil {
		return err
	}
	return n.checkRounding(chunk, before)
}

// Noise returns rows of normally distributed numbers and uniformly distributed classes, with 0 or 1 for other integers,
// always the same.
// Each run-time length is the given one, or its bound if that is less.
func (n Need) Noise(rows, length int) (Set, error) {
	set := NewSet(n.Variables)
	random := rand.New(rand.NewPCG(1, 1))
	for i, v := range n.Variables {
		shape := v.Shape.Example().Sizes()
		for axis, dim := range v.Shape.Example() {
			if dim.Varies() {
				shape[axis] = max(min(dim.Symbol.At(length), dim.Size), 0)
			}
		}
		for range rows {
			values := set[i].AddRow(shape)
			for j := range values {
				if v.Type == ir.Float {
					values[j] = float32(random.NormFloat64())
				} else {
					values[j] = float32(random.IntN(min(cmp.Or(v.Classes, 2), ir.ExactIntegers)))
				}
			}
		}
		Confine(set[i].Values, v, n.limits)
	}
	return set, n.check(set, 0)
}
