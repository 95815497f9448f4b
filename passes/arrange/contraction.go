package arrange

import (
	"math"
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// contraction chooses the axis that a contraction lays across lanes, and arranges its operands
// and its result to be contiguous along it.
func (a *arranger) contraction(old *ir.Node, args []*ir.Node) *ir.Node {
	n := a.g.Like(old, args...)
	wanted := a.wantedFor(old)
	vector, least, time := -1, impossible, a.cycles[old].PointTime(old)
	// Of axes that cost the same, such as a square's, the last is best: what meets the result has its rows along that.
	for _, axis := range slices.Backward(n.Domain.NonUnitAxes()) {
		if cost := a.vectorCost(n, axis, wanted); cost < least && axis != time {
			vector, least = axis, cost
		}
	}

	// The lead is the operand whose order the loops follow.
	secondLeads := a.isWeights(n.Args[0])
	if vector >= 0 && n.Maps[0].Uses(vector) != n.Maps[1].Uses(vector) {
		secondLeads = n.Maps[0].Uses(vector)
	}
	lead := 0
	if secondLeads {
		lead = 1
	}
	var operands [2]ir.Operand
	operands[lead] = a.operand(n, lead, vector, Arrangement{})
	loops := a.ArrangementOf(operands[lead].Node).pulled(operands[lead].At)
	operands[1-lead] = a.operand(n, 1-lead, vector, loops)
	arranged := *n
	arranged.Args = []*ir.Node{operands[0].Node, operands[1].Node}
	arranged.Maps = []ir.Map{operands[0].At, operands[1].At, n.ResultMap()}
	n = a.g.Add(arranged)

	for _, axis := range n.Maps[1-lead].Used(len(n.Domain)) {
		if !n.Maps[lead].Uses(axis) {
			loops = loops.withMinor(axis)
		}
	}
	if vector >= 0 {
		loops = loops.withMinor(vector)
	}
	result := loops.pushed(n.ResultMap()).Covering(n.Shape)
	if wanted.Minor() == result.Minor() && wanted.order != nil {
		result.order = wanted.order
	}
	a.arrangements[n] = result
	return n
}

// wantedFor returns the arrangement that would suit the users of an old contraction, if they care.
// All of a matrix of scores lies one way, so that none of it is transposed: with its keys innermost, as masks have,
// unless a head's features fill no whole vectors, and the product with the values is better off across the queries.
func (a *arranger) wantedFor(old *ir.Node) Arrangement {
	matrix := a.scores[old]
	if matrix == nil {
		return a.variables[a.updated[old]]
	}
	minor, features := matrix.Keys, old.Domain.Len()/old.Shape.Len()
	if features%a.machine.Lanes() != 0 && !matrix.HasOneQuery() {
		minor = matrix.Queries
	}
	return Arrangement{order: []int{minor}, deliberate: true}.Covering(old.Shape)
}

// isWeights reports whether x can take any arrangement at no cost to each call.
func (a *arranger) isWeights(x *ir.Node) bool {
	return a.isUnsettled(x) || !a.training && a.isFixed(x)
}

// isFixed reports whether x depends only on weights, though it may be decoded in every call.
func (a *arranger) isFixed(x *ir.Node) bool {
	isGiven := func(arg *ir.Node) bool { return !a.isFixed(arg.BeneathViews()) }
	return a.fixed.Has(x) || x.Inline && !slices.ContainsFunc(x.Args, isGiven)
}

// isUnsettled reports whether x is a weight in training or a stream's cache, whose arrangement is yet to be chosen.
func (a *arranger) isUnsettled(x *ir.Node) bool {
	_, settled := a.variables[x.Var]
	return !settled && (x.Op == ir.Append || a.training && x.Op == ir.Read && x.Var.Role == ir.Parameter)
}

var impossible = plan.Cycles(math.Inf(1))

// Factors in the cost of a vector axis.
const (
	idleLanes      = 2 // a run-time length mostly leaves some over
	unwantedResult = 4 // the transposes that its users pay, for each element
)

// vectorCost estimates the time that a contraction takes with an axis across the lanes.
func (a *arranger) vectorCost(n *ir.Node, axis int, wanted Arrangement) plan.Cycles {
	length, transposeOne := n.Domain[axis].Size, a.machine.PerLane(a.machine.Transpose)
	cost := a.machine.Arithmetic.Times(n.Domain.Len() / length * ints.CeilDiv(length, a.machine.Lanes()))
	if n.Domain[axis].Symbol == ir.BatchSize {
		return impossible
	}
	if n.Domain[axis].Varies() {
		cost *= idleLanes
	}
	for k, m := range n.Maps {
		target := m.IndexedBy(axis)
		if target < 0 {
			if k < 2 && a.isFixed(n.Args[k]) {
				cost *= plan.Cycles(a.acrossRows(n.Domain[axis], sharing(n, 1-k)))
			}
			continue
		}
		if m[target].Steps[axis] != 1 {
			return impossible
		}
		if m[target : target+1].Overlaps(n.Domain) {
			cost *= plan.Cycles(sliding(n, k))
		}
		if k < 2 && !a.isWeights(n.Args[k]) && a.mustCopy(n, k, axis) {
			cost += transposeOne.Times(n.Args[k].Shape.Len())
		}
	}
	switch target := n.ResultMap().IndexedBy(axis); {
	case target < 0:
		cost += a.machine.SumOfLanes.Times(n.Shape.Len())
	case wanted.order != nil && wanted.Minor() != target:
		cost += unwantedResult * transposeOne.Times(n.Shape.Len())
	}
	return cost
}

// sliding returns the factor by which it costs more to slide along the lanes of a contraction's k'th tensor.
// Such loads straddle cache lines, which matters less if several filters share each.
func sliding(n *ir.Node, k int) float64 {
	const straddling, mostSharers = 2, 8 // the extra cost of a load, and the filters that registers hold
	return 1 + straddling/float64(min(sharing(n, k), mostSharers))
}

// sharing returns how many filters read the same elements of a contraction's k'th tensor.
func sharing(n *ir.Node, k int) int {
	filters := 1
	for _, axis := range n.ResultMap().Used(len(n.Domain)) {
		if !n.Maps[k].Uses(axis) {
			filters *= n.Domain[axis].Size
		}
	}
	return filters
}

// acrossRows returns the factor by which it costs more to lay positions across the lanes, and not a layer's channels.
func (a *arranger) acrossRows(rows ir.Dim, channels int) float64 {
	switch {
	case rows.Varies(), len(a.cycles) > 0:
		return 8 // the rows may be few, or be taken one at a time
	case channels > a.machine.Lanes():
		return 2 // residuals, gradients and the layers around it would meet it against their grain
	case !a.training:
		return 1.1 // the weights are not in panels
	}
	return 1
}

// mustCopy reports whether a contraction cannot read an operand where it lies.
func (a *arranger) mustCopy(n *ir.Node, k, vector int) bool {
	have, at := a.ArrangementOf(n.Args[k]), n.Maps[k]
	if have.panel > 0 {
		if axis, plain := at[have.Minor()].Plain(); !plain || axis != vector || !isPlainIn(n.ResultMap(), axis) {
			return true
		}
	}
	return vector >= 0 && at.Uses(vector) && at.IndexedBy(vector) != have.Minor() && have.order != nil
}

func isPlainIn(m ir.Map, axis int) bool {
	return slices.ContainsFunc(m, func(index ir.Affine) bool {
		plain, _ := index.Plain()
		return plain == axis
	})
}
