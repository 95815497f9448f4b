package pairing

import (
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/scores"
)

// leastKeys is how many keys and queries it takes for pairs to pay for scaling and correcting each.
const leastKeys = 128

// scores returns a product of two values of known size in pairs, if they pay.
// It brings each feature of both to the geometric mean of their sizes, which leaves the product as it is.
func (r rewriter) scores(n *ir.Node, queries, keys *size) *ir.Node {
	summed, rank := n.SummedAxes(), len(n.Domain)
	_, isPlain := n.ResultMap().Inverse(n.Domain, n.Shape)
	if len(summed) != 1 || n.Domain[summed[0]].Symbol != ir.Static || n.Domain[summed[0]].Size < ir.PairPeriod || !isPlain {
		return n
	}
	own := [2]*ir.Node{r.overDomain(n, 0, r.magnitude(queries)), r.overDomain(n, 1, r.magnitude(keys))}
	balance := r.Apply(ir.Sqrt, r.Apply(ir.Div, r.atLeastTiny(own[1]), r.atLeastTiny(own[0])))
	var even [2]ir.Operand
	for k := range even {
		isOthers := func(axis int) bool { return !n.Maps[k].Uses(axis) }
		meets := n.Domain.Pick(slices.DeleteFunc(n.Domain.NonUnitAxes(), n.Maps[k].Uses)).Len()
		isHistory := n.Args[k].Op == ir.Append // every call would scale all of it
		if meets < leastKeys || isHistory || n.Maps[k].Overlaps(n.Domain) || slices.ContainsFunc(ir.ChangingAxes(balance), isOthers) {
			return n
		}
		used := n.Maps[k].Used(rank)
		scaled := r.Apply(ir.Mul, r.overDomain(n, k, n.Args[k]), balance)
		even[k] = ir.Operand{Node: r.Narrow(scaled, used), At: ir.Select(rank, used...)}
		balance = r.inverse(balance)
	}
	return r.Graph.Paired(r.Graph.Contract(n.Domain, even[0], even[1], n.Shape, n.ResultMap()), summed[0])
}

// sizeOfMean returns that of an old contraction which weighs values by a softmax, or nil.
// A mean stays within the range of its values, so it has their size, if that is the same for every key.
func (r rewriter) sizeOfMean(old *ir.Node) *size {
	_, shares, isMean := scores.AsMean(old)
	if !isMean || r.sizes[old.Args[1-shares]] == nil {
		return nil
	}
	used := old.ResultMap().Used(len(old.Domain))
	at := old.ResultMap().After(ir.Embed(len(old.Domain), used), len(used))
	return r.sizes[old.Args[1-shares]].masked(false).mapped(func(x *ir.Node) *ir.Node {
		x = r.overDomain(old, 1-shares, x)
		if slices.ContainsFunc(ir.ChangingAxes(x), func(axis int) bool { return !slices.Contains(used, axis) }) {
			return nil
		}
		return r.placed(r.Narrow(x, used), old.Shape, at)
	})
}

// placed is a Place of one part that covers it, for a size. It leaves out the axes along which the size does not change,
// since nothing that has a batch or a run-time length is computed when the weights load.
func (r rewriter) placed(x *ir.Node, shape ir.Shape, at ir.Map) *ir.Node {
	changing := ir.ChangingAxes(x)
	var reached []int // axes of the result
	for axis, index := range at {
		if slices.ContainsFunc(changing, ir.Map{index}.Uses) {
			reached = append(reached, axis)
		}
	}
	within := ints.Pick(at, reached)
	used := within.Used(len(x.Shape))
	small := r.Place(r.Narrow(x, used), shape.Pick(reached), within.After(ir.Embed(len(x.Shape), used), len(used)), 0)
	return r.View(small, shape, ir.Select(len(shape), reached...))
}
