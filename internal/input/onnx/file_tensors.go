package onnx

import (
	"encoding/binary"
	"math"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// load is decode for a tensor that may hold strings.
func (c *converter) load(stored *onnxpb.TensorProto, label string, learned bool) value {
	if stored.GetDataType() == int32(onnxpb.TensorProto_STRING) {
		l := c.labelList(stored.GetStringData())
		return labels{l.indices.reshape(fixedSizes(dimensionsOf(stored).Sizes()...)), l.names}
	}
	return c.decode(stored, label, learned)
}

func dimensionsOf(stored *onnxpb.TensorProto) ir.Shape {
	dims := make(ir.Shape, len(stored.GetDims()))
	for axis, size := range stored.GetDims() {
		dims[axis].Size = clampInt(size)
	}
	term.CheckShape(dims)
	return dims
}

// decode returns a stored tensor. Floating-point ones that are learned become parameters.
func (c *converter) decode(stored *onnxpb.TensorProto, label string, learned bool) tensor {
	dims := dimensionsOf(stored)
	c.stored += dims.Len()
	if c.stored > maxStored {
		panic(term.Refusef("the model's tensors have more than %d elements", maxStored))
	}
	k := storedKindOf(stored.GetDataType())
	if packed, ok := packedKinds[k]; ok {
		bytes := c.read(stored, label, safetensors.U8, ir.Dims((dims.Len()*packed.bits+7)/8))
		return plain(c.b.InFile(label, dims, packed.reader(bytes.Data), false), k)
	}
	raw := c.read(stored, label, k, dims)
	switch own := typeOf(k); {
	case k.IsFloat():
		floats := c.b.InFile(label, dims, reader(raw), learned)
		if k.Size() < floatKind.Size() {
			floats.HeldAs(k)
		}
		return plain(floats, k)
	case own.IsInteger() && own.Bits() <= ir.Int16.Bits(): // floats hold them all, and they may be weights
		return plain(c.b.InFile(label, dims, reader(raw), false), k)
	case own.IsInteger():
		return plain(c.b.Integers(label, dims, own, raw.IntegerAt), k)
	}
	return plain(c.b.Stored(label, dims, elements(raw), false), k)
}

// read returns the data of a stored tensor, from the model or from beside it.
func (c *converter) read(stored *onnxpb.TensorProto, label string, k kind, dims ir.Shape) safetensors.Tensor {
	raw := safetensors.Tensor{Name: label, DType: k, Shape: dims.Sizes()}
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
	return raw
}

// reader returns the elements that bytes hold, each byte's lowest bits first.
func (k packedKind) reader(bytes []byte) func(i int) float64 {
	sign := int(-k.least)
	return func(i int) float64 {
		bits := term.BitField(bytes[i*k.bits/8], i, k.bits)
		return float64((bits ^ sign) - sign)
	}
}

// reader returns t.At, or something quicker for the types that most weights have.
func reader(t safetensors.Tensor) func(i int) float64 {
	switch data := t.Data; t.DType {
	case safetensors.F32:
		return func(i int) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))) }
	case safetensors.I8:
		return func(i int) float64 { return float64(int8(data[i])) }
	case safetensors.U8:
		return func(i int) float64 { return float64(data[i]) }
	}
	return t.At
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
