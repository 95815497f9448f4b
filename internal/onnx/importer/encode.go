package importer

import (
	"encoding/binary"
	"io"
	"math"

	"github.com/netc/netc/internal/onnx/term"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime"
	"github.com/netc/netc/runtime/safetensors"
)

// encode returns the weights file of a listing. Its header has a checksum of its tensors, so those are spooled first.
// Of the model's files, the tensors and the result, only one is ever resident.
func (f *files) encode(stored []term.Stored) ([]byte, error) {
	spooled, err := runtime.Spool("", func(w io.Writer) error { return writeFloats(w, stored) })
	if err != nil {
		return nil, err
	}
	defer spooled.Close()
	f.release()
	var tensors []safetensors.Tensor
	rest := spooled.Bytes
	for _, s := range stored {
		size := safetensors.F32.Size() * ir.Dims(s.Shape...).Len()
		tensors = append(tensors, safetensors.Tensor{Name: s.Name, DType: safetensors.F32, Shape: s.Shape, Data: rest[:size]})
		rest = rest[size:]
	}
	encoded, err := runtime.Spool("", func(w io.Writer) error {
		_, err := safetensors.EncodeTensors(w, tensors, nil)
		return err
	})
	if err != nil {
		return nil, err
	}
	return encoded.Bytes, nil
}

func writeFloats(w io.Writer, stored []term.Stored) error {
	piece := make([]byte, 0, 64<<10)
	for _, s := range stored {
		for i := range ir.Dims(s.Shape...).Len() {
			piece = binary.LittleEndian.AppendUint32(piece, math.Float32bits(float32(s.At(i))))
			if len(piece) < cap(piece) {
				continue
			}
			if _, err := w.Write(piece); err != nil {
				return err
			}
			piece = piece[:0]
		}
	}
	_, err := w.Write(piece)
	return err
}
