package runtime

import (
	"fmt"
	"math"
	"time"
	"unsafe"
)

// Conversions turns those fields of a struct that are no numbers into what a program's ports take.
type Conversions []interface {
	// convert sets its own of an example's encoded values.
	convert(encoded [][]int32, record unsafe.Pointer) ([][]int32, error)
}

// encoder is a *Conversions. The interface keeps them out of the programs that have none.
type encoder interface {
	encode(f *Frame, b Records) error
}

// encode gives the frame the numbers for the examples' strings and times.
func (f *Frame) encode(p *Program, b Records) error {
	if p.Conversions == nil {
		return nil
	}
	return p.Conversions.encode(f, b.lent())
}

func (all *Conversions) encode(f *Frame, b Records) (err error) {
	for len(f.encoded) < b.count {
		f.encoded = append(f.encoded, nil)
	}
	for i := range b.count {
		for _, c := range *all {
			f.encoded[i], err = c.convert(f.encoded[i], b.at(i))
			if err != nil {
				return &exampleError{i, err}
			}
		}
	}
	return nil
}

// withRoom returns an example's encoded values with at least some number of them.
func withRoom(encoded [][]int32, count int) [][]int32 {
	for len(encoded) < count {
		encoded = append(encoded, nil)
	}
	return encoded
}

// Strings is a field of one string, or of arrays of them.
type Strings struct {
	Coder   Coder
	Field   uintptr // its offset
	Count   int
	Encoded int // as in its Port
}

func (s *Strings) convert(encoded [][]int32, record unsafe.Pointer) ([][]int32, error) { //nolint:unparam // its interface has the error
	encoded = withRoom(encoded, s.Encoded)
	classes := encoded[s.Encoded-1][:0]
	for _, text := range unsafe.Slice((*string)(unsafe.Add(record, s.Field)), s.Count) {
		classes = s.Coder.Append(classes, text)
	}
	encoded[s.Encoded-1] = classes
	return encoded, nil
}

// Times is a field of one time, or of arrays of them.
type Times struct {
	Name         string
	MayBeMissing bool
	Field        uintptr // its offset
	Count        int
	Encoded      int // as in its Port
}

func (t *Times) convert(encoded [][]int32, record unsafe.Pointer) ([][]int32, error) {
	encoded = withRoom(encoded, t.Encoded)
	words := encoded[t.Encoded-1][:0]
	for _, moment := range unsafe.Slice((*time.Time)(unsafe.Add(record, t.Field)), t.Count) {
		if moment.IsZero() && !t.MayBeMissing {
			return encoded, fmt.Errorf("%s is not set to a time", t.Name)
		}
		for _, number := range TimeNumbers(moment) {
			words = append(words, int32(math.Float32bits(number)))
		}
	}
	encoded[t.Encoded-1] = words
	return encoded, nil
}

// TimeNumbers returns the days since 1970 and the seconds since midnight, both by the time's own clock. One float would round to minutes.
// The zero time is missing.
func TimeNumbers(t time.Time) [2]float32 {
	if t.IsZero() {
		return [2]float32{float32(math.NaN()), float32(math.NaN())}
	}
	const day = 24 * 60 * 60
	_, offset := t.Zone()
	clock := t.Unix() + int64(offset)
	seconds := (clock%day + day) % day
	return [2]float32{float32((clock - seconds) / day), float32(float64(seconds) + float64(t.Nanosecond())/1e9)}
}
