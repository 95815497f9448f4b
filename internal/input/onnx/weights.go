package onnx

import (
	"io"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime"
	"github.com/netc/netc/runtime/safetensors"
)

// encode returns the weights file of a listing. Its header has a checksum of its tensors, so those are spooled first.
// Of the model's files, the tensors and the result, only one is ever resident.
func (f *files) encode(stored []term.Stored) ([]byte, error) {
	e := encoder{scheme: safetensors.Scheme{Weights: map[string]*safetensors.Storage{}}}
	spooled, err := runtime.Spool("", func(w io.Writer) error {
		for _, s := range stored {
			if err := e.write(w, s); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	defer spooled.Close()
	f.release()
	rest := spooled.Bytes
	for i, t := range e.tensors {
		size := t.DType.Size() * ir.Dims(t.Shape...).Len()
		e.tensors[i].Data = rest[:size]
		rest = rest[size:]
	}
	encoded, err := runtime.Spool("", func(w io.Writer) error {
		_, err := safetensors.EncodeTensors(w, e.tensors, e.scheme.Metadata())
		return err
	})
	if err != nil {
		return nil, err
	}
	return encoded.Bytes, nil
}

// encoder writes the data of weights, and remembers the rest.
type encoder struct {
	tensors []safetensors.Tensor // without their data
	scheme  safetensors.Scheme
}

// write keeps a weight in the bits that the model had it in, if a weights file can.
func (e *encoder) write(w io.Writer, s term.Stored) error {
	coded, ok := inCodes(s)
	if !ok {
		return e.writeFloats(w, s)
	}
	e.scheme.Weights[s.Name] = coded.Storage
	for _, t := range coded.Tensors(s.Name) {
		if _, err := w.Write(t.Data); err != nil {
			return err
		}
		t.Data = nil
		e.tensors = append(e.tensors, t)
	}
	return nil
}

func (e *encoder) writeFloats(w io.Writer, s term.Stored) error {
	const longestPiece = 16 << 10
	coding := safetensors.AsFloat32.Coding()
	for _, c := range safetensors.Codings {
		if c.DType == s.Kind && !c.Type.IsInteger() {
			coding = c
		}
	}
	e.tensors = append(e.tensors, safetensors.Tensor{Name: s.Name, DType: coding.DType, Shape: s.Shape})
	count := ir.Dims(s.Shape...).Len()
	values := make([]float32, min(count, longestPiece))
	piece := safetensors.Coded{Storage: &safetensors.Storage{Type: coding.Type}, Data: make([]byte, len(values)*coding.DType.Size())}
	for start := 0; start < count; start += longestPiece {
		values = values[:min(count-start, longestPiece)]
		for i := range values {
			values[i] = float32(s.At(start + i))
		}
		piece.Round(values)
		if _, err := w.Write(piece.Data[:len(values)*coding.DType.Size()]); err != nil {
			return err
		}
	}
	return nil
}
