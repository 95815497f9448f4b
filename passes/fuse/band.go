package fuse

import (
	"cmp"
	"maps"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

const (
	longestBand = 64 // in groups

	// maxBandAxes bounds the axes that a band cuts, and its kernels' run-time lengths. All become loops of the runtime.
	maxBandAxes = plan.MaxOuterAxes / 2
)

// FindBands gathers runs of groups that pass on a tensor too large for the cache, and can take it a block at a time:
// Winograd's tiles, attention's scores, the wide middle of a bottleneck. No block may need its neighbours.
func (f *Fusion) FindBands() {
	users := map[*ir.Node][]*Group{}
	for _, g := range f.Groups() {
		for _, n := range f.touched(g) {
			if size(n) >= f.minBanded() {
				users[n] = append(users[n], g)
			}
		}
	}
	var order []*Group
	for rest := f.groups; len(rest) > 0; {
		taken := rest[:1]
		if slices.ContainsFunc(f.stored(rest[0]), func(n *ir.Node) bool { return users[n] != nil }) {
			b := bander{Fusion: f, users: users, inside: map[*Group]bool{}}
			taken = b.gather(rest[:min(len(rest), longestBand)])
		}
		order, rest = append(order, taken...), rest[len(taken):]
	}
	f.groups = order
}

func size(n *ir.Node) int { return n.ExampleBytes() }

func (f *Fusion) minBanded() int { return 2 * f.Machine.CacheShare }

// bander gathers one band.
type bander struct {
	*Fusion
	users   map[*ir.Node][]*Group // of each large tensor
	members []*Group
	inside  map[*Group]bool
	strands []strand
	written []*ir.Node // the tensors that the members store
}

// strand is an axis that runs through all the members.
type strand struct {
	ir.Dim
	inLanes bool
	domain  map[*Group]int   // its axis in each member
	tensors map[*ir.Node]int // where it leads in each that a member stores
	loads   []*ir.Node       // the other tensors that it moves along
}

// gather returns the groups at the start of a list that it has dealt with, in their new order.
func (b *bander) gather(groups []*Group) []*Group {
	end := 0
	for i, g := range groups {
		if g.Stage != groups[0].Stage || g.Sweep != groups[0].Sweep || g.body != nil || i > 0 && !b.isAwaited() {
			break
		}
		if i > 0 && !slices.ContainsFunc(g.after, func(other *Group) bool { return b.inside[other] }) {
			continue // it can go ahead of the band
		}
		if len(g.Results) > 0 && !b.admit(g) {
			break
		}
		if b.inside[g] = true; len(g.Results) > 0 {
			end = i + 1
		}
	}
	if !b.settle() {
		return groups[:1]
	}
	before := slices.DeleteFunc(slices.Clone(groups[:end]), func(g *Group) bool { return b.inside[g] })
	return append(before, slices.DeleteFunc(slices.Clone(groups[:end]), func(g *Group) bool { return !b.inside[g] })...)
}

// large returns the tensors for whose sake the band exists.
func (b *bander) large() []*ir.Node {
	largest := size(slices.MaxFunc(b.written, func(x, y *ir.Node) int { return cmp.Compare(size(x), size(y)) }))
	return slices.DeleteFunc(slices.Clone(b.written), func(n *ir.Node) bool { return size(n) < max(b.minBanded(), largest/4) })
}

// isAwaited reports whether a later group of the stage reads one of the large tensors.
func (b *bander) isAwaited() bool {
	return slices.ContainsFunc(b.large(), func(n *ir.Node) bool {
		return slices.ContainsFunc(b.users[n], func(g *Group) bool {
			return g.Stage == b.members[0].Stage && !b.inside[g] && b.reads(g, n)
		})
	})
}

// admit adds a group to the members, if enough strands run on through it.
func (b *bander) admit(g *Group) bool {
	if !b.canRepeat(g) {
		return false
	}
	longer := *b
	longer.members, longer.strands = append(slices.Clip(b.members), g), nil
	longer.written = slices.Concat(b.written, slices.DeleteFunc(b.stored(g), func(n *ir.Node) bool { return slices.Contains(b.written, n) }))
	for axis, dim := range g.Domain() {
		t, ok := b.trackParallel(g, axis)
		candidates := b.strands
		if b.members == nil {
			candidates = []strand{{Dim: dim}}
		}
		if i := slices.IndexFunc(candidates, func(s strand) bool { return ok && b.continues(s, dim, t) }); i >= 0 {
			longer.strands = append(longer.strands, b.extended(candidates[i], g, axis, t))
		} else if dim.Symbol == ir.BatchSize {
			return false
		}
	}
	// Without a strand that ends here, the blocks may no longer fit the cache.
	if len(longer.strands) == 0 || len(longer.strands) < len(b.strands) && longer.widest()*minRows > 4*max(b.Machine.CacheShare, b.widest()) {
		return false
	}
	*b = longer
	return true
}

// canRepeat reports whether a group may take turns with the members: it follows them only for what it reads,
// and overwrites no weights that their later blocks might read.
func (b *bander) canRepeat(g *Group) bool {
	onlyFollows := func(other *Group) bool {
		return b.inside[other] && !slices.ContainsFunc(g.Reads, func(rd Read) bool { return b.producer[rd.Node] == other })
	}
	overwrites := func(r Result) bool { return r.Value.IsAssignment() && r.Value.Var.Role != ir.Output }
	lengths := slices.DeleteFunc(slices.Clone(g.Domain()), func(dim ir.Dim) bool { return !dim.Varies() })
	return g.Stage != PrepareStage && len(lengths) < maxBandAxes &&
		!slices.ContainsFunc(g.after, onlyFollows) && !slices.ContainsFunc(g.Results, overwrites)
}

// trackParallel follows an axis of a group, if its blocks store apart.
func (b *bander) trackParallel(g *Group, axis int) (t track, ok bool) {
	at, domain := g.ResultMap(), g.Domain()
	target := at.IndexedBy(axis)
	if domain[axis].IsUnit() || target < 0 || at[target:target+1].Overlaps(domain) || len(g.Reductions) > 0 && g.Reductions[0].Op == ir.Scatter {
		return t, false
	}
	return b.track(g, axis), true
}

// fillsLanes reports whether a track runs along the innermost axis of a large tensor, or across panels.
func (b *bander) fillsLanes(t track) bool {
	for _, tensors := range []map[*ir.Node]int{t.loads, t.stores} {
		for n, along := range tensors {
			if a := b.ArrangementOf(n); along >= 0 && along == a.Minor() && (a.HasPanels() || size(n) >= b.minBanded()) {
				return true
			}
		}
	}
	return false
}

// continues reports whether an axis loads just what the same block of a strand has stored.
func (b *bander) continues(s strand, dim ir.Dim, t track) bool {
	for n, axis := range t.loads {
		if stored, known := s.tensors[n]; b.inside[b.producer[n]] && (!known || axis < 0 || axis != stored) {
			return false
		}
	}
	return dim.Symbol == s.Symbol && dim.Size <= s.Size
}

func (b *bander) extended(s strand, g *Group, axis int, t track) strand {
	longer := strand{s.Dim, s.inLanes || b.fillsLanes(t), map[*Group]int{g: axis}, maps.Clone(t.stores), slices.Clone(s.loads)}
	maps.Copy(longer.domain, s.domain)
	for n, stored := range s.tensors {
		record(longer.tensors, n, stored)
	}
	for _, rd := range g.Reads {
		if t.loads[rd.Node] != nowhere && !b.inside[b.producer[rd.Node]] && !slices.Contains(longer.loads, rd.Node) {
			longer.loads = append(longer.loads, rd.Node)
		}
	}
	return longer
}

// settle makes a band of the members, if one passes a large tensor to another.
func (b *bander) settle() bool {
	if len(b.members) < 2 || !slices.ContainsFunc(b.members[1:], b.readsLarge) {
		return false
	}
	axes, strands := b.blocks()
	if axes == nil {
		return false
	}
	band := &plan.Band{Axes: axes}
	for _, g := range b.members {
		g.Band = band
		for _, s := range strands {
			g.BandAxes = append(g.BandAxes, s.domain[g])
		}
	}
	for _, n := range b.written {
		b.keepInside(n, axes, strands)
	}
	return true
}

func (b *bander) readsLarge(g *Group) bool {
	return slices.ContainsFunc(b.large(), func(n *ir.Node) bool { return b.reads(g, n) })
}

// keepInside gives a tensor only the memory for one block, if nothing outside the band uses it.
func (b *bander) keepInside(n *ir.Node, axes []plan.Axis, strands []strand) {
	isOutside := func(g *Group) bool { return !b.inside[g] || g.Accumulates && slices.Contains(b.stored(g), n) }
	isDelivered := slices.ContainsFunc(slices.Collect(maps.Values(b.Delivered)), func(to Part) bool { return b.outermost(to.Of) == n })
	if b.users[n] == nil || slices.ContainsFunc(b.users[n], isOutside) || isDelivered {
		return
	}
	shape := n.Shape
	for i, s := range strands {
		if s.tensors[n] < 0 {
			return
		}
		shape = shape.With(s.tensors[n], axes[i].Block)
	}
	b.Blocks[n] = shape
}
