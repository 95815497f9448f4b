package team

import (
	"cmp"
	"maps"
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/passes/plan"
)

// This file chooses the cuts by a beam search with a pair of members, since what a cut costs shows only in later steps.

const (
	beamWidth = 12

	// mostAlike bounds the attempts that have last cut the same axis, so that variants of one do not crowd out the others.
	mostAlike = 3
)

// attempt is one way through the nodes so far.
type attempt struct {
	*rehearsal
	before   *attempt
	cuts     cuts // of its last node
	isShared bool
	previous plan.Axis // that was cut last
}

// search returns the cuts, and how many nodes there are up to the last that is shared.
func (p *planner) search() (best cuts, nodes int) {
	beam := []*attempt{{rehearsal: p.rehearse(2)}}
	for _, node := range p.body {
		beam = p.extend(beam, node)
	}
	for _, a := range beam {
		a.gatherOutputs()
	}
	a := slices.MinFunc(beam, byTime)
	best = cuts{}
	for i := len(p.body); i > 0; i-- {
		maps.Copy(best, a.cuts)
		if a.isShared {
			nodes = max(nodes, i)
		}
		a = a.before
	}
	return best, nodes
}

func byTime(a, b *attempt) int { return cmp.Compare(a.time, b.time) }

// extend takes each attempt through a node in every way, and returns the fastest that differ.
func (p *planner) extend(beam []*attempt, node plan.Node) (kept []*attempt) {
	var all []*attempt
	o := options{planner: p, node: node, tasks: map[cut]*task{}}
	for _, before := range beam {
		for _, t := range o.after(before.previous) {
			a := &attempt{before.clone(), before, t.cuts, t.isShared(), t.cutAxis(before.previous)}
			a.take(t)
			all = append(all, a)
		}
		before.rehearsal = nil
	}
	slices.SortStableFunc(all, byTime)
	alike := map[plan.Axis]int{}
	for _, a := range all {
		isKnown := func(other *attempt) bool { return a.isLike(other.rehearsal) }
		if len(kept) < beamWidth && alike[a.previous] < mostAlike && !slices.ContainsFunc(kept, isKnown) {
			kept = append(kept, a)
			alike[a.previous]++
		}
	}
	return kept
}

// cutAxis returns the axis along which a task is parted, or else the given one.
func (t *task) cutAxis(otherwise plan.Axis) plan.Axis {
	if !t.isParted {
		return otherwise
	}
	if step, isStep := t.node.(*plan.Step); isStep {
		return t.cuts[step].of(step.Kernel)
	}
	axis := t.node.(*plan.Loop).Axes[0]
	axis.Cut.Grain = axis.Span()
	return axis
}

// options is the ways to do a node.
type options struct {
	*planner
	node  plan.Node
	tasks map[cut]*task // the zero cut stands for none
}

func (o options) after(previous plan.Axis) []*task {
	if o.tasks[cut{}] == nil {
		o.tasks[cut{}] = o.task(o.node, o.cutsInTurns(), 2)
	}
	all := []*task{o.tasks[cut{}]}
	step, isStep := o.node.(*plan.Step)
	if !isStep {
		return all
	}
	for _, c := range possibleCuts(o.machine, step, previous) {
		if o.tasks[c] == nil {
			o.tasks[c] = o.task(step, cuts{step: c}, 2)
			o.tasks[c].time += o.reluctance(o.tasks[c].time, c.of(step.Kernel))
		}
		all = append(all, o.tasks[c])
	}
	return all
}

// reluctance is added to the time of a step that is cut. A cut that saves little is not worth its code,
// and of two that suit a pair equally, the finer suits a larger team.
func (o options) reluctance(time plan.Cycles, axis plan.Axis) plan.Cycles {
	const largerTeams = 1.0 / 16 // how much they count
	grains := ints.CeilDiv(axis.Size, axis.Cut.Grain)
	largest := time.Times(ints.CeilDiv(grains, plan.MaxMembers)) / plan.Cycles(grains)
	return 2*o.machine.StepOverhead + largerTeams*largest
}

// cutsInTurns cuts those steps of a recurrence that pay for a meeting in every turn.
func (o options) cutsInTurns() cuts {
	loop, _ := o.node.(*plan.Loop)
	if !loop.IsRecurrence() {
		return nil
	}
	best, least := cuts{}, o.task(loop, nil, 2).time
	for _, step := range plan.Steps(loop.Body) {
		for _, c := range possibleCuts(o.machine, step, plan.Axis{}) {
			tried := maps.Clone(best)
			tried[step] = c
			if time := o.task(loop, tried, 2).time; time < least {
				best, least = tried, time
			}
		}
	}
	return best
}
