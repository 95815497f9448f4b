package tile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/fuse"
	"github.com/netc/netc/passes/plan"
	"github.com/netc/netc/passes/scores"
)

// overQueries returns the strategy that gives each matrix of scores in a stage a loop over blocks of its queries.
func (t *tiler) overQueries(stage []*fuse.Group) strategy {
	var waiting []*scoresRun
	isScores := groupSet{}
	for _, matrix := range t.Scores {
		r := t.newScoresRun(matrix)
		maps.Copy(isScores, r.isInside)
		waiting = append(waiting, r)
	}
	slices.SortStableFunc(waiting, func(a, b *scoresRun) int { return cmp.Compare(a.end(stage), b.end(stage)) })
	return func(groups []*fuse.Group) (run, []*fuse.Group) {
		for len(waiting) > 0 {
			r := waiting[0]
			waiting = waiting[1:]
			before, after, ok := r.separate(groups, isScores)
			if !ok {
				continue
			}
			if loop := r.loop(); loop != nil {
				return run{before: before, inside: r.members, loop: loop, isInnermost: true}, after
			}
		}
		return run{before: groups}, nil
	}
}

// spares reports whether one of a loop's axes leaves tensors whole: a band's keys may be all, and one query is.
func (l *Loop) spares(axis int) bool {
	return l.Band != nil && axis == len(l.Axes)-1 || l.Axes[axis].IsUnit()
}

// scoresRun is the groups that compute or reduce a matrix, and those between them.
type scoresRun struct {
	rowRun
	*scores.Matrix
}

func (t *tiler) newScoresRun(matrix *scores.Matrix) *scoresRun {
	r := &scoresRun{rowRun{tiler: t, isInside: groupSet{}}, matrix}
	for _, n := range slices.Concat(matrix.Nodes, matrix.Reductions) {
		if t.IsRoot[n] && t.Stage[n] != fuse.PrepareStage {
			r.isInside[t.Producer[n]] = true
		}
	}
	return r
}

// end returns how many groups there are up to the last of the run's, or 0 if some of those are elsewhere.
func (r *scoresRun) end(groups []*fuse.Group) int {
	missing := len(r.isInside)
	for i, g := range groups {
		if r.isInside[g] {
			missing--
		}
		if missing == 0 {
			return i + 1
		}
	}
	return 0
}

// separate finds the members, and sorts the other groups into those before and after them.
// What belongs to other scores waits for their loop, unless this one needs it.
func (r *scoresRun) separate(groups []*fuse.Group, isScores groupSet) (before, after []*fuse.Group, ok bool) {
	end := r.end(groups)
	isNeeded, isAfter := maps.Clone(r.isInside), groupSet{}
	for _, g := range slices.Backward(groups[:end]) {
		if !isNeeded[g] {
			continue
		}
		for _, earlier := range g.After {
			isNeeded[earlier] = true
		}
	}
	for _, g := range groups[:end] {
		switch follows := r.isInside.precedes(g); {
		case r.isInside[g], follows && isNeeded[g]:
			r.isInside[g] = true
			r.members = append(r.members, g)
		case isNeeded[g], !follows && !isAfter.precedes(g) && !isScores[g]:
			before = append(before, g)
		default:
			isAfter[g] = true
			after = append(after, g)
		}
	}
	isUnfit := func(g *fuse.Group) bool { return len(g.Results) == 0 || !r.canRepeat(g) }
	return before, append(after, groups[end:]...), end > 0 && !slices.ContainsFunc(r.members, isUnfit)
}

// trace follows an axis of the matrix through the members. It leads nowhere in those that lack it.
func (r *scoresRun) trace(axis int) commonAxis {
	c := commonAxis{Dim: r.Shape[axis], along: map[*fuse.Group]int{}, stores: axisMap{}}
	for _, n := range r.Nodes {
		c.stores[n] = axis
	}
	agrees := func(tensors axisMap) bool {
		for n, leads := range tensors {
			if known, ok := c.stores[n]; ok && known >= 0 && known == leads {
				return true
			}
		}
		return false
	}
	for _, g := range r.members {
		c.along[g] = slices.IndexFunc(ir.AllAxes(len(g.Domain())), func(i int) bool {
			return g.Domain()[i] == c.Dim && !c.IsUnit() && (agrees(r.loads(g, i)) || agrees(r.stores(g, i)))
		})
		for n, leads := range r.stores(g, c.along[g]) {
			c.stores.record(n, leads)
		}
	}
	return c
}

