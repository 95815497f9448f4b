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

// array is a tensor whose elements are yet to be read, in row-major order.
type array struct {
	shape     []int
	dtype     safetensors.DType
	letters   int // if positive, each element is a string of up to so many code points, which are of dtype
	bigEndian bool
	elements  io.Reader
}

func (a *array) elementSize() int { return a.dtype.Size() * max(a.letters, 1) }

// toLittleEndian converts some of the elements in place.
func (a *array) toLittleEndian(elements []byte) {
	if a.bigEndian && a.dtype.Size() > 1 {
		for element := range slices.Chunk(elements, a.dtype.Size()) {
			slices.Reverse(element)
		}
	}
}

// size returns the bytes of all elements. Floating point cannot overflow, and is exact for the size of any real file.
func (a *array) size() float64 {
	size := float64(a.elementSize())
	for _, length := range a.shape {
		size *= float64(length)
	}
	return size
}

// arrayRows converts an array that leads with the batch.
type arrayRows struct {
	*array
	rowShape     []int
	channelsLast bool // whether a row is an image of [height, width, channels]
	allowed      valueRange
	byName       *classes // if the elements name classes, and do not index them
	raw          []byte   // of one row
	done         int      // rows
}

func newArrayRows(a *array, v *ir.Variable) (*arrayRows, error) {
	shape, fits := rowShape(a.shape, v.Shape.Example())
	channelsLast := !fits && isImage(v) && len(shape) == 3 && slices.Equal(a.shape[1:], []int{shape[1], shape[2], shape[0]})
	if !fits && !channelsLast {
		return nil, fmt.Errorf("the file has the shape %s, but %s needs %s", safetensors.FormatShape(a.shape), v.Name, spell(v))
	}
	r := &arrayRows{array: a, rowShape: shape, channelsLast: channelsLast, allowed: rangeOf(v)}
	r.raw = make([]byte, ir.Dims(shape...).Len()*a.elementSize())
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
	start := len(to.Values)
	v := to.Variable
	values := to.AddRow(r.rowShape)
	row := safetensors.Tensor{DType: r.dtype, Data: r.raw}
	row.Floats(values)
	if r.channelsLast {
		putChannelsFirst(values, r.rowShape[0])
	}
	if isImage(v) {
		if err := levelPixels(v, values, r.dtype); err != nil {
			return fmt.Errorf("row %d, %s: %w", r.done, v.Name, err)
		}
	}
	isLong := hasLongIntegers(v)
	mayRound := r.dtype != safetensors.F32 && !isImage(v)
	for i, value := range values {
		var err error
		switch {
		case r.byName != nil:
			values[i], err = r.byName.find(r.name(row, i))
		case isNaN(value) && allowsMissing(v):
		case isLong && !to.setElement(start+i, row, i), !isLong && !r.allowed.holds(value):
			err = r.allowed.refuse(spellElement(row, i), value)
		case mayRound && !isLong && mayBeRounded(value):
			to.noteFloat(start+i, spellElement(row, i))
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
	r.done++
	r.toLittleEndian(r.raw)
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
