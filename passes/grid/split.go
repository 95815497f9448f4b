package grid

import (
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// split has a part store its sums in several pieces, with its results in the order of some axes.
// It returns the part that adds up the pieces and does the rest.
func (s *scheduler) split(p *Part, pieces int, results []int) (finish *Part) {
	finish = partOf(&p.Step)
	for i, axis := range finish.Kernel.Axes {
		if axis.Kind != plan.Parallel {
			finish.Kernel.Axes[i] = plan.Axis{Dim: ir.Dim{Size: 1}}
		}
	}
	p.Split = p.addAxis(ir.Dim{Size: pieces}, plan.Parallel)
	finish.addAxis(ir.Dim{Size: pieces}, plan.Reduced)

	k := p.Kernel
	strides, length := make([]int, len(k.Axes)), 1
	batch := slices.IndexFunc(k.Axes, isExample)
	for _, axis := range slices.Backward(append([]int{p.Split}, results...)) {
		if axis != batch {
			strides[axis] = length
			length *= k.Axes[axis].Size
		}
	}
	length = ints.RoundUp(length, plan.EachBytes/ir.Float.Size())
	region, examples := plan.Scratch, 1
	if batch >= 0 {
		region, examples = plan.PerExample, s.plan.Batch
		strides[batch] = length
	}

	sums, bytes := p.Reductions(), length*ir.Float.Size()
	buffers := s.partials.take(region, len(sums), bytes, examples)
	k.Stores = nil
	for i, sum := range sums {
		t, at := k.Exprs[sum].Type, plan.Address{Buffer: buffers[i]}
		k.Stores = append(k.Stores, plan.Store{Access: p.addOperand(at, t, slices.Clone(strides)), Expr: sum})
		piece := finish.read(finish.addOperand(at, t, slices.Clone(strides)), t)
		finish.Kernel.Exprs[sum].Args = []int{piece}
	}
	p.Prune()
	finish.Prune()
	return finish
}

// isExample reports whether each point of an axis gives the results of one example.
func isExample(axis plan.Axis) bool { return axis.Kind == plan.Parallel && axis.Symbol == ir.BatchSize }

// partials hands out memory for the pieces of sums, behind what the plan has. It goes round a ring,
// so that sums seldom wait for each other and yet a deep net needs little.
type partials struct {
	before, sizes [plan.Regions]int
	next          [plan.Regions]int // beyond before
}

func (m *partials) take(region plan.Region, count, bytes, examples int) (buffers []*plan.Buffer) {
	const ring = 64 << 20
	if m.next[region]*examples > ring {
		m.next[region] = 0
	}
	for range count {
		buffers = append(buffers, &plan.Buffer{Region: region, Start: m.before[region] + m.next[region], Size: bytes})
		m.next[region] += bytes
	}
	m.sizes[region] = max(m.sizes[region], m.before[region]+m.next[region])
	return buffers
}
