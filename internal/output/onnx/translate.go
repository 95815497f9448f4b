package onnx

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
)

// translator turns nodes into tensors as they are needed.
type translator struct {
	*builder
	variables map[*ir.Variable]*value
	tensors   map[*ir.Node]tensor
	cycles    map[*ir.Node]*cycle // of the nodes that are in one
}

// untranslatable reports a node that has no ONNX form.
func untranslatable(n *ir.Node) error {
	_, hasOperator := operators[n.Op]
	switch {
	case n.Op.IsElementwise() && !hasOperator && n.Op != ir.Cast && n.Op != ir.Quantise,
		n.Op == ir.Previous && n.Reversed, n.Op == ir.Suppress, n.Op == ir.Trim,
		n.Op == ir.Read && n.Var.Role == ir.Setting && !slices.Contains(ir.LengthSettings[:], n.Var):
		return fmt.Errorf("%s:%d:%d: ONNX has no form for this %s", n.Origin.File, n.Origin.Line, n.Origin.Column, n.Op)
	}
	return nil
}

func (t *translator) tensor(n *ir.Node) tensor {
	result, known := t.tensors[n]
	if !known {
		result = t.translate(n)
		t.tensors[n] = result
	}
	return result
}

func (t *translator) translate(n *ir.Node) tensor {
	if c := t.cycles[n]; c != nil {
		return t.sequence(c, n)
	}
	if floats, ok := t.dequantise(n); ok {
		return floats
	}
	arg := func(k int) tensor { return t.tensor(n.Args[k]) }
	switch n.Op {
	case ir.Const:
		return t.splat(carried(n.Type), n.Shape, n.Value)
	case ir.Read:
		return whole(t.cast(t.variable(n.Var), carried(n.Type)), n.Shape)
	case ir.Index:
		return t.index(n.Shape, n.Maps[0][0])
	case ir.Cast:
		return t.convert(arg(0), n.Args[0].Type, n.Type)
	case ir.Quantise:
		return t.convert(t.quantise(n, nil), n.Type, n.Type)
	case ir.View:
		return t.view(arg(0), n.Shape, n.Maps[0])
	case ir.Gather:
		return t.gather(arg(0), arg(1), n.Axis, n.Maps[0])
	case ir.Sum, ir.ReduceMax:
		reduced := ir.AxesExcept(len(n.Points(0)), n.Maps[0].Used(len(n.Points(0)))...)
		if n.Op == ir.ReduceMax {
			return t.place(t.greatest(t.pool(n, reduced), n.Type, reduced), n.Shape, n.Maps[0], 0)
		}
		return t.wrap(t.place(t.reduce(n.Op, t.pool(n, reduced), reduced), n.Shape, n.Maps[0], 0), n.Type)
	case ir.Scatter:
		return t.wrap(t.scatter(arg(0), arg(1), n.Axis, n.Shape, n.Maps[0]), n.Type)
	case ir.Place:
		parts := make([]part, len(n.Args))
		for k, at := range n.Maps {
			parts[k] = part{arg(k), at}
		}
		return t.assemble(parts, n.Shape, n.Value)
	case ir.Contract:
		return t.contract(n)
	}
	if from := n.Args[len(n.Args)-1].Type; from.IsInteger() {
		return t.applyToIntegers(n.Op, from, each(n.Args, t.tensor))
	}
	return t.apply(n.Op, each(n.Args, t.tensor)...)
}

func (t *translator) variable(v *ir.Variable) *value {
	if t.variables[v] == nil { // a table
		t.variables[v] = t.fresh(value{op: constant, kind: carried(v.Type), dims: t.sizes(v.Shape), numbers: v.Values})
	}
	return t.variables[v]
}

func newTranslator(inputs []*ir.Variable, lengths ir.Lengths) *translator {
	t := &translator{
		builder:   &builder{known: map[string]*value{}, bases: map[ir.Base]*value{}},
		variables: map[*ir.Variable]*value{}, tensors: map[*ir.Node]tensor{},
	}
	for _, v := range inputs {
		input := t.fresh(value{op: given, name: v.Name, kind: declaredType(v), changes: eachCall})
		for axis, d := range v.Shape {
			if base := d.Symbol.Base; (d.Symbol == ir.BatchSize || lengths.IsWhole(d.Symbol)) && t.bases[base] == nil {
				span := []*onnxpb.AttributeProto{intAttribute("start", axis), intAttribute("end", axis+1)}
				t.bases[base] = t.intern(value{op: "Shape", kind: ir.Int64, dims: []size{one}, inputs: of(input), attributes: span})
			}
		}
		t.variables[v] = input
	}
	for _, v := range inputs {
		t.variables[v].dims = t.sizes(v.Shape)
	}
	for i, length := range lengths {
		t.bases[ir.FirstLength+ir.Base(i)] = cmp.Or(t.bases[ir.FirstLength+ir.Base(i)], t.derive(length))
	}
	for i, setting := range ir.LengthSettings {
		if length := t.bases[ir.FirstLength+ir.Base(i)]; length != nil {
			t.variables[setting] = t.cast(length, ir.Float)
		}
	}
	return t
}

// derive returns the value of a length that follows from its terms, or nil if the inputs lack one.
func (t *translator) derive(length ir.Length) (sum *value) {
	operator := "Add"
	if length.IsProduct {
		operator = "Mul"
	}
	for _, term := range length.Terms {
		switch {
		case term.Varies() && t.bases[term.Symbol.Base] == nil:
			return nil
		case sum == nil:
			sum = t.vector(t.size(term))
		default:
			sum = t.arithmetic(operator, sum, t.vector(t.size(term)))
		}
	}
	return sum
}
