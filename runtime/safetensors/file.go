// Package safetensors reads and writes the safetensors format, in which netc keeps weights and data.
//
// A file is the length of its header as 8 little-endian bytes, a JSON header that gives each
// tensor's type, shape and place, and then the tensors' bytes with no gaps between them.
package safetensors

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	lengthSize    = 8           // bytes that hold the header's length
	maxHeaderSize = 100_000_000 // the format's own limit
)

// File is the content of a safetensors file.
type File struct {
	Tensors  []Tensor // in the order of their data
	Metadata map[string]string
}

// Parse checks a whole file and returns its content. The tensors' Data are slices of file.
func Parse(file []byte) (*File, error) {
	header, data, err := split(file)
	if err != nil {
		return nil, err
	}
	entries, metadata, err := parseHeader(header)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.begin, b.begin), cmp.Compare(a.end, b.end))
	})
	parsed := &File{Tensors: make([]Tensor, len(entries)), Metadata: metadata}
	position := 0
	for i, e := range entries {
		switch {
		case e.begin != position || e.end < e.begin:
			return nil, fmt.Errorf("the file is corrupt: tensor %q overlaps another or leaves a gap", e.Name)
		case e.end > len(data):
			return nil, fmt.Errorf("the file is truncated: it ends inside tensor %q", e.Name)
		}
		e.Data, position = data[e.begin:e.end:e.end], e.end
		if err := e.Check(); err != nil {
			return nil, err
		}
		parsed.Tensors[i] = e.Tensor
	}
	if position != len(data) {
		return nil, fmt.Errorf("the file is corrupt: %d bytes follow the last tensor", len(data)-position)
	}
	return parsed, nil
}

// split separates the header from the data.
func split(file []byte) (header, data []byte, err error) {
	switch {
	case len(file) == 0:
		return nil, nil, errors.New("the file is empty")
	case bytes.HasPrefix(file, []byte("version https://git-lfs.")):
		return nil, nil, errors.New("the file is a Git LFS pointer, not the file it stands for; run `git lfs pull`")
	case len(file) <= lengthSize:
		return nil, nil, errors.New("the file is truncated: it ends before its header")
	}
	switch size, rest := binary.LittleEndian.Uint64(file), file[lengthSize:]; {
	case !StartsHeader(rest) || size > maxHeaderSize:
		return nil, nil, foreign(file[:min(len(file), 512)])
	case size > uint64(len(rest)):
		return nil, nil, errors.New("the file is truncated: it ends inside its header")
	default:
		return rest[:size], rest[size:], nil
	}
}

// StartsHeader reports whether some bytes, however few, may be the start of a header.
func StartsHeader(start []byte) bool {
	start = bytes.TrimLeft(start, jsonSpace)
	return len(start) == 0 || start[0] == '{'
}

// foreign returns the error for a file of another format, given its start.
func foreign(start []byte) error {
	isZip := bytes.HasPrefix(start, []byte("PK\x03\x04"))
	switch {
	case isZip && bytes.Contains(start, []byte("/data.pkl")), bytes.HasPrefix(start, []byte("\x80\x02\x8a\x0a")):
		return &TorchError{From: "model.pt", To: "model.safetensors"} // today's format, or that before PyTorch 1.6
	case isZip:
		return errors.New("the file is a zip archive, not in the safetensors format")
	case start[0] == 0x80 && 2 <= start[1] && start[1] <= 5:
		return errors.New("the file is a Python pickle, not in the safetensors format; save the tensors with safetensors' save_file")
	}
	return errors.New("the file is not in the safetensors format")
}

// TorchError is the error for a file that torch.save wrote.
type TorchError struct {
	From, To string // the file and what to convert it to, as words of a command line
}

// Error includes the command that converts the file.
func (e *TorchError) Error() string {
	// Tied weights must be cloned, since save_file refuses tensors that share memory.
	const script = "import sys, torch, safetensors.torch as st; d = torch.load(sys.argv[1], map_location='cpu'); " +
		"d = d.get('state_dict', d.get('model_state_dict', d)); " +
		"st.save_file({k: v.clone().contiguous() for k, v in d.items()}, sys.argv[2])"
	return fmt.Sprintf("the file is from torch.save, which only Python can read; convert its state_dict with\n\tpython -c %q %s %s", script, e.From, e.To)
}

// WriteTo writes the file. The same content always gives the same bytes.
func (f *File) WriteTo(w io.Writer) (int64, error) {
	header, err := formatHeader(f)
	if err != nil {
		return 0, err
	}
	n, err := w.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...))
	written := int64(n)
	for i := 0; i < len(f.Tensors) && err == nil; i++ {
		err = inPieces(f.Tensors[i].Data, w, func(piece []byte) error {
			n, err := w.Write(piece)
			written += int64(n)
			return err
		})
	}
	return written, err
}
