package passes

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/lower"
	"github.com/netc/netc/passes/plan"
	"github.com/netc/netc/passes/scores"
)

// Strides are constants in the instructions, so a plan lays memory out for the greatest lengths that it takes.
// Where that is much, shorter examples get plans of their own, which differ only in their strides.
const (
	smallWorkspace = 16 << 20 // bytes, which are not worth more code
	lengthRatio    = 4        // from one plan to the next
)

// planShorter lowers a unit again for ever shorter lengths, until its workspace is small or stops shrinking.
// At lengths so short that training should keep its scores, replan starts again from the graph.
func (c *compiler) planShorter(name string, u unit, replan func(longest []int) *plan.Program) {
	isLarge := func(p *plan.Program) bool { return p.Workspace(p.Batch) > smallWorkspace }
	mayKeepScores := u.wouldKeepScores(u.plan.Shortest)
	for p := u.plan; isLarge(p) || mayKeepScores; {
		u.Longest = slices.Clone(u.Longest)
		for i, longest := range u.Longest {
			if !c.Lengths[i].IsFound {
				u.Longest[i] = max(longest/lengthRatio, p.Shortest[i], 1)
			}
		}
		if u.wouldKeepScores(u.Longest) {
			p.Shorter = replan(u.Longest)
			return
		}
		shorter := lower.Program(u.nest, u.machine, u.Use)
		if halves := 2*shorter.Workspace(p.Batch) <= p.Workspace(p.Batch); halves && isLarge(p) {
			shorter.Shortest, p.Shorter = p.Shortest, shorter
			p = shorter
			if c.trace != nil {
				c.trace(name+" shorter", "lower", shorter)
			}
		} else if !mayKeepScores {
			return
		}
	}
}

// wouldKeepScores reports whether, at some lengths, a unit would keep any of the scores that it computes twice.
func (u *unit) wouldKeepScores(longest []int) bool {
	return slices.ContainsFunc(u.recomputed, func(m *scores.Matrix) bool { return m.IsWorthKeeping(longest) })
}

func (c *compiler) bounds() (bounds []int) {
	for _, length := range c.Lengths {
		bounds = append(bounds, length.Bound)
	}
	return bounds
}

// shortest returns the least that each run-time length may be in a program, or 0 for one that only other programs have.
func (c *compiler) shortest(p ir.Program, external []*ir.Variable) (least []int) {
	for i, length := range c.Lengths {
		base := ir.FirstLength + ir.Base(i)
		hasLength := func(v *ir.Variable) bool {
			return slices.ContainsFunc(v.Shape, func(d ir.Dim) bool { return d.Symbol.Base == base })
		}
		isAbsent := func(term ir.Dim) bool { return term.Varies() && least[term.Symbol.Base-ir.FirstLength] == 0 }
		isDerived := length.Terms != nil && !slices.ContainsFunc(length.Terms, isAbsent)
		least = append(least, 0)
		if isDerived || slices.ContainsFunc(external, hasLength) {
			least[i] = ir.Shortest(p.Nodes(), base, length.Bound)
		}
	}
	return least
}
