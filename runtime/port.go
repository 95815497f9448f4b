package runtime

import (
	"errors"
	"fmt"
	"unsafe"
)

// Port is where a program keeps one field of each example. Kernels never see the caller's memory,
// which can therefore stay on its stack.
type Port struct {
	Name   string
	Field  uintptr // its offset in the struct
	At     Address
	Stride int // between examples, in bytes

	Axes    []Axis // up to the last that has a run-time length
	Len     int    // the elements within those
	Element Element
	Classes int   // if positive, the elements are integers below it
	First   int32 // what Go adds to them: 1 if the classes have names
	Lookup  int   // if positive, they are renumbered for the trainer's Lookups[Lookup-1]

	Sizes       Address // if not 0, where the net has put the length of each axis of this output
	SizesStride int

	Limits []Limit // in a program that computes a loss

	Encoded int // if positive, it has no Field, and is the Encoded'th of what the example's strings and times were converted to

	MayBeEmpty bool // it is a text, for which emptyText then stands
}

// emptyText gives kernels an element to read, since they have no loops of length 0.
var emptyText [1]byte

// Axis is an array of the given Length in Go or, with a Symbol, a slice.
type Axis struct {
	Length int
	Symbol Symbol
	Stride int // in bytes
}

// slice stands for a slice of any type.
type slice = []byte

// bytes returns the size of the Go type that holds the given axes of a port.
func (p *Port) bytes(axes []Axis) int {
	switch {
	case len(axes) > 0 && axes[0].Symbol != 0:
		return int(unsafe.Sizeof(slice{}))
	case len(axes) > 0:
		return axes[0].Length * p.bytes(axes[1:])
	}
	return elementBytes[p.Element] * p.Len
}

// elements returns the first element of the array or slice at field, and their number.
func (a Axis) elements(field unsafe.Pointer) (unsafe.Pointer, int) {
	if a.Symbol == 0 {
		return field, a.Length
	}
	return unsafe.Pointer(unsafe.SliceData(*(*slice)(field))), len(*(*slice)(field))
}

// field returns where a port's elements are, for one of the examples that the frame has sorted.
func (f *Frame) field(p *Port, b Records, example int) unsafe.Pointer {
	switch {
	case p.Encoded == 0:
		return unsafe.Add(b.at(example), p.Field)
	case p.Axes == nil:
		return unsafe.Pointer(unsafe.SliceData(f.encoded[example][p.Encoded-1]))
	}
	return unsafe.Pointer(&f.encoded[example][p.Encoded-1])
}

// loss returns the only output of a program that computes a loss.
func (f *Frame) loss(p *Program) float32 { return *(*float32)(f.pointer(p.Out[0].At)) }

// isRegular reports whether a field is words that lie a fixed distance apart from one example to the next.
func (f *Frame) isRegular(p *Port) bool {
	return len(f.net.Lengths) == 0 && !p.Element.isNarrow() && p.Lookup|p.Encoded == 0
}

func copyWords(to, from unsafe.Pointer, count int) {
	copy(unsafe.Slice((*int32)(to), count), unsafe.Slice((*int32)(from), count))
}

// copyRows copies rows of some words each. The strides are in bytes.
func copyRows(to unsafe.Pointer, toStride int, from unsafe.Pointer, fromStride, rows, words int) {
	const few = 4 // words that a loop copies faster than a call does
	switch {
	case toStride == wordBytes*words && fromStride == wordBytes*words:
		copyWords(to, from, rows*words)
	case words <= few:
		for offset := 0; offset < wordBytes*words; offset += wordBytes {
			for i := range rows {
				*(*int32)(unsafe.Add(to, i*toStride+offset)) = *(*int32)(unsafe.Add(from, i*fromStride+offset))
			}
		}
	default:
		for i := range rows {
			copyWords(unsafe.Add(to, i*toStride), unsafe.Add(from, i*fromStride), words)
		}
	}
}

// put copies in the frame's examples, which start at first among those that a frame has sorted.
func (f *Frame) put(ports []Port, b Records, sorter *Frame, first int) error {
	for k := range ports {
		port, start := &ports[k], f.pointer(ports[k].At)
		if f.isRegular(port) {
			from, words := unsafe.Add(b.at(first), port.Field), port.Element.words(port.Len)
			if f.examples == 1 && words < manyWords {
				copyWords(start, from, words) // inlined, which a tiny net notices
			} else {
				f.copy(copying{start, from, port.Stride, int(b.size), f.examples, words})
			}
			if (port.Classes == 0 || port.countFromZero(start, f.examples)) && (port.Limits == nil || port.keepsLimits(start, f.examples)) {
				continue
			}
			// The slower way finds the example at fault.
		}
		for i := range f.examples {
			var err error
			number := sorter.sorted(first + i)
			if to, from := unsafe.Add(start, i*port.Stride), sorter.field(port, b, number); port.Axes == nil {
				err = f.putElements(port, to, from, port.Len)
			} else {
				err = f.putAxes(port, port.Axes, to, from)
			}
			if err != nil {
				return &exampleError{number, fmt.Errorf("%s %w", port.Name, err)}
			}
		}
	}
	return nil
}

