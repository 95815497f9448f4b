package runtime

import "unsafe"

// Element is the type of the numbers in a field. Kernels keep one that is narrower than a word as a whole word.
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

const wordBytes = 4

var elementBytes = [...]int{Float32: 4, Int8: 1, Int16: 2, Int32: 4, Int64: 8, Uint8: 1, Uint16: 2, Uint32: 4, Uint64: 8}

// words returns how many words some elements take in a kernel's memory.
func (e Element) words(count int) int {
	if e == Int64 || e == Uint64 {
		return 2 * count
	}
	return count
}

func (e Element) isNarrow() bool { return elementBytes[e] < wordBytes }

// widen copies elements from a field to a kernel's memory.
func (e Element) widen(to, from unsafe.Pointer, count int) {
	switch e {
	case Int8:
		convertElements[int32, int8](to, from, count)
	case Uint8:
		convertElements[int32, uint8](to, from, count)
	case Int16:
		convertElements[int32, int16](to, from, count)
	case Uint16:
		convertElements[int32, uint16](to, from, count)
	default:
		copyWords(to, from, e.words(count))
	}
}

// narrow is the reverse of widen.
func (e Element) narrow(to, from unsafe.Pointer, count int) {
	switch elementBytes[e] {
	case 1:
		convertElements[int8, int32](to, from, count)
	case 2:
		convertElements[int16, int32](to, from, count)
	default:
		copyWords(to, from, e.words(count))
	}
}

func convertElements[To, From int8 | uint8 | int16 | uint16 | int32](to, from unsafe.Pointer, count int) {
	converted := unsafe.Slice((*To)(to), count)
	for i, x := range unsafe.Slice((*From)(from), count) {
		converted[i] = To(x)
	}
}
