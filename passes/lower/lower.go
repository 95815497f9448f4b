// Package lower turns a nest of groups into a plan: it writes each group as scalar expressions over some axes,
// shapes those, cuts them into calls, and gives every buffer a place.
package lower

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/fuse"
	"github.com/netc/netc/passes/plan"
	"github.com/netc/netc/passes/tile"
)

// Use is what the runtime does with a program.
type Use struct {
	Training bool           // the weights change with every run
	Batch    ir.Dim         // what the batch axis has become
	Longest  []int          // of each run-time length
	External []*ir.Variable // the variables that the runtime must find, used or not
}

type lowerer struct {
	*tile.Nest
	Use
	machine *plan.Machine
	loops   map[*tile.Loop]*plan.Loop
	memory
}

// Program plans a nest.
func Program(nest *tile.Nest, m *plan.Machine, use Use) *plan.Program {
	l := &lowerer{Nest: nest, Use: use, machine: m, loops: map[*tile.Loop]*plan.Loop{}, memory: newMemory(nest.Fusion)}
	for _, v := range use.External {
		l.variable(v) // first, so that those that several programs share have the same places in each
	}
	p := &plan.Program{Batch: use.Batch.Size, Longest: use.Longest}
	for i, body := range nest.Bodies {
		p.Stages = append(p.Stages, plan.Stage{Name: nest.Stages[i].Name, Body: l.body(body, nil)})
	}
	for _, v := range l.declared {
		at := l.variables[v]
		p.Variables = append(p.Variables, plan.Variable{Variable: v, Address: at.address(), Layout: at.Layout})
	}
	allocate(p, m, l.buffers)
	l.planCalls(p)
	l.shareProducts(p)
	useTiles(m, p)
	return p
}

func (l *lowerer) body(nodes []tile.Node, in *tile.Loop) (body []plan.Node) {
	for _, node := range nodes {
		if node.Loop != nil {
			body = append(body, l.loop(node.Loop))
		} else {
			body = append(body, l.group(node.Group, in)...)
		}
	}
	return body
}

func (l *lowerer) loop(from *tile.Loop) *plan.Loop {
	loop := &plan.Loop{In: l.loops[from.In], Axes: slices.Clone(from.Axes), Reversed: from.Reversed, Band: from.Band}
	for i, axis := range loop.Axes {
		if axis.Symbol == ir.BatchSize && loop.In.IsOverBatch() {
			loop.Axes[i].Within = 1
		}
	}
	l.loops[from] = loop
	loop.Body = l.body(from.Body, from)
	for _, step := range plan.Steps(loop.Body) {
		if step.Kernel == nil {
			continue
		}
		loop.Work += workInLoop(step.Kernel)
		if loop.IsOverBatch() {
			findSums(loop, step)
		}
	}
	return loop
}

// workInLoop is the work of a kernel in all the turns for one example, with a guess for each run-time length that no loop takes.
func workInLoop(k *plan.Kernel) plan.Cycles {
	work := k.Cost
	for _, axis := range k.Axes {
		switch {
		case axis.Symbol == ir.Static, axis.Symbol == ir.NonzeroCount && axis.Within > 0:
			work = work.Times(axis.Size)
		case axis.Varies() && axis.Within == 0:
			work = work.Times(likelySpan(axis))
		}
	}
	return work
}

// findSums notes what a step in a loop over the batch stores without a batch axis.
func findSums(loop *plan.Loop, step *plan.Step) {
	for i, operand := range step.Operands {
		if operand.Region == plan.Scratch && step.Kernel.StoresTo(i) {
			step.Operands[i].IsPartial = true
			if !slices.Contains(loop.Sums, operand.Buffer) {
				loop.Sums = append(loop.Sums, operand.Buffer)
			}
		}
	}
}

func (l *lowerer) group(g *fuse.Group, in *tile.Loop) []plan.Node {
	b, at := l.newKernel(g, in), g.ResultMap()
	if g.IsRoutine() {
		return []plan.Node{b.routine(g.Results[0].Value)}
	}
	b.classifyAxes(at)
	for _, r := range g.Results {
		switch _, housed := l.Home[r.Value]; {
		case r.Of != nil:
			b.store(l.locatePart(r.Part, len(r.Value.Shape)), r.Value, at)
		case housed || l.Shared[r.Value] || r.Value.IsAssignment():
			b.store(l.locate(r.Value), r.Value, at)
		}
	}
	if g.Behind.Length.Varies() {
		return []plan.Node{b.farMargin()}
	}
	scan := b.skipZeros()
	step := b.finish()
	b.noteSparsity(step.Kernel)
	return append(scan, step)
}

// farMargin finishes the step that fills what lies behind a run-time length. Its only operand moves with that.
func (b *kernelBuilder) farMargin() *plan.Step {
	step := b.finish()
	behind := b.group.Behind
	padded := b.locate(b.group.Results[0].Of)
	at := &step.Operands[0]
	at.Length = behind.Length
	at.PerElement = padded.Strides[behind.Axis] * padded.element.Size()
	at.Offset -= at.Length.Size * at.PerElement
	return step
}
