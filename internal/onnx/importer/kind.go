package importer

import (
	"strings"

	"github.com/netc/netc/internal/onnx/onnxpb"
	"github.com/netc/netc/internal/onnx/term"
	"github.com/netc/netc/runtime/safetensors"
)

// kind is the type of a tensor's elements. The net holds them all as float32.
type kind = safetensors.DType

const (
	floatKind = safetensors.F32
	int64Kind = safetensors.I64
	boolKind  = safetensors.Bool
)

// exactIntegers is the magnitude up to which float32 holds every integer.
const exactIntegers = 1 << 24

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

// narrowRange returns the least value and the number of values of an integer type that float32 holds exactly.
func narrowRange(k kind) (low, count float64, ok bool) {
	if k.IsFloat() || k == boolKind || k.Size() > 2 {
		return 0, 0, false
	}
	if count = float64(int(1) << (8 * k.Size())); k == safetensors.I8 || k == safetensors.I16 {
		low = -count / 2
	}
	return low, count, true
}

// wrapped brings integers into the range of a narrow type, as overflow does.
func (t tensor) wrapped() tensor {
	low, count, ok := narrowRange(t.kind)
	if !ok {
		return t
	}
	return t.apply("-", t.by("-", low).by("/", count).apply("floor").by("*", count))
}

// cast converts t to another type.
func (t tensor) cast(to kind) tensor {
	switch from := t.kind; {
	case from == to:
		return t
	case to == boolKind:
		t = t.by("!=", 0)
	case to.IsFloat():
		t = t.with(t.base.Rounded())
	case from.IsFloat():
		t = t.apply("trunc")
	case from != boolKind:
		t = t.as(to).wrapped()
	}
	return t.as(to)
}
