package data

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/netc/netc/runtime/safetensors"
)

// tensorWriter writes each column to its place in a safetensors file.
type tensorWriter struct {
	Predictions
	file   *os.File
	done   int         // rows
	shapes [][]int     // of each column's rows
	ends   []io.Writer // of what each column has so far
}

func (w *tensorWriter) write(chunk Set) error {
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
		if _, err := w.ends[i].Write(column.Bytes()); err != nil {
			return err
		}
	}
	w.done += chunk.Rows()
	return nil
}

func (w *tensorWriter) writeHeader(first Set) error {
	header := map[string]headerEntry{}
	end := int64(0)
	for _, column := range first {
		begin := end
		dtype := DType(column.Variable)
		end += int64(w.Rows) * int64(len(column.Row(0))*dtype.Size())
		w.shapes = append(w.shapes, column.Shape(0))
		header[column.Variable.Name] = headerEntry{dtype, append([]int{w.Rows}, column.Shape(0)...), [2]int64{begin, end}}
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

// finish rewrites the file if its tensors are to be adapted, which takes them all at once.
func (w *tensorWriter) finish() error {
	if w.Adapt == nil {
		return nil
	}
	tensors, err := adaptFile(w.file, w.Adapt)
	if err != nil {
		return err
	}
	size, err := (&safetensors.File{Tensors: tensors}).WriteTo(io.NewOffsetWriter(w.file, 0))
	return errors.Join(err, w.file.Truncate(size))
}
