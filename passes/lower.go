package passes

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// draft is a step whose buffers have no addresses yet.
type draft struct {
	plan.Step
	stage    int
	operands []location // one that only counts has no buffer
}

// lower turns each group into a kernel, and then plans the memory.
func lower(u *unit) {
	u.findPrepared()
	m := newMemory(u)
	drafts := m.lowerGroups()
	markLifetimes(drafts)

	u.plan = &plan.Program{Sizes: m.allocate(len(drafts)), Batch: u.batch.Size, Stages: []plan.Stage{{Name: "prepare"}}}
	for _, stage := range u.program {
		u.plan.Stages = append(u.plan.Stages, plan.Stage{Name: stage.Name})
	}
	weightsAreCold := u.plan.Sizes[plan.Prepared] > 2*cacheShare || u.training && u.plan.Sizes[plan.Weights] > 2*cacheShare
	for _, d := range drafts {
		for i, operand := range d.operands {
			d.Operands = append(d.Operands, operand.address())
			if operand.buffer != nil && operand.local {
				d.Kernel.Operands[i].Local = true
			}
		}
		if d.Kernel != nil {
			orderCalls(d.Kernel, weightsAreCold)
		}
		u.plan.Stages[d.stage].Steps = append(u.plan.Stages[d.stage].Steps, d.Step)
	}
	for _, v := range m.declared {
		at := m.variables[v]
		u.plan.Variables = append(u.plan.Variables, plan.Variable{Variable: v, Address: at.address(), Layout: at.Layout})
	}
}

func (l location) address() plan.Address {
	if l.buffer == nil {
		return plan.Address{Region: plan.Settings}
	}
	return plan.Address{Region: l.region, Start: l.start, Offset: l.offset}
}

// findPrepared marks the values of prepareStage that outlive it.
func (u *unit) findPrepared() {
	u.prepared = map[*ir.Node]bool{}
	for _, g := range u.groups {
		for _, rd := range g.reads {
			for n := rd.node; n != nil && g.stage != prepareStage; n = u.home[n].of {
				u.prepared[n] = true
			}
		}
	}
}

func (m *memory) lowerGroups() (drafts []draft) {
	start := 0 // of the present sweep, ahead of which its sums are cleared
	for i, g := range m.groups {
		if g.sweep == nil || i == 0 || g.sweep != m.groups[i-1].sweep {
			start = len(drafts)
		}
		if len(g.results) == 0 {
			continue
		}
		for _, d := range m.lowerGroup(g) {
			if d.Sweep == nil {
				drafts, start = slices.Insert(drafts, start, d), start+1
			} else {
				drafts = append(drafts, d)
			}
		}
	}
	return drafts
}

// markLifetimes records when each buffer is in use. What one step of a sweep uses, they all may.
func markLifetimes(drafts []draft) {
	for first, end := 0, 0; first < len(drafts); first = end {
		sweep := drafts[first].Sweep
		for end++; sweep != nil && end < len(drafts) && drafts[end].Sweep == sweep; {
			end++
		}
		for _, d := range drafts[first:end] {
			for _, operand := range d.operands {
				if b := operand.buffer; b != nil {
					b.first, b.last = min(b.first, first), max(b.last, end-1)
					b.local = sweep != nil && b.region == plan.PerExample && !b.external && b.first == first
				}
			}
		}
	}
}

func (m *memory) lowerGroup(g *group) []draft {
	var drafts []draft
	b, at := m.newKernel(g, g.domain()), ir.Identity(len(g.domain()))
	if len(g.reductions) > 0 {
		at = g.reductions[0].ResultMap()
	}
	b.classifyAxes(at)
	for _, r := range g.results {
		var to location
		switch _, housed := m.home[r.value]; {
		case r.of != nil:
			to = m.locate(r.of).through(r.at, len(r.value.Shape))
		case housed || m.shared[r.value] || isAssignment(r.value):
			to = m.locate(r.value)
		default:
			continue
		}
		if g.accumulates {
			zero := m.newKernel(&group{stage: g.stage}, r.value.Shape)
			if r.value.Shape.HasBatch() {
				zero.group.sweep = g.sweep
			}
			zero.store(to, &ir.Node{Op: ir.Const}, ir.Identity(len(r.value.Shape)))
			drafts = append(drafts, zero.finish("clear for "+g.label()))
		}
		b.store(to, r.value, at)
	}
	drafts = append(drafts, b.skipZeros()...)
	return append(drafts, b.finish(g.label()))
}

// kernelBuilder inlines the nodes of a group into scalar expressions.
type kernelBuilder struct {
	*memory
	group    *group
	domain   ir.Shape
	kernel   plan.Kernel
	operands []location
	exprs    map[exprKey]int
}

type exprKey struct {
	node  *ir.Node
	index string
}

func (m *memory) newKernel(g *group, domain ir.Shape) *kernelBuilder {
	b := &kernelBuilder{memory: m, group: g, domain: domain, exprs: map[exprKey]int{}}
	b.kernel = plan.Kernel{Accumulates: g.accumulates, Training: m.training}
	for _, dim := range domain {
		b.kernel.Axes = append(b.kernel.Axes, plan.Axis{Dim: dim})
	}
	return b
}