// countFromZero renumbers the classes of some examples as kernels count them, and reports whether all are in range.
func (p *Port) countFromZero(start unsafe.Pointer, examples int) bool {
	var greatest uint32
	for i := range examples {
		classes := unsafe.Slice((*int32)(unsafe.Add(start, i*p.Stride)), p.Len)
		for k := range classes {
			classes[k] -= p.First
			greatest = max(greatest, uint32(classes[k]))
		}
	}
	return greatest < uint32(p.Classes)
}

func (f *Frame) putAxes(port *Port, axes []Axis, to, from unsafe.Pointer) error {
	from, count := axes[0].elements(from)
	if count == 0 && port.MayBeEmpty {
		from, count = unsafe.Pointer(&emptyText), len(emptyText)
	}
	if axes[0].Symbol != 0 && count != f.symbols[axes[0].Symbol] {
		return fmt.Errorf("has an axis of length %d where the example's other lengths call for %d", count, f.symbols[axes[0].Symbol])
	}
	if len(axes) == 1 {
		return f.putElements(port, to, from, count*port.Len)
	}
	for i, size := 0, port.bytes(axes[1:]); i < count; i++ {
		if err := f.putAxes(port, axes[1:], unsafe.Add(to, i*axes[0].Stride), unsafe.Add(from, i*size)); err != nil {
			return err
		}
	}
	return nil
}

func (f *Frame) putElements(port *Port, to, from unsafe.Pointer, count int) error {
	copyElements(to, port.kept(), from, port.Element, count)
	if port.Classes == 0 {
		return port.checkLimits(to, count)
	}
	classes := unsafe.Slice((*int32)(to), count)
	for i, given := range classes {
		classes[i] = given - port.First
		if uint32(classes[i]) >= uint32(port.Classes) {
			return port.refuse(given)
		}
		if port.Lookup > 0 {
			classes[i] = f.renumber(port.Lookup-1, classes[i])
		}
	}
	return port.checkLimits(to, count)
}

func (p *Port) refuse(class int32) error {
	if class == 0 {
		return errors.New("is not set to any of its classes")
	}
	return fmt.Errorf("holds %d, but its classes are %d to %d", class, p.First, p.First+int32(p.Classes)-1)
}

// get is the reverse of put, into other structs.
func (f *Frame) get(ports []Port, sorter *Frame, first int, out Records) {
	for k := range ports {
		port, start := &ports[k], f.pointer(ports[k].At)
		if f.isRegular(port) && port.First == 0 {
			to, words := unsafe.Add(out.at(first), port.Field), port.Element.words(port.Len)
			if f.examples == 1 && words < manyWords {
				copyWords(to, start, words)
			} else {
				f.copy(copying{to, start, int(out.size), port.Stride, f.examples, words})
			}
			continue
		}
		for i := range f.examples {
			f.getAxes(port, port.Axes, i, unsafe.Add(out.at(sorter.sorted(first+i)), port.Field), unsafe.Add(start, i*port.Stride))
		}
	}
}

// outputLength returns that of the first of a port's last few axes, in one of the frame's examples.
func (f *Frame) outputLength(port *Port, axes []Axis, example int) int {
	if port.Sizes == 0 {
		return f.symbols[axes[0].Symbol]
	}
	sizes := unsafe.Slice((*int32)(unsafe.Add(f.pointer(port.Sizes), example*port.SizesStride)), len(port.Axes))
	return int(sizes[len(port.Axes)-len(axes)])
}

func (f *Frame) getAxes(port *Port, axes []Axis, example int, to, from unsafe.Pointer) {
	count := 1
	if len(axes) > 0 {
		if axes[0].Symbol != 0 {
			resize((*slice)(to), f.outputLength(port, axes, example), port.bytes(axes[1:]), len(axes) > 1)
		}
		to, count = axes[0].elements(to)
	}
	switch {
	case len(axes) > 1:
		for i, size := 0, port.bytes(axes[1:]); i < count; i++ {
			f.getAxes(port, axes[1:], example, unsafe.Add(to, i*size), unsafe.Add(from, i*axes[0].Stride))
		}
	case port.First != 0:
		for i, value := range unsafe.Slice((*int32)(from), count*port.Len) {
			*(*int32)(unsafe.Add(to, wordBytes*i)) = value + port.First
		}
	default:
		copyElements(to, port.Element, from, port.kept(), count*port.Len)
	}
}

// resize gives a slice a length, keeping its memory if that has room. New memory need not have the
// slice's own type, only its pointers in the same places: elements hold either slices or no pointers at all.
func resize(s *slice, length, size int, holdsSlices bool) {
	switch {
	case length == 0 && *s == nil:
		*s = slice{} // which JSON spells [], and not null
	case length <= cap(*s):
		*s = (*s)[:length]
	case holdsSlices:
		memory := make([]slice, length*size/int(unsafe.Sizeof(*s)))
		*s = unsafe.Slice((*byte)(unsafe.Pointer(&memory[0])), length)
	default:
		memory := make([]int64, ceilDiv(length*size, 8))
		*s = unsafe.Slice((*byte)(unsafe.Pointer(&memory[0])), length)
	}
}
