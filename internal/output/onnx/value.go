package onnx

import (
	"fmt"
	"slices"
	"strings"

	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
)

// value is an ONNX tensor and the way to compute it. Only the values that an output needs reach the file.
type value struct {
	id         int
	op         string // an ONNX operator, or one of the kinds below
	inputs     []*value
	attributes []*onnxpb.AttributeProto
	kind       ir.Type
	dims       []size

	name    string    // what the value would like to be called
	numbers []float64 // of a constant
	weights []float32 // of a weight
	loop    *loop     // of a Scan
	changes frequency

	encoding onnxpb.TensorProto_DataType // of what is encoded, whatever its kind
	data     []byte
}

// frequency says how often a value changes.
type frequency uint8

const (
	never frequency = iota
	eachCall
	eachStep // of a Scan
)

// The kinds of value that no node of their own computes.
const (
	given    = "given"    // an input of a graph
	constant = "constant" // an initializer
	weight   = "weight"   // an initializer from the weights file
	encoded  = "encoded"  // the same, of few bits
	omitted  = "omitted"  // an optional input
	scanned  = "scanned"  // a sequence that the Scan in inputs[0] gives
)

// builder makes values. It returns the same value for the same computation.
type builder struct {
	known map[string]*value
	made  int
	bases map[ir.Base]*value // the batch size and the run-time lengths, as vectors of one integer

	needsFewBits bool // some value needs fewBitsVersion
}

// fresh returns v as a value that equals no other.
func (b *builder) fresh(v value) *value {
	b.made++
	v.id = b.made
	for _, input := range v.inputs {
		v.changes = max(v.changes, input.changes)
	}
	return &v
}

// intern returns the one value that is computed as v is.
func (b *builder) intern(v value) *value {
	var key strings.Builder
	fmt.Fprint(&key, v.op, v.kind, len(v.dims), v.numbers)
	for _, input := range v.inputs {
		fmt.Fprint(&key, " ", input.id)
	}
	for _, a := range v.attributes {
		fmt.Fprint(&key, " ", a.GetName(), a.GetI(), a.GetF(), a.Ints, string(a.S))
	}
	if b.known[key.String()] == nil {
		b.known[key.String()] = b.fresh(v)
	}
	return b.known[key.String()]
}

// node applies an operator whose result has the element type of its first input.
func (b *builder) node(op string, dims []size, inputs []*value, attributes ...*onnxpb.AttributeProto) *value {
	return b.intern(value{op: op, kind: inputs[0].kind, dims: dims, inputs: inputs, attributes: attributes})
}

// of is short for a list of inputs.
func of(inputs ...*value) []*value { return inputs }

func (b *builder) scalar(kind ir.Type, number float64) *value {
	return b.intern(value{op: constant, kind: kind, numbers: []float64{number}})
}

func (b *builder) integers(list ...int) *value {
	return b.intern(value{op: constant, kind: ir.Int64, dims: []size{{factor: len(list)}}, numbers: convert[float64](list)})
}

func (b *builder) cast(x *value, kind ir.Type) *value {
	if x.kind == kind {
		return x
	}
	to := intAttribute("to", int(elementTypes[kind]))
	return b.intern(value{op: "Cast", kind: kind, dims: x.dims, inputs: of(x), attributes: []*onnxpb.AttributeProto{to}})
}

// reshape keeps the new shape a constant where ONNX's 0, which copies a size, and its -1 allow that.
func (b *builder) reshape(x *value, dims []size) *value {
	if x.op == "Reshape" {
		x = x.inputs[0]
	}
	if slices.Equal(x.dims, dims) {
		return x
	}
	spelt := slices.Clone(dims)
	unknown := []int{}
	for axis, s := range dims {
		switch {
		case s.isFixed():
		case axis < len(x.dims) && x.dims[axis] == s:
			spelt[axis] = size{}
		default:
			unknown = append(unknown, axis)
		}
	}
	// An empty batch would leave -1 undecided beside a copied size, but not beside fixed ones.
	if len(unknown) == 1 && !slices.Contains(spelt, size{}) {
		spelt[unknown[0]] = size{factor: -1}
	}
	return b.node("Reshape", dims, of(x, b.vector(spelt...)))
}

// filled returns a tensor that is number everywhere.
func (b *builder) filled(kind ir.Type, dims []size, number float64) *value {
	return b.node("Expand", dims, of(b.scalar(kind, number), b.vector(dims...)))
}

// sources returns the values that must exist before v, or within it.
func (v *value) sources() []*value {
	if v.loop == nil {
		return v.inputs
	}
	return slices.Concat(v.inputs, v.loop.results)
}
