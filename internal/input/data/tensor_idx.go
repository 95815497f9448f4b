package data

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/netc/netc/runtime/safetensors"
)

// idxTypes maps the third byte of an IDX file to the type of its elements.
var idxTypes = map[byte]safetensors.DType{
	0x08: safetensors.U8, 0x09: safetensors.I8, 0x0b: safetensors.I16,
	0x0c: safetensors.I32, 0x0d: safetensors.F32, 0x0e: safetensors.F64,
}

var errCutHeader = errors.New("the file is truncated: it ends inside its header")

func isIDX(head []byte) bool {
	return len(head) >= 4 && head[0] == 0 && head[1] == 0 && idxTypes[head[2]] != ""
}

// openIDX reads MNIST's format: two zero bytes, the type, the rank, each size, and the elements, all big-endian.
func openIDX(c *content) (*array, error) {
	a := &array{dtype: idxTypes[c.head[2]], shape: make([]int, c.head[3]), bigEndian: true, elements: c}
	header := make([]byte, 4+4*len(a.shape))
	if _, err := io.ReadFull(c, header); err != nil {
		return nil, errCutHeader
	}
	for axis := range a.shape {
		a.shape[axis] = int(binary.BigEndian.Uint32(header[4+4*axis:]))
	}
	return a, nil
}
