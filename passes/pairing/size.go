package pairing

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// size says that a value is about its centre, give or take its spread. Both depend only on weights.
// No input takes the value further than the spread times the root of the features of each layer on the way.
type size struct {
	centre, spread *ir.Node
	isGate         bool // it cannot leave that range
	isMasked       bool // whole rows of it may be 0
}

// isShifted reports whether a bias has been added, and no mask has followed. No row is then far below its size.
func (s *size) isShifted() bool { return s.centre.Op != ir.Const && !s.isMasked }

// mapped returns the size with a change made to both its parts, or nil if that gives nil.
func (s *size) mapped(change func(*ir.Node) *ir.Node) *size {
	centre, spread := change(s.centre), change(s.spread)
	if centre == nil || spread == nil {
		return nil
	}
	return &size{centre, spread, s.isGate, s.isMasked}
}

func (s *size) masked(isMasked bool) *size { return &size{s.centre, s.spread, s.isGate, isMasked} }

func (r rewriter) magnitude(s *size) *ir.Node {
	return r.Apply(ir.Add, r.Apply(ir.Abs, s.centre), s.spread)
}

// sizeOf returns that of an old node, given its new arguments, or nil.
func (r rewriter) sizeOf(old *ir.Node, args []*ir.Node) *size {
	if isNormalised(old) {
		return &size{centre: r.Graph.Splat(old, 0), spread: r.Graph.Splat(old, 1)}
	}
	if old.Type != ir.Float || !slices.ContainsFunc(old.Args, func(arg *ir.Node) bool { return r.sizes[arg] != nil }) {
		return nil
	}
	if old.Op == ir.View || old.Op == ir.Place || old.Op == ir.Append || old.Op == ir.Where {
		return r.sizeOfMoved(old)
	}
	of, centres := make([]*size, len(args)), make([]*ir.Node, len(args))
	for k, arg := range args {
		of[k] = r.sizes[old.Args[k]]
		if of[k] == nil && arg.Type == ir.Float && (arg.Op == ir.Const || r.fixed.Has(arg.BeneathViews())) {
			of[k] = &size{centre: arg, spread: r.Graph.Splat(arg, 0), isGate: true}
		}
		if of[k] == nil {
			return nil
		}
		centres[k] = of[k].centre
	}
	result := r.spreadOf(old, of[0], of[len(of)-1])
	if result == nil {
		return nil
	}
	result.isMasked = of[0].isMasked || of[len(of)-1].isMasked
	if old.Op == ir.Mul && (centres[0].Is(0) || centres[1].Is(0)) { // weights are finite
		result.centre = r.Graph.Splat(old, 0)
	} else {
		result.centre = r.Like(old, centres...)
	}
	return result
}

// sizeOfMoved returns that of an old node whose elements are those of a value of known size, or nil.
func (r rewriter) sizeOfMoved(old *ir.Node) *size {
	switch x := r.sizes[old.Args[0]]; {
	case old.Op == ir.View:
		return x.mapped(func(part *ir.Node) *ir.Node { return r.Like(old, part) })
	case old.IsCovered() && len(old.Args) == 1:
		return x.mapped(func(part *ir.Node) *ir.Node { return r.placed(part, old.Shape, old.Maps[0]) })
	case old.Op == ir.Append:
		return x.mapped(func(part *ir.Node) *ir.Node { return r.atEveryStep(old, part) })
	case old.Op == ir.Where && isBlank(old.Args[1]):
		return r.sizes[old.Args[2]].masked(true)
	case old.Op == ir.Where && isBlank(old.Args[2]):
		return r.sizes[old.Args[1]].masked(true)
	}
	return nil
}

// isBlank reports whether n is what a mask puts in place of a value: 0, or NaN, which has no digits to lose.
func isBlank(n *ir.Node) bool { return n.Op == ir.Const && (n.Value == 0 || math.IsNaN(n.Value)) }

// atEveryStep extends the size of a stream's new steps to its whole history, if it is the same at each. Else it is nil.
func (r rewriter) atEveryStep(history, x *ir.Node) *ir.Node {
	changing := ir.ChangingAxes(x)
	if slices.Contains(changing, history.Axis) {
		return nil
	}
	return r.View(r.Narrow(x, changing), history.Shape, ir.Select(len(history.Shape), changing...))
}

// spreadOf returns the size of an operation of x, or of x and y, without its centre.
func (r rewriter) spreadOf(n *ir.Node, x, y *size) *size {
	isGate := x.isGate && y.isGate
	switch n.Op {
	case ir.Neg:
		return &size{spread: x.spread, isGate: isGate}
	case ir.Tanh, ir.Sigmoid, ir.Erf:
		return &size{spread: r.Apply(ir.Min, x.spread, r.Graph.Splat(n, 1)), isGate: true}
	case ir.Add, ir.Sub, ir.Max, ir.Min:
		return &size{spread: r.Apply(ir.Add, x.spread, y.spread), isGate: isGate}
	case ir.Div:
		if y.spread.Is(0) {
			return &size{spread: r.Apply(ir.Div, x.spread, r.Apply(ir.Abs, y.centre)), isGate: isGate}
		}
	case ir.Mul:
		return &size{spread: r.spreadOfProduct(x, y), isGate: isGate}
	}
	return nil
}

// spreadOfProduct takes a gate only to pass on more or less of the other factor's spread. So a unit that a large
// bias has shut off stays small.
func (r rewriter) spreadOfProduct(x, y *size) *ir.Node {
	if x.spread.Is(0) || x.isGate && !y.isGate {
		x, y = y, x
	}
	spread := r.Apply(ir.Mul, x.spread, r.magnitude(y))
	if y.spread.Is(0) || y.isGate && !x.isGate {
		return spread
	}
	return r.Apply(ir.Add, spread, r.Apply(ir.Mul, r.Apply(ir.Abs, x.centre), y.spread))
}

// isNormalised reports whether n is x / √(mean(x²) + ε), or x times the inverse of that root.
func isNormalised(n *ir.Node) bool {
	if n.Op != ir.Mul && n.Op != ir.Div {
		return false
	}
	x, root := n.Args[0], n.Args[1].Viewed()
	arg := func(of ir.Operand, k int) ir.Operand { return of.Args[k].Through(of.At, n.Shape) }
	if n.Op == ir.Mul {
		if root.Op != ir.Div || !root.Args[0].Is(1) {
			return false
		}
		root = arg(root, 1)
	}
	if root.Op != ir.Sqrt || arg(root, 0).Op != ir.Add {
		return false
	}
	mean, epsilon := arg(arg(root, 0), 0), arg(arg(root, 0), 1)
	if epsilon.Op != ir.Const || epsilon.Value < 0 || mean.Op != ir.Div && mean.Op != ir.Mul {
		return false
	}
	sum := arg(mean, 0)
	if sum.Op != ir.Sum || sum.Args[0].Op != ir.Mul || !slices.Equal(sum.Args[0].Args, []*ir.Node{x, x}) {
		return false
	}
	count := float64(x.Shape.Len() / sum.Shape.Len())
	isMean := mean.Op == ir.Div && mean.Args[1].Is(count) || mean.Op == ir.Mul && mean.Args[1].Is(1/count)
	return isMean && sum.At.Equal(sum.Maps[0].Within(n.Shape))
}
