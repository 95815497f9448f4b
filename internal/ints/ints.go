// Package ints is the arithmetic on sizes and indices that Go's library lacks.
package ints

import "math/bits"

// Abs returns |x|.
func Abs(x int) int { return max(x, -x) }

// FloorDiv returns ⌊a / b⌋ for a positive b.
func FloorDiv(a, b int) int { return (a - (a%b+b)%b) / b }

// CeilDiv returns ⌈a / b⌉ for a positive b.
func CeilDiv(a, b int) int { return FloorDiv(a+b-1, b) }

// GCD returns the greatest common divisor, which is never negative.
func GCD(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return Abs(a)
}

// RoundUp returns the least multiple of grain that is at least a.
func RoundUp(a, grain int) int { return CeilDiv(a, grain) * grain }

// FloorPowerOfTwo returns the greatest power of two that is at most n, and at least 1.
func FloorPowerOfTwo(n int) int { return 1 << (bits.Len(uint(max(n, 1))) - 1) }

// Pick returns the elements at some indices, in their order.
func Pick[S ~[]T, T any, I int | int32](values S, indices []I) S {
	picked := make(S, len(indices))
	for i, index := range indices {
		picked[i] = values[index]
	}
	return picked
}
