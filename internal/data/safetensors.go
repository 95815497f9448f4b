package data

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// The runtime's package takes a safetensors file as one slice. Data may not fit in one, so this file reads and writes in place.

// headerEntry is what the header says about a tensor.
type headerEntry struct {
	DType   safetensors.DType `json:"dtype"`
	Shape   []int             `json:"shape"`
	Offsets [2]int64          `json:"data_offsets"` // from the end of the header
}

const lengthSize = 8 // bytes that hold the header's length

// isSafetensors recognises a header's length, which is under 4 GB, and its opening brace.
func isSafetensors(head []byte) bool {
	return len(head) > lengthSize && bytes.Equal(head[4:9], []byte("\x00\x00\x00\x00{"))
}

func listSafetensors(c *content, adapt Adapter) (tensors []tensor, err error) {
	if !isSafetensors(c.head) {
		return nil, errors.New("the file is not in the safetensors format")
	}
	if adapt != nil {
		return inMemory(adaptFile(c, adapt))
	}
	whole, err := c.whole()
	if err != nil {
		return nil, err
	}
	start := lengthSize + int64(binary.LittleEndian.Uint64(c.head))
	if start > whole.Size() {
		return nil, errCutHeader
	}
	var header map[string]json.RawMessage
	if err := json.NewDecoder(io.NewSectionReader(whole, lengthSize, start-lengthSize)).Decode(&header); err != nil {
		return nil, fmt.Errorf("the header is corrupt: %w", err)
	}
	delete(header, "__metadata__")
	data := io.NewSectionReader(whole, start, whole.Size()-start)
	for _, name := range slices.Sorted(maps.Keys(header)) {
		tensors = append(tensors, tensor{name, func() (*array, error) { return openEntry(name, header[name], data) }})
	}
	return tensors, nil
}

func openEntry(name string, description json.RawMessage, data *io.SectionReader) (*array, error) {
	var e headerEntry
	err := json.Unmarshal(description, &e)
	begin, end := e.Offsets[0], e.Offsets[1]
	a := &array{shape: e.Shape, dtype: e.DType, elements: io.NewSectionReader(data, begin, end-begin)}
	switch {
	case err == nil && e.DType.Size() == 0:
		return nil, fmt.Errorf("tensor %q has the unsupported type %q", name, e.DType)
	case err != nil || begin < 0 || slices.ContainsFunc(e.Shape, func(size int) bool { return size < 0 }) || a.size() != float64(end-begin):
		return nil, fmt.Errorf("the header is corrupt: the type, shape and offsets of tensor %q do not agree", name)
	case end > data.Size():
		return nil, fmt.Errorf("the file is truncated: it ends inside tensor %q", name)
	}
	return a, nil
}

// adaptArrays reads the arrays of numbers whole, and adapts them. Any others stay as they are.
func adaptArrays(tensors []tensor, adapt Adapter) ([]tensor, error) {
	var numbers []safetensors.Tensor
	var others []tensor
	for _, t := range tensors {
		a, err := t.open()
		if err != nil || a.letters > 0 {
			others = append(others, t)
			continue
		}
		whole := safetensors.Tensor{Name: t.name, DType: a.dtype, Shape: a.shape}
		if whole.Data, err = io.ReadAll(io.LimitReader(a.elements, int64(a.size()))); err == nil {
			err = whole.Check()
		}
		if err != nil {
			return nil, err
		}
		for element := range slices.Chunk(whole.Data, a.elementSize()) {
			if a.bigEndian {
				slices.Reverse(element)
			}
		}
		numbers = append(numbers, whole)
	}
	adapted, err := inMemory(adapt(numbers))
	return append(adapted, others...), err
}

func inMemory(adapted []safetensors.Tensor, err error) ([]tensor, error) {
	var tensors []tensor
	for _, t := range adapted {
		tensors = append(tensors, tensor{t.Name, func() (*array, error) {
			return &array{shape: t.Shape, dtype: t.DType, elements: bytes.NewReader(t.Data)}, nil
		}})
	}
	return tensors, err
}

func adaptFile(r io.Reader, adapt Adapter) ([]safetensors.Tensor, error) {
	all, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	file, err := safetensors.Parse(all)
	if err != nil {
		return nil, err
	}
	return adapt(file.Tensors)
}

// tensorWriter writes each column to its place in a safetensors file.
type tensorWriter struct {
	file   *os.File
	rows   int // that will be written in all
	adapt  Adapter
	done   int
	shapes [][]int     // of each column's rows
	ends   []io.Writer // of what each column has so far
}

func (w *tensorWriter) Write(chunk Set) error {
	if w.done == 0 {
		if err := w.writeHeader(chunk); err != nil {
			return err
		}
	}
	for i, column := range chunk {
		v := column.Variable
		if row := column.firstRowUnlike(w.shapes[i]); row >= 0 {
			return fmt.Errorf("one tensor cannot hold %s, which is %s in row 1 and %s in row %d; write CSV, or give rows of one length",
				v.Name, safetensors.FormatShape(w.shapes[i]), safetensors.FormatShape(column.Shape(row)), w.done+row+1)
		}
		raw := safetensors.FromFloats(v.Name, nil, column.Values).Data
		if v.Type != ir.Float {
			for i, value := range column.Values {
				binary.LittleEndian.PutUint32(raw[4*i:], uint32(int32(value)))
			}
		}
		if _, err := w.ends[i].Write(raw); err != nil {
			return err
		}
	}
	w.done += chunk.Rows()
	return nil
}

func (w *tensorWriter) writeHeader(first Set) error {
	header, end := map[string]headerEntry{}, int64(0)
	for _, column := range first {
		begin, dtype := end, safetensors.F32
		if column.Variable.Type != ir.Float {
			dtype = safetensors.I32
		}
		end += int64(w.rows) * int64(len(column.Row(0))*dtype.Size())
		w.shapes = append(w.shapes, column.Shape(0))
		header[column.Variable.Name] = headerEntry{dtype, append([]int{w.rows}, column.Shape(0)...), [2]int64{begin, end}}
	}
	text, err := json.Marshal(header)
	if err != nil {
		return err
	}
	text = append(text, bytes.Repeat([]byte(" "), -len(text)&7)...) // aligns the data for readers that map the file
	for _, column := range first {
		w.ends = append(w.ends, io.NewOffsetWriter(w.file, int64(lengthSize+len(text))+header[column.Variable.Name].Offsets[0]))
	}
	_, err = w.file.WriteAt(append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...), 0)
	return err
}

// Finish rewrites the file if its tensors are to be adapted, which takes them all at once.
func (w *tensorWriter) Finish() error {
	if w.adapt == nil {
		return nil
	}
	tensors, err := adaptFile(w.file, w.adapt)
	if err != nil {
		return err
	}
	size, err := (&safetensors.File{Tensors: tensors}).WriteTo(io.NewOffsetWriter(w.file, 0))
	return errors.Join(err, w.file.Truncate(size))
}
