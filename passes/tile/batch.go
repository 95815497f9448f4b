package tile

import (
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/fuse"
	"github.com/netc/netc/passes/plan"
)

const (
	// weightReuse is how often a block of examples must use each weight to pay for reading it again.
	weightReuse = 64

	// mostForReuse is how many examples a block may take to reach that.
	mostForReuse = 8
)

// SuitsBatchLoop reports whether work over a domain may be taken a few examples at a time, given the bytes
// that all examples share. A bound on a length says nothing of how many examples fit the cache.
func SuitsBatchLoop(m *plan.Machine, domain ir.Shape, sharedBytes int) bool {
	return !domain.Varies() && sharedBytes <= m.CacheShare
}

// overBatch is the strategy that takes a few examples at a time. A use of a sum over the batch, such as batch norm's, ends its run.
func (t *tiler) overBatch(groups []*fuse.Group) (run, []*fuse.Group) {
	r := batchRun{tiler: t, isInside: groupSet{}, isLate: groupSet{}, tensors: map[*ir.Node]bool{}, leastReuse: weightReuse}
	r.take(groups[0])
	taken := 1
	for taken < len(groups) && len(r.inside) > 0 && r.take(groups[taken]) {
		taken++
	}
	if !r.gains() {
		return run{before: groups[:taken]}, groups[taken:]
	}
	along := map[*fuse.Group]int{}
	for _, g := range r.inside {
		if len(g.Results) > 0 {
			along[g] = slices.IndexFunc(g.Domain(), isBatch)
		}
	}
	batch := ir.Dim{Size: t.batch, Symbol: ir.BatchSize}
	r.loop = &Loop{}
	r.loop.cut(cutAxis{plan.Axis{Dim: batch, Block: r.block()}, along})
	return r.run, groups[taken:]
}

func isBatch(dim ir.Dim) bool { return dim.Symbol == ir.BatchSize }

type groupSet map[*fuse.Group]bool

// precedes reports whether a group must wait for one of the set.
func (s groupSet) precedes(g *fuse.Group) bool {
	return slices.ContainsFunc(g.After, func(other *fuse.Group) bool { return s[other] })
}

// batchRun is a run that is being gathered.
type batchRun struct {
	*tiler
	run
	isInside groupSet
	isLate   groupSet // their results are whole only after the loop

	tensors                   map[*ir.Node]bool
	exampleBytes, sharedBytes int // of the tensors with a batch axis, and of the others
	leastReuse                int // of any weight, by one example
}

// take reports whether the run can go on past g.
func (r *batchRun) take(g *fuse.Group) bool {
	isKernel := len(g.Results) > 0
	switch {
	case g.Body != nil:
		return false
	case isKernel && g.Domain().SpansBatch():
		if r.isLate.precedes(g) || g.IsRoutine() || !r.admit(g) {
			return false
		}
		r.isLate[g] = !g.Results[0].Value.Shape.HasBatch() && g.Results[0].Of == nil
	case r.isLate.precedes(g), isKernel && r.isInside.precedes(g):
		r.after = append(r.after, g)
		r.isLate[g] = true
		return true
	case !r.isInside.precedes(g):
		r.before = append(r.before, g)
		return true
	}
	r.inside = append(r.inside, g)
	r.isInside[g] = true
	return true
}

// admit counts in the memory of a group that has a batch axis, if a few examples are enough for it.
func (r *batchRun) admit(g *fuse.Group) bool {
	first := g.Results[0].Value
	sumsBatch := len(g.Reductions) > 0 && !first.Shape.HasBatch()
	if sumsBatch && (!g.Accumulates || first.Type != ir.Float) {
		return false // the runtime adds up the threads' sums, as floats
	}
	tensors := r.streams(g)
	shared, sharedBytes := 0, 0
	for _, n := range tensors {
		if !n.Shape.HasBatch() {
			shared += n.Shape.Len()
			sharedBytes += n.Bytes()
		}
	}
	reuse := weightReuse
	if len(g.Reductions) > 0 && g.Reductions[0].Op == ir.Contract {
		reuse = g.Domain().Len() / r.batch / max(shared, 1)
	}
	if !SuitsBatchLoop(r.machine, g.Domain(), r.sharedBytes+sharedBytes) || reuse*mostForReuse < weightReuse {
		return false
	}
	r.sharedBytes += sharedBytes
	r.leastReuse = min(r.leastReuse, reuse)
	for _, n := range tensors {
		if n.Shape.HasBatch() && !r.tensors[n] {
			r.tensors[n] = true
			r.exampleBytes += n.ExampleBytes()
		}
	}
	return true
}

// streams returns a tensor for each of a group's loads, and for each result that another group loads.
func (r *batchRun) streams(g *fuse.Group) (tensors []*ir.Node) {
	for _, rd := range g.Reads {
		tensors = append(tensors, rd.Node)
	}
	for _, result := range g.Results {
		if result.Of == nil && r.Shared[result.Value] {
			tensors = append(tensors, result.Value)
		}
	}
	return tensors
}

// gains reports whether the batch is too large for the cache, and passes from one group to another. A sum on its own gains threads.
func (r *batchRun) gains() bool {
	passesOn := len(r.inside) > 1 || len(r.inside) == 1 && r.inside[0].Accumulates
	return passesOn && r.exampleBytes*r.batch > r.minTiled()
}

// block returns as many examples as fit the cache, or as the weights need. It is a power of two, so that
// it is whole blocks of every sum over the batch, and tiling changes no rounding.
func (r *batchRun) block() int {
	examples := ints.FloorPowerOfTwo(r.machine.CacheShare / 2 / r.exampleBytes)
	for examples*r.leastReuse < weightReuse {
		examples *= 2
	}
	return examples
}