// cut returns an axis for the loop, unless some member needs it whole. Its blocks take turns if they add to the same sums.
func (r *scoresRun) cut(c commonAxis, block int) (axis cutAxis, ok bool) {
	axis = cutAxis{plan.Axis{Dim: c.Dim, Block: block}, c.along}
	for _, g := range r.members {
		switch along := c.along[g]; {
		case c.IsUnit():
		case along == nowhere, !r.continues(c, c.Dim, r.loads(g, along)):
			return axis, false
		case storesApart(g, along):
		case g.Accumulates:
			axis.Kind = plan.Overlapping
		default:
			return axis, false
		}
	}
	return axis, true
}

// loop takes one example and one head at a time, and a block of their queries. It returns nil if it cannot.
func (r *scoresRun) loop() *Loop {
	const mostHeadAxes = plan.MaxLoopAxes - 2 // the queries and the keys follow
	var axes []cutAxis
	for _, axis := range r.Shape.NonUnitAxes() {
		// The heads of a group are the only rows that one query offers for its keys.
		if axis == r.Queries || axis == r.Keys || r.HasOneQuery() && len(axes) > 0 {
			continue
		}
		c := r.trace(axis)
		if one, ok := r.cut(c, 1); ok && len(axes) < mostHeadAxes {
			axes = append(axes, one)
		} else if isBatch(c.Dim) {
			return nil
		}
	}
	queries := r.trace(r.Queries)
	block, ok := r.cut(queries, r.queriesPerBlock(queries))
	if !ok {
		return nil
	}
	slices.SortStableFunc(axes, func(a, b cutAxis) int { return cmp.Compare(a.Kind, b.Kind) })
	if len(axes) > 0 {
		block.Kind = max(block.Kind, axes[len(axes)-1].Kind) // threads share only the leading axes
	}
	axes = append(axes, block)

	l := &Loop{}
	if keys := r.trace(r.Keys); r.Band != nil && r.canNarrow(keys) {
		l.Band = &plan.Band{From: r.Band.From, To: r.Band.To, Grain: r.grain(keys)}
		axes = append(axes, cutAxis{plan.Axis{Dim: keys.Dim, Kind: block.Kind, Block: keys.Size}, keys.along})
	}
	l.cut(axes...)
	return l
}

// canNarrow reports whether the members do no work along the keys but the matrix's own, which fusion may have added.
func (r *scoresRun) canNarrow(keys commonAxis) bool {
	isForeign := func(n *ir.Node) bool { return !r.Has(n) && !slices.Contains(r.Reductions, n) }
	return !slices.ContainsFunc(r.members, func(g *fuse.Group) bool {
		leavesGaps := func(result fuse.Result) bool {
			return !r.Has(result.Value) && !g.Accumulates && g.ResultMap().Uses(keys.along[g])
		}
		if keys.along[g] == nowhere {
			return false
		}
		return slices.ContainsFunc(g.Reductions, isForeign) || slices.ContainsFunc(g.Results, leavesGaps)
	})
}

// grain returns how many elements along an axis of the matrix lie together: a panel, a vector or one.
func (r *scoresRun) grain(c commonAxis) int {
	grain := 1
	for _, g := range r.members {
		for n, leads := range r.loads(g, c.along[g]) {
			switch a := r.ArrangementOf(n); {
			case leads < 0 || leads != a.Minor():
			case a.HasPanels():
				return r.machine.PanelWidth()
			default:
				grain = r.machine.Lanes()
			}
		}
	}
	return grain
}

// queriesPerBlock returns enough for a product to reuse the keys, in whole tiles.
func (r *scoresRun) queriesPerBlock(queries commonAxis) int {
	if r.grain(queries) > 1 {
		return r.machine.PanelWidth()
	}
	return r.minRows()
}
