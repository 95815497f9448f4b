package tile

import (
	"maps"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/fuse"
	"github.com/netc/netc/passes/plan"
)

const (
	longestRowRun = 64 // in groups, which keeps the search linear

	// maxRowAxes bounds the axes that a loop cuts, and its kernels' run-time lengths. All become loops of the runtime.
	maxRowAxes = plan.MaxOuterAxes / 2
)

// minTiled returns the least bytes that are worth taking in blocks.
func (t *tiler) minTiled() int { return 2 * t.machine.CacheShare }

func (t *tiler) isLarge(n *ir.Node) bool { return n.ExampleBytes() >= t.minTiled() }

// overRows is the strategy for a tensor of which one example is too large for the cache: Winograd's tiles,
// attention's scores, the wide middle of a bottleneck. It cuts axes along which no block needs its neighbours.
func (t *tiler) overRows(groups []*fuse.Group) (run, []*fuse.Group) {
	skip := run{before: groups[:1]}
	if !slices.ContainsFunc(t.stored(groups[0]), t.isLarge) {
		return skip, groups[1:]
	}
	r := rowRun{tiler: t, isInside: groupSet{}}
	taken := r.gather(groups[:min(len(groups), longestRowRun)])
	if len(r.members) < 2 || !slices.ContainsFunc(r.members[1:], r.readsLargest) {
		return skip, groups[1:]
	}
	found := run{inside: r.members, loop: r.loop()}
	if found.loop == nil {
		return skip, groups[1:]
	}
	for _, g := range taken {
		switch {
		case !r.isInside[g]:
			found.before = append(found.before, g)
		case len(g.Results) == 0:
			found.after = append(found.after, g)
		}
	}
	return found, groups[len(taken):]
}

// rowRun is a run that is being gathered.
type rowRun struct {
	*tiler
	members  []*fuse.Group
	isInside groupSet // the members, and the groups that only wait for some
	axes     []commonAxis
	written  []*ir.Node // the tensors that the members store
}

// commonAxis is an axis that runs through all the members.
type commonAxis struct {
	ir.Dim
	inLanes bool
	along   map[*fuse.Group]int // its axis in each member's domain
	stores  axisMap
	loads   []*ir.Node // the other tensors that it moves along
}

// gather returns the groups up to the last that joins the run.
func (r *rowRun) gather(groups []*fuse.Group) []*fuse.Group {
	end := 0
	for i, g := range groups {
		if g.Body != nil || i > 0 && !r.isAwaited() {
			break
		}
		if i > 0 && !r.isInside.precedes(g) {
			continue // it can go ahead of the loop
		}
		if len(g.Results) > 0 {
			if !r.admit(g) {
				break
			}
			end = i + 1
		}
		r.isInside[g] = true
	}
	return groups[:end]
}

// largest returns the tensors for whose sake the loop exists.
func (r *rowRun) largest() []*ir.Node {
	const spread = 4 // one that is so many times smaller than another hardly matters to the cache
	most := 0
	for _, n := range r.written {
		most = max(most, n.ExampleBytes())
	}
	isMinor := func(n *ir.Node) bool { return !r.isLarge(n) || n.ExampleBytes() < most/spread }
	return slices.DeleteFunc(slices.Clone(r.written), isMinor)
}

func (r *rowRun) readsLargest(g *fuse.Group) bool {
	return slices.ContainsFunc(r.largest(), func(n *ir.Node) bool { return r.reads(g, n) })
}

// isAwaited reports whether a later group of the stage reads one of the largest tensors.
func (r *rowRun) isAwaited() bool {
	return slices.ContainsFunc(r.largest(), func(n *ir.Node) bool {
		return slices.ContainsFunc(r.users[n], func(g *fuse.Group) bool {
			return g.Stage == r.members[0].Stage && !r.isInside[g] && r.reads(g, n)
		})
	})
}

// admit adds a group to the members, if enough of the common axes run on through it.
func (r *rowRun) admit(g *fuse.Group) bool {
	if g.IsRoutine() || !r.canRepeat(g) || r.isSharedProduct(g) {
		return false
	}
	longer := rowRun{tiler: r.tiler, isInside: r.isInside, members: append(slices.Clip(r.members), g)}
	isWritten := func(n *ir.Node) bool { return slices.Contains(r.written, n) }
	longer.written = slices.Concat(r.written, slices.DeleteFunc(r.stored(g), isWritten))
	for axis, dim := range g.Domain() {
		if common, ok := r.extend(g, axis); ok {
			longer.axes = append(longer.axes, common)
		} else if isBatch(dim) {
			return false
		}
	}
	if len(longer.axes) == 0 || len(longer.axes) < len(r.axes) && !longer.stillFits(r) {
		return false
	}
	*r = longer
	return true
}

