package importer

import (
	"encoding/binary"
	"math"

	"github.com/netc/netc/internal/onnx/onnxpb"
	"github.com/netc/netc/internal/onnx/term"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// load is decode for a tensor that may be a list of labels.
func (c *converter) load(stored *onnxpb.TensorProto, label string, learned bool) value {
	if stored.GetDataType() == int32(onnxpb.TensorProto_STRING) && len(stored.GetDims()) == 1 {
		return c.labelList(stored.GetStringData())
	}
	return c.decode(stored, label, learned)
}

// decode returns a stored tensor. Floating-point ones that are learned become parameters.
func (c *converter) decode(stored *onnxpb.TensorProto, label string, learned bool) tensor {
	dims := make(ir.Shape, len(stored.GetDims()))
	for axis, size := range stored.GetDims() {
		dims[axis].Size = clampInt(size)
	}
	term.CheckShape(dims)
	if c.stored += dims.Len(); c.stored > maxStored {
		panic(term.Refusef("the model's tensors have more than %d elements", maxStored))
	}
	raw := safetensors.Tensor{Name: label, DType: kindOf(stored.GetDataType()), Shape: dims.Sizes()}
	if stored.GetDataLocation() == onnxpb.TensorProto_EXTERNAL {
		var err error
		if raw.Data, err = c.files.external(stored.GetExternalData(), dims.Len()*raw.DType.Size()); err != nil {
			panic(term.Refusef("the data of %q: %v", label, err))
		}
	} else {
		raw.Data = inlineData(stored, raw.DType)
	}
	if err := raw.Check(); err != nil {
		panic(term.Refusal(err.Error()))
	}
	if raw.DType.IsFloat() {
		return plain(c.b.InFile(label, dims, reader(raw), learned), raw.DType)
	}
	if own := typeOf(raw.DType); own.IsInteger() {
		return plain(c.b.Integers(label, dims, own, raw.IntegerAt), raw.DType)
	}
	return plain(c.b.Stored(label, dims, elements(raw), false), raw.DType)
}

// reader returns t.At, or something quicker for the type that most weights have.
func reader(t safetensors.Tensor) func(i int) float64 {
	if t.DType != safetensors.F32 {
		return t.At
	}
	return func(i int) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(t.Data[4*i:]))) }
}

func elements(t safetensors.Tensor) []float64 {
	values := make([]float64, len(t.Data)/t.DType.Size())
	for i := range values {
		values[i] = t.At(i)
	}
	return values
}

// inlineData returns a tensor's elements in little-endian bytes, whichever field holds them.
func inlineData(stored *onnxpb.TensorProto, k kind) []byte {
	data := stored.GetRawData()
	if len(data) > 0 {
		return data
	}
	put := func(bits uint64) { data = k.AppendBits(data, bits) }
	for _, v := range stored.GetFloatData() {
		put(uint64(math.Float32bits(v)))
	}
	for _, v := range stored.GetDoubleData() {
		put(math.Float64bits(v))
	}
	for _, v := range stored.GetInt32Data() {
		put(uint64(v))
	}
	for _, v := range stored.GetInt64Data() {
		put(uint64(v))
	}
	for _, v := range stored.GetUint64Data() {
		put(v)
	}
	return data
}
