package safetensors

import (
	"encoding/binary"
	"fmt"
	"math"
)

// Domain is the values that a weight may take from a file.
type Domain uint8

// The domains.
const (
	Unchecked     Domain = iota
	Finite               // a parameter: an infinite one comes only from an overflow, and times zero it is NaN
	NotNaN               // a buffer, which may be a mask or a bound
	FiniteOnceSet        // a statistic, all of which is NaN until it is fitted
)

// DomainOf returns the domain of a parameter or a buffer that starts at the given value.
func DomainOf(isParameter bool, start float64) Domain {
	switch {
	case math.IsNaN(start):
		return FiniteOnceSet
	case isParameter:
		return Finite
	}
	return NotNaN
}

// CheckValues returns an error that names the first element whose float32 is outside the domain.
func (t Tensor) CheckValues(domain Domain) error {
	if domain == Unchecked || !t.DType.IsFloat() || t.isSurelyFinite() {
		return nil
	}
	count := len(t.Data) / t.DType.Size()
	first, faults, nans := -1, 0, 0
	for i := range count {
		value := float64(float32(t.At(i)))
		if math.IsNaN(value) {
			nans++
		} else if domain == NotNaN || !math.IsInf(value, 0) {
			continue
		}
		if first < 0 {
			first = i
		}
		faults++
	}
	if first < 0 || domain == FiniteOnceSet && nans == count {
		return nil
	}
	return fmt.Errorf("%s holds %v at element %d; %d of its %d values are not finite in float32",
		t.Name, t.At(first), first, faults, count)
}

// isSurelyFinite tests a word of elements at a time, since every load waits for it. Adding 1 to an exponent carries into
// the sign only if the exponent is all ones.
func (t Tensor) isSurelyFinite() bool {
	var exponents uint64
	switch t.DType {
	case F32:
		exponents = 0x7f800000_7f800000
	case BF16:
		exponents = 0x7f80_7f80_7f80_7f80
	case F16:
		exponents = 0x7c00_7c00_7c00_7c00
	default:
		return false
	}
	ones, signs := exponents&^(exponents<<1), (exponents<<1)&^exponents
	var carries uint64
	data := t.Data
	for ; len(data) >= 8; data = data[8:] {
		carries |= binary.LittleEndian.Uint64(data)&exponents + ones
	}
	var last [8]byte
	copy(last[:], data)
	carries |= binary.LittleEndian.Uint64(last[:])&exponents + ones
	return carries&signs == 0
}