func (b *kernelBuilder) classifyAxes(at ir.Map) {
	if len(b.group.reductions) == 0 {
		return
	}
	n := b.group.reductions[0]
	for i := range b.kernel.Axes {
		switch target := indexedBy(at, i); {
		case target >= 0 && at[target:target+1].Overlaps(b.domain),
			target < 0 && n.Op == ir.Scatter && slices.Contains(varyingAxes(n.Args[1]), i):
			b.kernel.Axes[i].Kind = plan.Overlapping
		case target < 0:
			b.kernel.Axes[i].Kind = plan.Reduced
		}
	}
}

func (b *kernelBuilder) store(to location, n *ir.Node, at ir.Map) {
	store := plan.Store{Expr: b.value(n, at), Access: b.access(to, at)}
	if n.Op == ir.Scatter && b.group.accumulates {
		store.Via, store.Scale = b.indices(n, ir.Identity(len(b.domain))), to.Strides[n.Axis]
	}
	b.kernel.Stores = append(b.kernel.Stores, store)
}

func (b *kernelBuilder) access(l location, at ir.Map) plan.Access {
	l = l.through(at.Within(b.domain), len(b.domain))
	i := slices.IndexFunc(b.operands, func(known location) bool {
		return known.buffer == l.buffer && known.offset == l.offset && slices.Equal(known.Strides, l.Strides)
	})
	if i < 0 {
		i, b.operands = len(b.operands), append(b.operands, l)
	}
	return plan.Access{Operand: i}
}

// load returns the access to a stored value, or to a view of one.
func (b *kernelBuilder) load(n *ir.Node, at ir.Map) plan.Access {
	source := throughView(n, at, b.domain)
	return b.access(b.locate(source.Node), source.At)
}

// indices returns the operand that holds the indices of a Gather or a Scatter.
func (b *kernelBuilder) indices(n *ir.Node, at ir.Map) int { return b.load(n.Args[1], at).Operand }

func (b *kernelBuilder) emit(e plan.Expr) int {
	b.kernel.Exprs = append(b.kernel.Exprs, e)
	return len(b.kernel.Exprs) - 1
}

// value returns the expression for n[at(i)] at each point i of the kernel.
func (b *kernelBuilder) value(n *ir.Node, at ir.Map) int {
	key := exprKey{n, fmt.Sprint(at.Within(b.domain))}
	if _, known := b.exprs[key]; !known {
		b.exprs[key] = b.inline(n, at)
	}
	return b.exprs[key]
}

func (b *kernelBuilder) inline(n *ir.Node, at ir.Map) int {
	rank := len(b.domain)
	e := plan.Expr{Op: n.Op, Type: n.Type}
	switch {
	case n.Op == ir.Const:
		e.Value = n.Value
	case n.Op == ir.Read, b.isRoot[n] && b.producer[n] != b.group:
		e.Op, e.Access = ir.Read, b.load(n, at)
	case n.Op == ir.Index:
		count := n.Maps[0][0].After(at.Within(b.domain), rank)
		e.Value, e.Access = float64(count.Offset), b.access(location{Layout: plan.Layout{Strides: count.Steps}}, ir.Identity(rank))
	case n.Op == ir.View:
		return b.value(n.Args[0], n.Maps[0].After(at, rank))
	case n.Op == ir.Copy:
		return b.value(n.Args[0], at)
	case n.Op == ir.Gather:
		source := throughView(n.Args[0], ir.Identity(len(n.Args[0].Shape)), n.Args[0].Shape)
		from := b.locate(source.Node).through(source.At, len(n.Args[0].Shape))
		e.Op, e.Access = ir.Read, b.access(from, n.Maps[0].After(at, rank))
		e.Via, e.Scale = b.indices(n, at), from.Strides[n.Axis]
	case n.Op == ir.Contract:
		factors := []int{b.value(n.Args[0], n.Maps[0]), b.value(n.Args[1], n.Maps[1])}
		e.Op, e.Args = ir.Sum, []int{b.emit(plan.Expr{Op: ir.Mul, Args: factors})}
	case n.Op.IsReduction():
		if e.Args = []int{b.value(n.Args[0], ir.Identity(rank))}; n.Op == ir.Scatter {
			e.Op = ir.Sum
		}
	default:
		for _, arg := range n.Args {
			e.Args = append(e.Args, b.value(arg, at))
		}
	}
	return b.emit(e)
}

func (b *kernelBuilder) finish(label string) draft {
	k := &b.kernel
	for _, operand := range b.operands {
		k.Operands = append(k.Operands, plan.Operand{Layout: operand.Layout})
	}
	shapeLoops(k, cmp.Or(b.group.sweep, &plan.Sweep{}).Examples)
	return draft{plan.Step{Label: label, Kernel: k, Sweep: b.group.sweep}, b.group.stage, b.operands}
}
