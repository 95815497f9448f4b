package grid

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// This file joins small steps into chains. A launch costs more than such a step, so where no block needs another's
// results, a barrier takes its place. That covers a softmax, a normalisation, and all the layers of a small net.

// group is a recurrence, or the parts of one launch.
type group struct {
	loop  *plan.Loop
	parts []*Part
	cut   cut
}

// groups joins each step to the last group that it must wait for, where they can be one chain.
func (s *scheduler) groups(body []plan.Node) (groups []*group) {
	var h hazards
	for _, node := range body {
		steps := plan.Steps([]plan.Node{node})
		g, number := &group{}, len(groups)
		if g.loop, _ = node.(*plan.Loop); g.loop == nil {
			g.parts = []*Part{s.newPart(steps[0])}
		}
		if before := h.before(steps...); before != nil && s.join(groups[last(before)], g) {
			number = last(before)
		} else {
			groups = append(groups, g)
		}
		h.record(number, steps...)
	}
	return groups
}

func (s *scheduler) join(g, next *group) bool {
	if g.loop != nil || next.loop != nil {
		return false
	}
	parts := slices.Concat(g.parts, next.parts)
	c, ok := s.findCut(parts, chainedStep)
	if ok {
		g.parts, g.cut = parts, c
	}
	return ok
}

// chain returns the launch of some parts, which have such a cut.
func (s *scheduler) chain(parts []*Part, c cut) *Launch {
	launch := &Launch{Parts: parts, Threads: Warp}
	var all []*Teams
	for _, p := range parts {
		c.apply(p)
		teams, _ := newTeams(p, mostThreads)
		items, _ := teams.counts(p)
		launch.Threads = max(launch.Threads, min(ceilPowerOfTwo(items)*teams.Size, mostThreads))
		p.Schedule = teams
		all = append(all, teams)
	}
	for _, teams := range all {
		teams.Threads = launch.Threads
	}
	launch.Blocks = []Count{{ShapeOf(parts[0].Kernel, parts[0].Block), 1}}
	return launch
}

// apply leaves a part the share of one block.
func (c cut) apply(p *Part) {
	k := p.Kernel
	p.IsChained = true
	if c.byExample {
		p.Block = []int{slices.IndexFunc(k.Axes, isExample)}
	}
	if c.rows.IsUnit() {
		return
	}
	leading := p.leadingAxis()
	inside := k.Axes[leading].Size / c.rows.Size
	rows := p.addAxis(c.rows, plan.Parallel)
	k.Axes[leading].Dim = ir.Dim{Size: inside}
	for _, operand := range k.Operands {
		operand.Strides[rows] = operand.Strides[leading] * inside
		if inside == 1 {
			operand.Strides[leading] = 0
		}
	}
	p.Block = append(p.Block, rows)
}
