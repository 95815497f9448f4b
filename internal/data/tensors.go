package data

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// tensor is an entry of a file. Only those that the net uses are opened, so the others may hold anything.
type tensor struct {
	name string // "" in a format that holds one tensor
	open func() (*array, error)
}

// array is a tensor whose elements are yet to be read, in row-major order.
type array struct {
	shape     []int
	dtype     safetensors.DType
	letters   int // if positive, each element is a string of up to so many code points, which are of dtype
	bigEndian bool
	elements  io.Reader
}

func (a *array) elementSize() int { return a.dtype.Size() * max(a.letters, 1) }

// size returns the bytes of all elements. Floating point cannot overflow, and is exact for the size of any real file.
func (a *array) size() float64 {
	size := float64(a.elementSize())
	for _, length := range a.shape {
		size *= float64(length)
	}
	return size
}

// tensorRows reads each variable from an array of its own.
type tensorRows []*arrayRows

// openTensors finds each variable's tensor by name. A file bound to one variable may call its only tensor anything.
func openTensors(tensors []tensor, variables []*ir.Variable, bound bool) (rowReader, error) {
	if len(tensors) == 1 && tensors[0].name == "" {
		if bound = true; len(variables) > 1 {
			return nil, fmt.Errorf("the file holds one tensor; give NAME=FILE for each of %s", variableNames(variables))
		}
	}
	names := make([]string, len(tensors))
	for i, t := range tensors {
		names[i] = t.name
	}
	all := make(tensorRows, len(variables))
	for i, v := range variables {
		found := slices.Index(names, v.Name)
		if found < 0 && v.Column != "" {
			found = slices.Index(names, v.Column)
		}
		if bound && len(tensors) == 1 {
			found = 0
		} else if found < 0 {
			return nil, fmt.Errorf("no tensor is named %s; the file has [%s]", v.Name, Quote(names...))
		}
		a, err := tensors[found].open()
		if err == nil {
			all[i], err = newArrayRows(a, v)
		}
		if err != nil {
			return nil, err
		}
		if rows, first := a.shape[0], all[0].shape[0]; rows != first {
			return nil, fmt.Errorf("%s has %d rows, but %s has %d", v.Name, rows, variables[0].Name, first)
		}
	}
	return all, nil
}

func (all tensorRows) addRow(to []*Column) (err error) {
	for i, rows := range all {
		if err = rows.addRow(to[i]); err != nil && !errors.Is(err, io.EOF) {
			break
		}
	}
	return err
}

// arrayRows converts an array that leads with the batch.
type arrayRows struct {
	*array
	rowShape []int
	allowed  valueRange
	byName   *classes // if the elements name classes, and do not index them
	raw      []byte   // of one row
	done     int      // rows
}

func newArrayRows(a *array, v *ir.Variable) (*arrayRows, error) {
	shape, fits := rowShape(a.shape, v.Shape.Example())
	if !fits {
		return nil, fmt.Errorf("the file has the shape %s, but %s needs %s", safetensors.FormatShape(a.shape), v.Name, spell(v))
	}
	r := &arrayRows{array: a, rowShape: shape, allowed: rangeOf(v), raw: make([]byte, ir.Dims(shape...).Len()*a.elementSize())}
	if named := newClasses(v); named != nil && (a.letters > 0 || named.areNumerals()) {
		r.byName = named
	} else if a.letters > 0 {
		return nil, fmt.Errorf("the file holds text, but %s has no named classes", v.Name)
	}
	a.elements = bufio.NewReaderSize(a.elements, bufferSize)
	return r, nil
}

func (r *arrayRows) addRow(to *Column) error {
	if err := r.readRaw(); err != nil {
		return err
	}
	v, values, row := to.Variable, to.AddRow(r.rowShape), safetensors.Tensor{DType: r.dtype, Data: r.raw}
	row.Floats(values)
	if isImage(v) && r.dtype == safetensors.U8 {
		scalePixels(v, values)
	}
	for i, value := range values {
		var err error
		if r.byName != nil {
			values[i], err = r.byName.find(r.name(row, i))
		} else if !r.allowed.holds(value) && (!isNaN(value) || !allowsMissing(v)) {
			err = fmt.Errorf("%v %s", row.At(i), r.allowed.complaint())
		}
		if err != nil {
			return fmt.Errorf("row %d, %s: %w", r.done, Plain(elementName(v, i)), err)
		}
	}
	return nil
}

// readRaw reads a row and makes it little-endian. After the last, it reads to the end, where archives check their sums.
func (r *arrayRows) readRaw() error {
	_, err := io.ReadFull(r.elements, r.raw)
	switch isPast, isCut := r.done == r.shape[0], errors.Is(err, io.ErrUnexpectedEOF); {
	case isPast && (err == nil || isCut):
		return fmt.Errorf("the file is corrupt: it does not end after the %d rows that its header gives", r.done)
	case !isPast && (isCut || errors.Is(err, io.EOF)):
		return fmt.Errorf("the file is truncated: it ends in row %d of %d", r.done+1, r.shape[0])
	case err != nil:
		return err
	}
	if r.done++; r.bigEndian && r.dtype.Size() > 1 {
		for element := range slices.Chunk(r.raw, r.dtype.Size()) {
			slices.Reverse(element)
		}
	}
	return nil
}

// name spells the i'th element of a row.
func (r *arrayRows) name(row safetensors.Tensor, i int) string {
	if r.letters == 0 {
		return strconv.FormatFloat(row.At(i), 'f', -1, 64)
	}
	text := row.Data[i*r.elementSize():][:r.elementSize()]
	if r.dtype != safetensors.U8 {
		text = nil
		for j := range r.letters {
			text = append(text, string(rune(min(row.At(i*r.letters+j), math.MaxInt32)))...)
		}
	}
	return string(bytes.TrimRight(text, "\x00"))
}

// rowShape returns the shape that each row of a tensor has in the net.
func rowShape(tensor []int, wanted ir.Shape) (shape []int, fits bool) {
	switch {
	case len(tensor) == 0:
		return nil, false
	case wanted.Varies():
		return settle(wanted, tensor[1:])
	}
	return wanted.Sizes(), sameOrder(ir.Dims(tensor[1:]...), wanted)
}

// sameOrder reports whether the elements of one shape can only be read as the other in the order they have.
// [28, 28] fills [784] and [1, 28, 28], but [32, 32, 3] does not fill [3, 32, 32].
func sameOrder(a, b ir.Shape) bool {
	a, b = slices.DeleteFunc(slices.Clone(a), ir.Dim.IsUnit), slices.DeleteFunc(slices.Clone(b), ir.Dim.IsUnit)
	return a.Equal(b) || a.Len() == b.Len() && min(len(a), len(b)) == 1
}
