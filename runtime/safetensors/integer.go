package safetensors

import "encoding/binary"

// IntegerAt is At for a tensor of integers, and rounds none. For U64 it returns the bits.
func (t Tensor) IntegerAt(i int) int64 {
	if t.DType == I64 || t.DType == U64 {
		return int64(binary.LittleEndian.Uint64(t.Data[8*i:]))
	}
	return int64(t.At(i))
}

// AppendBits appends one element of a type, given as its bits or as an integer that the type holds.
func (d DType) AppendBits(data []byte, bits uint64) []byte {
	return binary.LittleEndian.AppendUint64(data, bits)[:len(data)+d.Size()]
}
