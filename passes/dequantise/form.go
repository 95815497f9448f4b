package dequantise

import (
	"slices"

	"github.com/netc/netc/ir"
)

// form is a tensor as (core - zero) · scales[0] · scales[1] · …, all of its own shape.
type form struct {
	core   *ir.Node // codes of a narrow type, or else floats that are decoded from such weights
	zero   *ir.Node // whole numbers
	scales []*ir.Node
}

// formOf returns nil for a tensor that does not come from few bits.
func (r rewriter) formOf(n *ir.Node) *form {
	f, known := r.forms[n]
	if !known {
		f = r.analyse(n)
		if f == nil && r.isDecoded(n) {
			f = &form{core: n, zero: r.Graph.Splat(n, 0)}
		}
		r.forms[n] = f
	}
	return f
}

func (r rewriter) analyse(n *ir.Node) *form {
	switch n.Op {
	case ir.Cast:
		if isNarrow(n.Args[0].Type) {
			return &form{core: n.Args[0], zero: r.Graph.Splat(n, 0)}
		}
	case ir.Sub:
		f := r.formOf(n.Args[0])
		isBareBytes := f != nil && f.scales == nil && isByte(f.core.Type) && f.zero.Is(0)
		if isBareBytes && isZeroPoint(n.Args[1]) {
			return &form{core: f.core, zero: n.Args[1]}
		}
	case ir.Mul, ir.Div:
		return r.ofProduct(n)
	case ir.View:
		if f := r.formOf(n.Args[0]); f != nil {
			return f.each(func(x *ir.Node) *ir.Node { return r.View(x, n.Shape, n.Maps[0]) })
		}
	case ir.Place:
		return r.ofPlace(n)
	}
	return nil
}

// isZeroPoint reports whether a tensor of floats surely holds bytes.
func isZeroPoint(n *ir.Node) bool {
	n = n.BeneathViews()
	if n.Op == ir.Const {
		return ir.Uint8.HoldsNumber(n.Value) || ir.Int8.HoldsNumber(n.Value)
	}
	return n.Op == ir.Cast && isByte(n.Args[0].Type)
}

func (f *form) each(change func(*ir.Node) *ir.Node) *form {
	changed := &form{core: change(f.core), zero: change(f.zero)}
	for _, scale := range f.scales {
		changed.scales = append(changed.scales, change(scale))
	}
	return changed
}

// ofProduct takes the argument that varies less for a scale.
func (r rewriter) ofProduct(n *ir.Node) *form {
	x, scale := n.Args[0], n.Args[1]
	if n.Op == ir.Mul && len(ir.ChangingAxes(x)) < len(ir.ChangingAxes(scale)) {
		x, scale = scale, x
	}
	f := r.formOf(x)
	if f == nil || n.Type != ir.Float {
		return nil
	}
	if n.Op == ir.Div {
		scale = r.Apply(ir.Div, r.Graph.Splat(scale, 1), scale)
	}
	return &form{f.core, f.zero, append(slices.Clip(f.scales), scale)}
}

// ofPlace pads, joins or merges the cores, where the parts agree on the rest.
func (r rewriter) ofPlace(n *ir.Node) *form {
	if !n.IsCovered() && n.Value != 0 {
		return nil
	}
	var whole *form
	cores := make([]*ir.Node, len(n.Args))
	for k, part := range n.Args {
		f := r.formOf(part)
		if f == nil {
			return nil
		}
		lifted := r.liftedPart(n, k, *f)
		if whole != nil && (lifted.core.Type != whole.core.Type || lifted.zero != whole.zero || !slices.Equal(lifted.scales, whole.scales)) {
			return nil
		}
		whole, cores[k] = &lifted, lifted.core
	}
	whole.core = r.Graph.Place(n.Shape, whole.zero.Value, cores, n.Maps)
	return whole
}

// liftedPart returns the core of a Place's k'th part, with a zero point and scales of the Place's own shape.
// What differs along an axis that the Place changes, as the scale of a block does, goes into the core.
func (r rewriter) liftedPart(n *ir.Node, k int, part form) form {
	keepsAxes := func(x *ir.Node) bool {
		return !slices.ContainsFunc(ir.ChangingAxes(x), func(axis int) bool {
			target := n.Maps[k].IndexedBy(axis)
			plain, _ := n.Maps[k][target].Plain()
			return plain != axis || n.Shape[target] != x.Shape[axis]
		})
	}
	inner, lifted := form{core: part.core, zero: part.zero}, form{}
	for _, scale := range part.scales {
		if keepsAxes(scale) {
			lifted.scales = append(lifted.scales, r.lift(scale, n.Maps[k], n.Shape))
		} else {
			inner.scales = append(inner.scales, scale)
		}
	}
	canFill := n.IsCovered() || part.zero.Op == ir.Const && isByte(part.core.Type) && part.core.Type.HoldsNumber(part.zero.Value)
	if inner.scales == nil && keepsAxes(part.zero) && canFill {
		lifted.core = part.core
		lifted.zero = r.lift(part.zero, n.Maps[k], n.Shape)
	} else {
		lifted.core = r.value(inner)
		lifted.zero = r.Graph.Const(ir.Float, n.Shape, 0)
	}
	return lifted
}

// value returns the floats that a form stands for.
func (r rewriter) value(f form) *ir.Node {
	value := r.Apply(ir.Sub, r.cast(f.core, ir.Float), f.zero)
	for _, scale := range f.scales {
		value = r.Apply(ir.Mul, value, scale)
	}
	return value
}

func (r rewriter) cast(x *ir.Node, t ir.Type) *ir.Node {
	if x.Type == t {
		return x
	}
	return r.Like(r.Graph.Cast(x, t), x)
}
