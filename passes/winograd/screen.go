package winograd

import (
	"slices"

	"github.com/netc/netc/ir"
)

// Spread says whether a picture's results may feel pixels that lie beyond their windows but within their tiles.
type Spread uint8

// The choices.
const (
	Never    Spread = iota
	Screened        // yes, and the program gives the Peak, so that the runtime can send extreme examples another way
	Always          // yes: the only result is a loss
)

// Peak is the greatest magnitude with which an example's data enters the layers ahead of a picture's windows.
var Peak = &ir.Variable{Name: "peak", Role: ir.Output, Shape: ir.Batched()}

// WithPeak adds the Peak to a program that may come to need it. It looks at the data as the net has scaled and filled it,
// and so must come before anything moves into the weights.
func WithPeak(p ir.Program) ir.Program {
	entrances := findEntrances(p)
	if len(entrances) == 0 {
		return p
	}
	var peak *ir.Node
	p = p.Rewrite(func(g *ir.Graph, old *ir.Node, args []*ir.Node) *ir.Node {
		if !entrances[old] {
			return nil
		}
		n := g.Like(old, args...)
		greatest := g.ReduceAxes(ir.ReduceMax, g.Apply(ir.Abs, n), ir.AxesExcept(len(n.Shape), 0)...)
		if peak != nil {
			greatest = g.Apply(ir.Max, peak, greatest)
		}
		peak = greatest
		return n
	})
	p[0].Assigns = append(p[0].Assigns, ir.Assign{To: Peak, Value: peak})
	return p
}

// findEntrances returns the last values of unbounded data ahead of the first products, on the way to any picture's windows.
func findEntrances(p ir.Program) map[*ir.Node]bool {
	pictures := slices.DeleteFunc(p.Nodes(), func(n *ir.Node) bool { return len(findWindows(n)) < 2 })
	nodes := ir.Reachable(pictures...)
	from, entrances := findProvenances(nodes), map[*ir.Node]bool{}
	for _, n := range nodes {
		for _, arg := range n.Args {
			for arg.Op == ir.View || arg.IsPadding() {
				arg = arg.Args[0]
			}
			if from[n]&fromProduct != 0 && from[arg]&(fromProduct|fromUnbounded) == fromUnbounded && arg.Type == ir.Float {
				entrances[arg] = true
			}
		}
	}
	return entrances
}

// HasPeak reports whether a program gives the Peak.
func HasPeak(p ir.Program) bool { return slices.ContainsFunc(p[0].Assigns, isPeak) }

func withoutPeak(p ir.Program) ir.Program {
	p = slices.Clone(p)
	p[0].Assigns = slices.DeleteFunc(slices.Clone(p[0].Assigns), isPeak)
	return p
}

func isPeak(a ir.Assign) bool { return a.To == Peak }
