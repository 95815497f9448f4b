package engine

import (
	"encoding/binary"
	"math"

	"github.com/netc/netc/internal/data"
	"github.com/netc/netc/ir"
)

// On the wire a row has the layout of a generated struct: each column in turn, as float32 or int32.

func newRow(set data.Set) []byte { return make([]byte, 4*set.Width()) }

func encodeRow(raw []byte, set data.Set, row int) {
	for _, column := range set {
		isFloat := column.Variable.Type == ir.Float
		for _, value := range column.Row(row) {
			bits := math.Float32bits(value)
			if !isFloat {
				bits = uint32(int32(value))
			}
			binary.NativeEndian.PutUint32(raw, bits)
			raw = raw[4:]
		}
	}
}

func decodeRow(raw []byte, set data.Set, row int) {
	for _, column := range set {
		values := column.Row(row)
		for i := range values {
			if bits := binary.NativeEndian.Uint32(raw); column.Variable.Type == ir.Float {
				values[i] = math.Float32frombits(bits)
			} else {
				values[i] = float32(int32(bits))
			}
			raw = raw[4:]
		}
	}
}
