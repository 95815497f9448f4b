package lower

import (
	"cmp"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// planCalls orders the calls of each kernel, and decides what they prefetch.
func planCalls(m *plan.Machine, drafts []draft, sizes [plan.Regions]int, use Use) {
	weightsAreCold := sizes[plan.Prepared] > 2*m.CacheShare || use.Training && sizes[plan.Weights] > 2*m.CacheShare
	for _, run := range plan.Runs(drafts, draft.repeatsWith) {
		for i := range run {
			d := &run[i]
			if d.Kernel == nil {
				continue
			}
			d.orderCalls(m, weightsAreCold)
			if d.Band != nil {
				d.Band.Work += workInBand(d.Kernel)
			} else if use.Batch.IsUnit() {
				d.keepOnOneCore(m)
			}
		}
		if run[0].Sweep.TakesExamples() {
			fetchExamples(m, run)
		}
	}
}

// orderCalls nests the runtime's loops so that what is reused stays in the cache: a panel of large
// weights meets every row before the next is read, and a block of a long sum meets every tile.
func (d *draft) orderCalls(m *plan.Machine, weightsAreCold bool) {
	const fewRows = 256
	k, panels := d.Kernel, -1
	for _, operand := range k.InnerReads() {
		weights := k.Operands[operand]
		rows := terms(k) / reach(k, weights)
		if k.IsProduct() && weights.Panel.Width > 0 && (rows <= fewRows || reach(k, weights)*weights.Type.Size() > m.CacheShare) {
			// A single row waits for its weights, of which the last step of time has left the end in the cache.
			k.Alternates = rows == 1 && d.Sweep.TakesTime()
			if panels = weights.Panel.Axis; weightsAreCold && rows > 1 && d.Band == nil {
				d.fetchWeights(operand)
			}
		}
	}
	rank := func(i int) int {
		switch {
		case k.Axes[i].InBand > 0:
			return k.Axes[i].InBand - len(k.Axes) - 1
		case i == panels:
			return 0
		case k.Axes[i].IsReduced():
			return 1
		}
		return 2
	}
	k.Outer = slices.DeleteFunc(ir.AxesExcept(len(k.Axes)), func(i int) bool { return !k.Axes[i].IsOuter() })
	slices.SortStableFunc(k.Outer, func(i, j int) int { return cmp.Compare(rank(i), rank(j)) })
}

// keepOnOneCore stops threads from sharing a step for one example if moving its activations between their caches would eat the gain.
func (d *draft) keepOnOneCore(m *plan.Machine) {
	k, moved, seen := d.Kernel, 0, map[*buffer]bool{}
	for i, operand := range d.operands {
		if b := operand.buffer; b != nil && b.region == plan.Scratch && !seen[b] {
			moved, seen[b] = moved+min(reach(k, k.Operands[i]), b.size/b.element.Size()), true
		}
	}
	k.OneThread = k.IsProduct() && k.Cost.Times(terms(k)) < m.UsualCall+m.PerLane(m.OtherCore).Times(moved)
}

// workInBand is a kernel's Work, with a guess for each run-time length that its band does not loop over.
func workInBand(k *plan.Kernel) plan.Cycles {
	work := k.Work()
	for _, axis := range k.Axes {
		if axis.Varies() && axis.InBand == 0 {
			work = work.Times(likelySpan(axis))
		}
	}
	return work
}