// isSharedProduct reports whether a group multiplies a batch of sequences by weights that are too large for the cache.
// Most sequences are far shorter than their bound, so they should take each panel together, outside any loop.
func (t *tiler) isSharedProduct(g *fuse.Group) bool {
	const denseAxes = 4 // the batch, time, and features in and out
	domain := g.Domain()
	isLargeWeights := func(rd fuse.Read) bool {
		isPacked := t.Stage[rd.Node] == fuse.PrepareStage && t.ArrangementOf(rd.Node).HasPanels()
		return isPacked && rd.Node.Bytes() > t.machine.CacheShare
	}
	isDenseOnSequences := domain.SpansBatch() && domain.Varies() && len(domain.NonUnitAxes()) == denseAxes
	return isDenseOnSequences && slices.ContainsFunc(g.Reads, isLargeWeights)
}

// stillFits reports whether the smallest block stays near the size of the cache, though fewer axes are cut than before.
func (r *rowRun) stillFits(before *rowRun) bool {
	const overflow = 4 // the next level holds that much, and is still nearer than memory
	return r.rowBytes()*r.leastRows() <= overflow*max(r.machine.CacheShare, before.rowBytes())
}

// canRepeat reports whether a group may take turns with the members: it follows them only for what it reads,
// and overwrites no weights that their later blocks might read.
func (r *rowRun) canRepeat(g *fuse.Group) bool {
	onlyFollows := func(other *fuse.Group) bool {
		return r.isInside[other] && !slices.ContainsFunc(g.Reads, func(rd fuse.Read) bool { return r.Producer[rd.Node] == other })
	}
	overwrites := func(result fuse.Result) bool {
		return result.Value.IsAssignment() && result.Value.Var.Role != ir.Output
	}
	lengths := slices.DeleteFunc(slices.Clone(g.Domain()), func(dim ir.Dim) bool { return !dim.Varies() })
	return g.Stage != fuse.PrepareStage && len(lengths) < maxRowAxes &&
		!slices.ContainsFunc(g.After, onlyFollows) && !slices.ContainsFunc(g.Results, overwrites)
}

// extend returns the common axis that runs on along an axis of a group's domain, if there is one.
func (r *rowRun) extend(g *fuse.Group, axis int) (common commonAxis, ok bool) {
	if !storesApart(g, axis) {
		return common, false
	}
	dim, loads, stores := g.Domain()[axis], r.loads(g, axis), r.stores(g, axis)
	candidates := r.axes
	if r.members == nil {
		candidates = []commonAxis{{Dim: dim}}
	}
	i := slices.IndexFunc(candidates, func(c commonAxis) bool { return r.continues(c, dim, loads) })
	if i < 0 {
		return common, false
	}

	before := candidates[i]
	common = commonAxis{Dim: before.Dim, along: map[*fuse.Group]int{g: axis}, stores: stores, loads: slices.Clone(before.loads)}
	common.inLanes = before.inLanes || r.fillsLanes(loads) || r.fillsLanes(stores)
	maps.Copy(common.along, before.along)
	for n, stored := range before.stores {
		common.stores.record(n, stored)
	}
	for _, rd := range g.Reads {
		if loads[rd.Node] != nowhere && !r.isInside[r.Producer[rd.Node]] && !slices.Contains(common.loads, rd.Node) {
			common.loads = append(common.loads, rd.Node)
		}
	}
	return common, true
}

// storesApart reports whether the blocks along an axis of a group's domain store to different elements.
func storesApart(g *fuse.Group, axis int) bool {
	at, domain := g.ResultMap(), g.Domain()
	target := at.IndexedBy(axis)
	scatters := len(g.Reductions) > 0 && g.Reductions[0].Op == ir.Scatter
	return !scatters && !domain[axis].IsUnit() && target >= 0 && !at[target:target+1].Overlaps(domain)
}

// continues reports whether an axis loads just what the same block of a common axis has stored.
func (r *rowRun) continues(c commonAxis, dim ir.Dim, loads axisMap) bool {
	for n, axis := range loads {
		if stored, known := c.stores[n]; r.isInside[r.Producer[n]] && (!known || axis < 0 || axis != stored) {
			return false
		}
	}
	return dim.Symbol == c.Symbol && dim.Size <= c.Size
}

// fillsLanes reports whether an axis leads along the innermost axis of a large tensor, or across panels.
func (t *tiler) fillsLanes(tensors axisMap) bool {
	for n, along := range tensors {
		if a := t.ArrangementOf(n); along >= 0 && along == a.Minor() && (a.HasPanels() || t.isLarge(n)) {
			return true
		}
	}
	return false
}
