// Package lower turns groups into a plan: it writes each as scalar expressions in a loop nest, shapes the loops,
// cuts them into calls, and gives every buffer a place.
package lower

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/fuse"
	"github.com/netc/netc/passes/plan"
)

// draft is a step whose buffers have no addresses yet.
type draft struct {
	plan.Step
	stage    int
	operands []location // one that only counts has no buffer
}

// Use is what the runtime does with a program.
type Use struct {
	Training bool           // the weights change with every run
	Batch    ir.Dim         // what the batch axis has become
	External []*ir.Variable // the variables that the runtime must find, used or not
}

// Program plans a program whose groups are in order.
func Program(p ir.Program, f *fuse.Fusion, use Use) *plan.Program {
	m := newMemory(f, use)
	drafts := m.lowerGroups()
	markLifetimes(drafts)

	planned := &plan.Program{Sizes: m.allocate(len(drafts)), Batch: use.Batch.Size, Stages: []plan.Stage{{Name: "prepare"}}}
	for _, stage := range p {
		planned.Stages = append(planned.Stages, plan.Stage{Name: stage.Name})
	}
	planCalls(m.Machine, drafts, planned.Sizes, use)
	for _, d := range drafts {
		planned.Stages[d.stage].Steps = append(planned.Stages[d.stage].Steps, d.addressed())
	}
	for _, v := range m.declared {
		at := m.variables[v]
		planned.Variables = append(planned.Variables, plan.Variable{Variable: v, Address: at.address(), Layout: at.Layout})
	}
	return planned
}

// addressed returns the step, now that its buffers have their places.
func (d draft) addressed() plan.Step {
	for i, operand := range d.operands {
		d.Operands = append(d.Operands, operand.address())
		switch {
		case d.Operands[i].Region == plan.Banded:
			d.Kernel.Operands[i].Banded = true
		case operand.buffer == nil || !d.Sweep.TakesExamples():
		case operand.local:
			d.Kernel.Operands[i].Local = true
		case operand.region == plan.Scratch && d.Kernel.StoresTo(i):
			d.Operands[i].Region = plan.Sums
			if sum := (plan.Sum{Start: operand.start, Size: operand.size}); !slices.Contains(d.Sweep.Sums, sum) {
				d.Sweep.Sums = append(d.Sweep.Sums, sum)
			}
		}
	}
	return d.Step
}

// repeatsWith reports whether two steps are in one sweep or one band.
func (d draft) repeatsWith(other draft) bool {
	return d.Sweep != nil && d.Sweep == other.Sweep || d.Band != nil && d.Band == other.Band
}

func (m *memory) lowerGroups() (drafts []draft) {
	for _, g := range m.Groups() {
		if len(g.Results) == 0 {
			continue
		}
		for _, d := range m.lowerGroup(g) {
			// What clears a sum goes ahead of the sweep or the band that adds to it.
			at := len(drafts)
			for at > 0 && (d.Sweep != g.Sweep && drafts[at-1].Sweep == g.Sweep || d.Band != g.Band && drafts[at-1].Band == g.Band) {
				at--
			}
			drafts = slices.Insert(drafts, at, d)
		}
	}
	return drafts
}

func (m *memory) lowerGroup(g *fuse.Group) []draft {
	var drafts []draft
	b, at := m.newKernel(g, g.Domain()), g.ResultMap()
	b.time = g.TimeAxis()
	b.classifyAxes(at)
	for i, axis := range g.BandAxes {
		b.kernel.Axes[axis].InBand, b.kernel.Axes[axis].Block = i+1, g.Band.Axes[i].Block
	}
	for _, r := range g.Results {
		var to location
		switch _, housed := m.Home[r.Value]; {
		case r.Of != nil:
			to = m.locate(r.Of).through(r.At, len(r.Value.Shape))
		case housed || m.Shared[r.Value] || r.Value.IsAssignment():
			to = m.locate(r.Value)
		default:
			continue
		}
		if g.Accumulates {
			zero := m.newKernel(&fuse.Group{Stage: g.Stage}, r.Value.Shape)
			if r.Value.Shape.HasBatch() || g.Loop != nil {
				zero.group.Sweep = g.Sweep
			}
			if g.Loop != nil {
				zero.time = g.Loop.Time[r.Value]
			}
			zero.store(to, &ir.Node{Op: ir.Const}, ir.Identity(len(r.Value.Shape)))
			drafts = append(drafts, zero.finish("clear for "+g.Label()))
		}
		b.store(to, r.Value, at)
	}
	drafts = append(drafts, b.skipZeros()...)
	return append(drafts, b.finish(g.Label()))
}
