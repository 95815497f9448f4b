package passes

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/simplify"
)

// foldLinear moves scales, shifts and whole linear layers into the weights of a contraction.
// That folds batch norm. It serves only programs whose weights hold still.
func foldLinear(p ir.Program) ir.Program {
	f := folder{uses: p.Uses(), fixed: ir.Fixed{}, forms: map[*ir.Node]linearForm{}, hasOneUser: map[*ir.Node]bool{}}
	return p.Rewrite(func(g *ir.Graph, old *ir.Node, args []*ir.Node) *ir.Node {
		f.Builder = simplify.Builder{Graph: g}
		for k, arg := range args {
			f.hasOneUser[arg] = f.uses[old.Args[k]] == 1
		}
		form, ok := f.fold(old, args)
		if !ok {
			return nil
		}
		if f.uses[old] == 1 {
			f.forms[old] = form
		}
		return f.Apply(ir.Add, form.product, form.shift)
	})
}

// linearForm is product + shift, where the product's second operand and the shift are fixed.
type linearForm struct{ product, shift *ir.Node }

type folder struct {
	simplify.Builder
	uses  map[*ir.Node]int
	fixed ir.Fixed
	forms map[*ir.Node]linearForm // of the old nodes that have a single user

	hasOneUser map[*ir.Node]bool // of the new nodes
}

// isFixed looks through the broadcast that gives a value the batch axis.
func (f *folder) isFixed(n *ir.Node) bool {
	return n.Op == ir.Const || f.fixed.Has(n) || n.Op == ir.View && f.fixed.Has(n.Args[0])
}

func (f *folder) fold(old *ir.Node, args []*ir.Node) (linearForm, bool) {
	if old.Op != ir.Contract && (old.Op < ir.Add || old.Op > ir.Div) {
		return linearForm{}, false
	}
	x := 0
	if f.isFixed(args[0]) && old.Op != ir.Sub && old.Op != ir.Div {
		x = 1
	}
	other := args[1-x]
	if f.isFixed(args[x]) || !f.isFixed(other) {
		return linearForm{}, false
	}
	form, ok := f.forms[old.Args[x]]
	switch old.Op {
	case ir.Contract:
		input := ir.Operand{Node: args[x], At: old.Maps[x]}
		weights := ir.Operand{Node: other, At: old.Maps[1-x]}
		if !ok {
			bare := f.withoutScale(input.Node)
			input.Node = bare.value
			weights.Node = f.Apply(ir.Mul, other, f.Graph.Splat(other, bare.factor))
		}
		product := f.Graph.Contract(old.Domain, input, weights, old.Shape, old.ResultMap())
		if ok && isDense(product) && isDense(form.product) {
			return f.collapse(form, product), true
		}
		return linearForm{product, f.Graph.Splat(product, 0)}, true
	case ir.Add, ir.Sub:
		if ok {
			form.shift = f.Apply(old.Op, form.shift, other)
		}
		return form, ok
	}
	if !ok {
		return form, false
	}
	return f.scale(form, old.Op, other)
}

// scale multiplies or divides the weights, if the factor varies only along axes that they have.
func (f *folder) scale(form linearForm, op ir.Op, factor *ir.Node) (linearForm, bool) {
	domain, weights := form.product.Domain, form.product.Operand(1)
	used := weights.At.Used(len(domain))
	spread := f.View(factor, domain, form.product.ResultMap())
	weightsLack := func(axis int) bool { return !weights.At.Uses(axis) }
	if weights.At.Overlaps(domain) || slices.ContainsFunc(ir.ChangingAxes(spread), weightsLack) {
		return form, false
	}
	scaled := f.Apply(op, f.Narrow(f.View(weights.Node, domain, weights.At), used), f.Narrow(spread, used))
	weights = ir.Operand{Node: scaled, At: ir.Select(len(domain), used...)}
	product := f.Graph.Contract(domain, form.product.Operand(0), weights, form.product.Shape, form.product.ResultMap())
	if form.shift.Is(0) {
		return linearForm{product, form.shift}, true
	}
	return linearForm{product, f.Apply(op, form.shift, factor)}, true
}

// isDense reports whether a contraction multiplies the last axis of its first operand by a matrix.
func isDense(n *ir.Node) bool {
	x, rank := n.Args[0], len(n.Shape)
	if rank == 0 || len(x.Shape) != rank || len(n.Domain) != rank+1 || !x.Shape[:rank-1].Equal(n.Shape[:rank-1]) {
		return false
	}
	_, wholeInput := n.Maps[0].Inverse(n.Domain, x.Shape)
	_, wholeResult := n.ResultMap().Inverse(n.Domain, n.Shape)
	if !wholeInput || !wholeResult || !n.Maps[0][:rank-1].Equal(n.ResultMap()[:rank-1]) {
		return false
	}
	features := ir.Map{n.ResultMap()[rank-1], n.Maps[0][rank-1]}
	return !features[0].Equal(features[1]) && slices.Equal(features.Used(rank+1), n.Maps[1].Used(rank+1))
}

// matrix returns a dense contraction's weights as [out, in].
func (f *folder) matrix(n *ir.Node) *ir.Node {
	last := len(n.Shape) - 1
	shape := ir.Shape{n.Shape[last], n.Args[0].Shape[last]}
	back, _ := ir.Map{n.ResultMap()[last], n.Maps[0][last]}.Inverse(n.Domain, shape)
	return f.View(n.Args[1], shape, n.Maps[1].After(back, 2))
}

// collapse merges two dense layers in a row, unless the first is a bottleneck that saves work.
func (f *folder) collapse(first linearForm, second *ir.Node) linearForm {
	w1, w2 := f.matrix(first.product), f.matrix(second)
	last := len(second.Shape) - 1
	shiftsRows := slices.ContainsFunc(ir.ChangingAxes(first.shift), func(axis int) bool { return axis != last })
	isBottleneck := w2.Shape[0].Size*w1.Shape[1].Size > w1.Shape.Len()+w2.Shape.Len()
	if shiftsRows || isBottleneck {
		return linearForm{second, f.Graph.Splat(second, 0)}
	}
	merged := f.Graph.Transpose(f.dense(f.Graph.Transpose(w1, 1, 0), w2), 1, 0)
	bias := f.dense(f.Narrow(first.shift, []int{last}), w2)
	return linearForm{f.dense(first.product.Args[0], merged), f.Graph.Broadcast(bias, second.Shape)}
}

// dense returns x·wᵀ.
func (f *folder) dense(x, w *ir.Node) *ir.Node {
	rank := len(x.Shape)
	shape := x.Shape.With(rank-1, w.Shape[0].Size)
	domain := append(slices.Clone(shape), w.Shape[1])
	input := x.Through(ir.Dropping(rank+1, rank-1), domain)
	weights := w.Through(ir.Select(rank+1, rank-1, rank), domain)
	return f.Graph.Contract(domain, input, weights, shape, ir.Select(rank+1, ir.AllAxes(rank)...))
}
