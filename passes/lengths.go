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

// planShorter lowers a job again for ever shorter lengths, until its workspace is small or stops shrinking.
// At lengths so short that training should keep its scores, it starts again from the graph.
func (c *compiler) planShorter(j job) {
	isLarge := func(p *plan.Program) bool { return p.Workspace(p.Batch) > smallWorkspace }
	mayKeepScores := j.wouldKeepScores(j.plan.Shortest)
	for p := j.plan; isLarge(p) || mayKeepScores; {
		j.Longest = slices.Clone(j.Longest)
		for i, longest := range j.Longest {
			if !c.Lengths[i].IsFound {
				j.Longest[i] = max(longest/lengthRatio, p.Shortest[i], 1)
			}
		}
		if j.wouldKeepScores(j.Longest) {
			p.Shorter = c.compile(j.name+" shorter", j.source, j.Use, j.spread, j.variables)
			return
		}
		shorter := lower.Program(j.nest, j.machine, j.Use)
		if halves := 2*shorter.Workspace(p.Batch) <= p.Workspace(p.Batch); halves && isLarge(p) {
			shorter.Shortest, p.Shorter = p.Shortest, shorter
			p = shorter
			if c.trace != nil {
				c.trace(j.name+" shorter", "lower", shorter)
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
