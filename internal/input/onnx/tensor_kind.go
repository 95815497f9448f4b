package onnx

import (
	"strings"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// kind is the type of a tensor's elements. The term of a tensor of integers has that type, or else is floats that hold
// them exactly, as positions, masks and quantised values are. Those get their type only when arithmetic needs it.
type kind = safetensors.DType

const (
	floatKind  = safetensors.F32
	doubleKind = safetensors.F64
	int64Kind  = safetensors.I64
	boolKind   = safetensors.Bool
)

var kinds = map[onnxpb.TensorProto_DataType]kind{
	onnxpb.TensorProto_FLOAT: safetensors.F32, onnxpb.TensorProto_DOUBLE: safetensors.F64,
	onnxpb.TensorProto_FLOAT16: safetensors.F16, onnxpb.TensorProto_BFLOAT16: safetensors.BF16,
	onnxpb.TensorProto_INT8: safetensors.I8, onnxpb.TensorProto_UINT8: safetensors.U8,
	onnxpb.TensorProto_INT16: safetensors.I16, onnxpb.TensorProto_UINT16: safetensors.U16,
	onnxpb.TensorProto_INT32: safetensors.I32, onnxpb.TensorProto_UINT32: safetensors.U32,
	onnxpb.TensorProto_INT64: safetensors.I64, onnxpb.TensorProto_UINT64: safetensors.U64,
	onnxpb.TensorProto_BOOL: safetensors.Bool,
}

func kindOf(dataType int32) kind {
	k, ok := kinds[onnxpb.TensorProto_DataType(dataType)]
	if !ok {
		panic(term.Refusef("the type %s is not supported", strings.ToLower(onnxpb.TensorProto_DataType(dataType).String())))
	}
	return k
}

// packedKind is a type of under 8 bits, which only constants and codes have.
type packedKind struct {
	dataType onnxpb.TensorProto_DataType
	bits     int
	least    float64
}

var packedKinds = map[kind]packedKind{
	"I4": {onnxpb.TensorProto_INT4, 4, -8}, "U4": {onnxpb.TensorProto_UINT4, 4, 0},
	"I2": {onnxpb.TensorProto_INT2, 2, -2}, "U2": {onnxpb.TensorProto_UINT2, 2, 0},
}

// storedKindOf is kindOf for where a packed kind may stand.
func storedKindOf(dataType int32) kind {
	for k, packed := range packedKinds {
		if int32(packed.dataType) == dataType {
			return k
		}
	}
	return kindOf(dataType)
}

// codesOf returns the bits of a kind of integers, and the least of them. Other kinds have no bits.
func codesOf(k kind) (bits int, least float64) {
	if packed, ok := packedKinds[k]; ok {
		return packed.bits, packed.least
	}
	if own := typeOf(k); own.IsInteger() {
		return own.Bits(), float64(own.Least())
	}
	return 0, 0
}

// typeOf returns the type that the net computes with elements of a kind in. Truth values are floats.
func typeOf(k kind) ir.Type { return ir.TypeOfCode(string(k)) }

func (t tensor) isInteger() bool { return typeOf(t.kind).IsInteger() }

// typed returns a term of t's elements in their own type, as arithmetic needs them.
func (t tensor) typed(x *term.Term) *term.Term { return x.Convert(typeOf(t.kind)) }

// cast converts t to another type.
func (t tensor) cast(to kind) tensor {
	from, own := typeOf(t.kind), typeOf(to)
	switch {
	case t.kind == to:
	case packedKinds[to].bits > 0:
		panic(term.Refusef("a cast to %s is not supported", to))
	case to == boolKind:
		t = t.by("!=", 0)
	case to == doubleKind:
		t = t.with(t.base.Convert(ir.Float))
	case to.IsFloat():
		t = t.with(t.base.Convert(ir.Float).Rounded())
	case t.kind == boolKind, from.IsInteger() && own.Holds(from) && t.base.Type == ir.Float:
	case t.kind.IsFloat() && own.IsSigned() && own.Bits() >= ir.Int.Bits() && !t.base.IsConstant():
		t = t.apply("trunc") // ONNX leaves it open what a float out of range becomes
	case t.kind.IsFloat():
		t = t.with(t.base.Apply("trunc").Convert(own).Relaxed())
	default:
		t = t.with(t.typed(t.base).Convert(own).Relaxed())
	}
	return t.as(to)
}

// onFloats applies a formula of floats to t. If t holds integers, the result loses its fractions.
func (t tensor) onFloats(formula func(x tensor) tensor) tensor {
	if t.kind.IsFloat() {
		return formula(t)
	}
	return formula(t.cast(doubleKind)).cast(t.kind)
}

// opposite is the library's: it falls as t rises, and cannot overflow.
func (t tensor) opposite() tensor {
	if t.isInteger() {
		return t.apply("neg").by("-", 1)
	}
	return t.apply("neg")
}

// integerVector returns a constant of one axis.
func (c *converter) integerVector(values ...int64) tensor {
	return plain(c.b.Integers("", ir.Dims(len(values)), ir.Int64, func(i int) int64 { return values[i] }), int64Kind)
}
