package winograd

import (
	"slices"

	"github.com/netc/netc/ir"
)

// provenance is the kinds of thing that a value is computed from.
type provenance uint8

const (
	fromParameter provenance = 1 << iota
	fromInput
	fromUnbounded // an input that is not a class
	fromSeed
	fromProduct
)

// provenances holds that of each node.
type provenances map[*ir.Node]provenance

func findProvenances(nodes []*ir.Node) provenances {
	found := make(provenances, len(nodes))
	for _, n := range nodes {
		found[n] = ownProvenance(n)
		for _, arg := range n.Args {
			found[n] |= found[arg]
		}
	}
	return found
}

func ownProvenance(n *ir.Node) provenance {
	switch {
	case n.Op == ir.Contract:
		return fromProduct
	case n.Op != ir.Read:
		return 0
	case n.Var == ir.Seed:
		return fromSeed
	case n.Var.Role == ir.Parameter:
		return fromParameter
	case n.Var.Role == ir.Input && n.Var.Classes == 0:
		return fromInput | fromUnbounded
	case n.Var.Role == ir.Input:
		return fromInput
	}
	return 0
}

func (p provenances) isLearned(n *ir.Node) bool { return p[n]&fromParameter != 0 }
func (p provenances) isWeights(n *ir.Node) bool { return p[n]&^fromProduct == fromParameter }

// masks returns the operands with which a node may hide elements: a condition, a factor, or a bias ahead of a maximum,
// which a softmax has too. What is learned hides nothing on purpose, and dropout hides nothing for good.
func (p provenances) masks(n *ir.Node) []*ir.Node {
	var operands []*ir.Node
	switch {
	case n.Op == ir.Where:
		operands = n.Args[:1]
	case n.Op == ir.Mul && n.Args[0] != n.Args[1]:
		operands = n.Args
	case n.Op == ir.ReduceMax && (n.Args[0].Op == ir.Add || n.Args[0].Op == ir.Sub):
		operands = n.Args[0].Args
	}
	return slices.DeleteFunc(slices.Clone(operands), func(operand *ir.Node) bool {
		isUniform := operand.Shape.Pick(ir.ChangingAxes(operand)).Example().Len() == 1
		return isUniform || p[operand]&(fromParameter|fromSeed) != 0
	})
}

// masksData reports whether a node may hide, from what the layers have made of it, the part that an input calls padding.
func (p provenances) masksData(n *ir.Node) bool {
	return p[n]&fromProduct != 0 && slices.ContainsFunc(p.masks(n), func(mask *ir.Node) bool {
		// A result may be multiplied by the data itself, as in an autoencoder's loss. A mask serves all channels alike.
		isData := n.Op == ir.Mul && mask.Op != ir.Cast && (mask.Op != ir.View || !mask.Maps[0].Repeats(mask.Shape))
		return p[mask]&fromInput != 0 && !isData
	})
}

// masksFilter reports whether a node may hide some taps of a filter, as PixelCNN hides those that look ahead.
func (p provenances) masksFilter(n *ir.Node) bool {
	return p.isWeights(n) && len(n.Shape) > 2 && len(p.masks(n)) > 0
}
