package winograd

import (
	"slices"

	"github.com/netc/netc/ir"
)

// centred holds the axes along which every element already depends on all positions, because their mean
// has been taken away from what it is computed from. Group and instance norms do that.
type centred map[tensorAxis]bool

func findCentred(nodes []*ir.Node) centred {
	c := centred{}
	for _, n := range nodes {
		for _, axis := range centringAxes(n) {
			c[tensorAxis{n, axis}] = true
		}
		if n.Op.IsElementwise() || n.Op == ir.View || n.Op == ir.Contract || n.Op == ir.Place && len(n.Args) == 1 {
			for k := 0; k < len(n.Args) && len(c) > 0; k++ {
				c.inherit(n, k)
			}
		}
	}
	return c
}

// inherit marks the axes of a node that move only along centred ones of its k'th argument.
func (c centred) inherit(n *ir.Node, k int) {
	_, read, written := flow(n, k)
	leaves := func(i int) bool {
		axis := read.IndexedBy(i)
		return axis < 0 || !c[tensorAxis{n.Args[k], axis}]
	}
	for axis, index := range written {
		if along := index.Axes(); len(along) > 0 && !slices.ContainsFunc(along, leaves) {
			c[tensorAxis{n, axis}] = true
		}
	}
}

// centringAxes returns those along which n is x - mean(x), or none.
func centringAxes(n *ir.Node) []int {
	if n.Op != ir.Sub {
		return nil
	}
	x, mean := n.Args[0], n.Args[1].Viewed()
	if mean.Op != ir.Div && mean.Op != ir.Mul {
		return nil
	}
	sum := mean.Args[0].Through(mean.At, n.Shape)
	if sum.Op != ir.Sum || sum.Args[0] != x || !sum.At.Equal(sum.Maps[0].Within(n.Shape)) {
		return nil
	}
	return slices.DeleteFunc(n.Shape.NonUnitAxes(), sum.At.Uses)
}
