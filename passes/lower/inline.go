package lower

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/fuse"
	"github.com/netc/netc/passes/plan"
	"github.com/netc/netc/passes/tile"
)

// kernelBuilder inlines the nodes of a group into scalar expressions.
type kernelBuilder struct {
	*lowerer
	group    *fuse.Group
	domain   ir.Shape
	in       *plan.Loop
	along    []int // the axis of the domain that each of the enclosing loops' is
	kernel   plan.Kernel
	operands []location
	exprs    map[exprKey]int
}

type exprKey struct {
	node  *ir.Node
	index string
}

func (l *lowerer) newKernel(g *fuse.Group, in *tile.Loop) *kernelBuilder {
	b := &kernelBuilder{lowerer: l, group: g, domain: g.Domain(), in: l.loops[in], exprs: map[exprKey]int{}}
	b.kernel = plan.Kernel{Accumulates: g.Accumulates, Training: l.Training}
	for _, dim := range b.domain {
		b.kernel.Axes = append(b.kernel.Axes, plan.Axis{Dim: dim})
	}
	for loop := in; loop != nil; loop = loop.In {
		b.along = slices.Concat(loop.Along[g], b.along)
	}
	return b
}

func (b *kernelBuilder) classifyAxes(at ir.Map) {
	if len(b.group.Reductions) == 0 {
		return
	}
	n := b.group.Reductions[0]
	for i := range b.kernel.Axes {
		switch target := at.IndexedBy(i); {
		case target >= 0 && at[target:target+1].Overlaps(b.domain),
			target < 0 && n.Op == ir.Scatter && slices.Contains(ir.ChangingAxes(n.Args[1]), i):
			b.kernel.Axes[i].Kind = plan.Overlapping
			if b.machine.IsGPU {
				b.kernel.Axes[i].Window = target + 1
			}
		case target < 0:
			b.kernel.Axes[i].Kind = plan.Reduced
		}
	}
}

func (b *kernelBuilder) store(to location, n *ir.Node, at ir.Map) {
	store := plan.Store{Expr: b.value(n, at), Access: b.access(to, at)}
	if n.Op == ir.Scatter && b.group.Accumulates {
		store.Via = b.indices(n, ir.Identity(len(b.domain)))
		store.Scale = to.Strides[n.Axis]
		b.kernel.Choices = n.Shape[n.Axis]
	}
	b.kernel.Stores = append(b.kernel.Stores, store)
}

// access reaches a location through an operand that walks alike, where there is no reduction whose loops would tell them apart.
func (b *kernelBuilder) access(l location, at ir.Map) plan.Access {
	l = l.through(at.Within(b.domain), len(b.domain))
	i := b.operandFor(l, len(b.group.Reductions) == 0)
	return plan.Access{Operand: i, Offset: l.offset - b.operands[i].offset}
}

func (b *kernelBuilder) operandFor(l location, anyOffset bool) int {
	i := slices.IndexFunc(b.operands, func(known location) bool {
		walksAlike := known.buffer == l.buffer && known.element == l.element && slices.Equal(known.Strides, l.Strides)
		return walksAlike && (anyOffset || known.offset == l.offset)
	})
	if i < 0 {
		i = len(b.operands)
		b.operands = append(b.operands, l)
	}
	return i
}

// find returns where a stored value lies, or a view of one.
func (b *kernelBuilder) find(n *ir.Node) location {
	source := n.Viewed()
	if source.Op == ir.Pack {
		return b.find(source.Args[0]).asWords(source.Node).through(source.At, len(n.Shape))
	}
	if source.Op != ir.Read && !b.Shared[source.Node] {
		panic("passes: no kernel stores " + source.String())
	}
	return b.locate(source.Node).through(source.At, len(n.Shape))
}

// indices returns the operand that holds the indices of a Gather or a Scatter.
func (b *kernelBuilder) indices(n *ir.Node, at ir.Map) int {
	return b.operandFor(b.find(n.Args[1]).through(at.Within(b.domain), len(b.domain)), false)
}

func (b *kernelBuilder) emit(e plan.Expr) int {
	b.kernel.Exprs = append(b.kernel.Exprs, e)
	return len(b.kernel.Exprs) - 1
}

