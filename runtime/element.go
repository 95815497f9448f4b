package runtime

import "unsafe"

// Element is the type of the numbers in a field.
type Element uint8

// The types of element.
const (
	Float32 Element = iota
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
)

var elementBytes = [...]int{Float32: 4, Int8: 1, Int16: 2, Int32: 4, Int64: 8, Uint8: 1, Uint16: 2, Uint32: 4, Uint64: 8}

const wordBytes = 4

func (e Element) isNarrow() bool { return elementBytes[e] < wordBytes }

// words returns how many words some elements take, if they are not narrow.
func (e Element) words(count int) int { return count * elementBytes[e] / wordBytes }

// number returns an element of an array.
func (e Element) number(start unsafe.Pointer, index int) float32 {
	switch at := unsafe.Add(start, index*elementBytes[e]); e {
	case Int8:
		return float32(*(*int8)(at))
	case Int16:
		return float32(*(*int16)(at))
	case Int32:
		return float32(*(*int32)(at))
	case Int64:
		return float32(*(*int64)(at))
	case Uint8:
		return float32(*(*uint8)(at))
	case Uint16:
		return float32(*(*uint16)(at))
	case Uint32:
		return float32(*(*uint32)(at))
	case Uint64:
		return float32(*(*uint64)(at))
	default:
		return *(*float32)(at)
	}
}

// kept returns the type of a port's elements in a kernel's memory, where a class is a word even if its field holds bytes.
func (p *Port) kept() Element {
	if p.Classes > 0 {
		return Int32
	}
	return p.Element
}

// copyElements copies between a field and a kernel's memory. Where their types differ, one has bytes and the other classes.
func copyElements(to unsafe.Pointer, toType Element, from unsafe.Pointer, fromType Element, count int) {
	switch size := count * elementBytes[toType]; toType {
	case fromType:
		copy(unsafe.Slice((*byte)(to), size), unsafe.Slice((*byte)(from), size))
	case Int32:
		convertElements[int32, uint8](to, from, count)
	default:
		convertElements[uint8, int32](to, from, count)
	}
}

func convertElements[To, From uint8 | int32](to, from unsafe.Pointer, count int) {
	converted := unsafe.Slice((*To)(to), count)
	for i, x := range unsafe.Slice((*From)(from), count) {
		converted[i] = To(x)
	}
}
