package safetensors

import (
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
	if domain == Unchecked {
		return nil
	}
	count := len(t.Data) / t.DType.Size()
	first, infinities, nans := -1, 0, 0
	var block [1024]float32
	for start := 0; start < count; start += len(block) {
		values := block[:min(len(block), count-start)]
		Tensor{DType: t.DType, Data: t.Data[start*t.DType.Size():]}.Floats(values)
		for i, value := range values {
			switch {
			case value-value == 0:
				continue
			case math.IsNaN(float64(value)):
				nans++
			case domain == NotNaN:
				continue
			default:
				infinities++
			}
			if first < 0 {
				first = start + i
			}
		}
	}
	if first < 0 || domain == FiniteOnceSet && nans == count {
		return nil
	}
	return fmt.Errorf("%s holds %v at element %d; %d of its %d values are not finite in float32",
		t.Name, t.At(first), first, nans+infinities, count)
}