// value returns the expression for n[at(i)] at each point i of the kernel.
func (b *kernelBuilder) value(n *ir.Node, at ir.Map) int {
	key := exprKey{n, b.indexKey(at)}
	expr, known := b.exprs[key]
	if !known {
		expr = b.inline(n, at)
		b.exprs[key] = expr
	}
	return expr
}

// indexKey is equal for maps that agree at every point of the kernel.
func (b *kernelBuilder) indexKey(at ir.Map) string {
	key := make([]byte, 0, 128)
	for _, a := range at {
		key = binary.AppendVarint(key, int64(a.Offset))
		for axis, dim := range b.domain {
			if !dim.IsUnit() {
				key = binary.AppendVarint(key, int64(a.Steps[axis]))
			}
		}
	}
	return string(key)
}

func (b *kernelBuilder) inline(n *ir.Node, at ir.Map) int {
	rank := len(b.domain)
	e := plan.Expr{Op: n.Op, Type: n.Type}
	switch {
	case n.Op == ir.Const:
		e.Value = n.Value
	case n.Op == ir.Read, n.Op == ir.Pack, b.IsRoot[n] && !b.group.Computes(n):
		e.Op, e.Access = ir.Read, b.access(b.find(n), at)
	case n.Op == ir.Index:
		count := n.Maps[0][0].After(at.Within(b.domain), rank)
		counter := location{Layout: plan.Layout{Strides: count.Steps}}
		e.Value = float64(count.Offset)
		e.Access = b.access(counter, ir.Identity(rank))
	case n.Op == ir.View:
		return b.value(n.Args[0], n.Maps[0].After(at, rank))
	case n.Op.OnlyMoves():
		return b.value(n.Args[0], at)
	case n.Op == ir.Gather:
		from := b.find(n.Args[0])
		e.Op = ir.Read
		e.Access = b.access(from, n.Maps[0].After(at, rank))
		e.Via, e.Scale = b.indices(n, at), from.Strides[n.Axis]
		if rows := n.Args[0].Shape[n.Axis]; rows.Symbol == ir.Static && rows.Size <= plan.ShortTable*b.machine.Lanes() {
			e.Choices = rows.Size
		}
	case n.Op == ir.Contract:
		b.kernel.IsPaired = n.IsPaired
		factors := []int{b.value(n.Args[0], n.Maps[0]), b.value(n.Args[1], n.Maps[1])}
		e.Op = ir.Sum
		e.Args = []int{b.emit(plan.Expr{Op: ir.Mul, Type: n.Type, Args: factors})}
	case n.Op.IsReduction():
		e.Args = []int{b.value(n.Args[0], ir.Identity(rank))}
		if n.Op == ir.Scatter {
			e.Op = ir.Sum
		}
	default:
		for _, arg := range n.Args {
			e.Args = append(e.Args, b.value(arg, at))
		}
	}
	return b.emit(e)
}

func (b *kernelBuilder) finish() *plan.Step {
	k := new(b.kernel) // a copy, so that the plan does not keep the graph alive
	step := &plan.Step{Label: b.group.Label(), In: b.in, Kernel: k}
	for _, operand := range b.operands {
		k.Operands = append(k.Operands, operand.operand())
		step.Operands = append(step.Operands, operand.address(b.along...))
	}
	confine(k, b.in, b.along)
	shapeLoops(b.machine, k)
	return step
}

// confine leaves a kernel one block of each axis that the loops around it take.
func confine(k *plan.Kernel, in *plan.Loop, along []int) {
	if in == nil {
		return
	}
	first := len(along) - len(in.Axes)
	confine(k, in.In, along[:first])
	for i, taken := range in.Axes {
		if along[first+i] < 0 {
			continue // it lacks a band's keys
		}
		switch axis := &k.Axes[along[first+i]]; {
		case in.IsBand(i): // each turn has a length of its own, which the kernel may cut further
			axis.Within = first + i + 1
			axis.Symbol = cmp.Or(axis.Symbol, ir.NonzeroCount)
		case in.IsRecurrence():
			axis.Dim = ir.Dim{Size: 1}
		case in.IsOverBatch(): // the kernel may cut its few examples further
			axis.Within, axis.Size = first+i+1, taken.Block
		default:
			axis.Within, axis.Block = first+i+1, taken.Block
		}
	}
}
