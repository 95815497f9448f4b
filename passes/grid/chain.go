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

// grouping is the groups so far.
type grouping struct {
	groups []*group
	hazards
	endings map[int]int // the latest group of endings that waits for each other group
}

// groups joins each step to an earlier group, where they can be one chain.
func (s *scheduler) groups(body []plan.Node) []*group {
	all := grouping{endings: map[int]int{}}
	for _, node := range body {
		steps := plan.Steps([]plan.Node{node})
		g, latest := &group{}, -1
		g.loop, _ = node.(*plan.Loop)
		if g.loop == nil {
			g.parts = []*Part{s.newPart(steps[0])}
		}
		if before := all.before(steps...); before != nil {
			latest = last(before)
		}
		number := all.partner(g, latest)
		if number < 0 || !s.join(all.groups[number], g) {
			number = len(all.groups)
			all.groups = append(all.groups, g)
		}
		if g.isEnding() {
			all.endings[latest] = number
		}
		all.record(number, steps...)
	}
	return all.groups
}

// partner returns the group that a step had best join, or -1, given the latest that it must wait for.
// That is the one itself, as a rule, since the step then delays nothing that it would not have.
func (all *grouping) partner(g *group, latest int) int {
	previous := len(all.groups) - 1
	sibling, hasSibling := all.endings[latest]
	switch {
	case g.loop != nil:
		return -1
	case g.isEnding() && hasSibling:
		return sibling
	case previous >= 0 && all.groups[previous].fills(g.parts[0].target()):
		return previous
	case latest >= 0 && g.isEnding() == all.groups[latest].isEnding():
		return latest
	}
	return -1
}

// isEnding reports whether a group only updates weights. Nothing needs those, so they stay out of the way of the rest.
func (g *group) isEnding() bool {
	return g.loop == nil && !slices.ContainsFunc(g.parts[0].Kernel.Stores, func(s plan.Store) bool {
		return g.parts[0].Operands[s.Operand].Region != plan.Weights
	})
}

// fills reports whether a group ends with a part of a buffer, such as a margin.
func (g *group) fills(b *plan.Buffer) bool {
	return g.loop == nil && g.parts[len(g.parts)-1].target() == b
}

func (p *Part) target() *plan.Buffer { return p.Operands[p.Kernel.Stores[0].Operand].Buffer }

func (s *scheduler) join(g, next *group) bool {
	if g.loop != nil {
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
