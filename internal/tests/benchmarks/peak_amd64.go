package benchmarks

import (
	"slices"
	"time"

	rt "github.com/netc/netc/runtime"
)

// Peak returns the median GFLOP/s of multiply-adds that touch no memory, in AVX2 or AVX-512.
func Peak(target rt.Target) float64 {
	if target.Base() == rt.AVX512 {
		return rate(peakAVX512, 16)
	}
	return rate(peakAVX2, 8)
}

// PeakOfBytes is Peak for products of bytes, in the form that a target has for signed ones of 8 bits or, if short, of 7.
func PeakOfBytes(target rt.Target, isShort bool) float64 {
	switch {
	case target == rt.AVX512VNNI, target == rt.AVX512Zen:
		return rate(dotsAVX512, 64)
	case target == rt.AVXVNNI:
		return rate(dotsAVX2, 32)
	case target == rt.AVX512 && isShort:
		return rate(bytesAVX512, 64)
	case target == rt.AVX512:
		return rate(halvesAVX512, 32)
	case isShort:
		return rate(bytesAVX2, 32)
	}
	return rate(halvesAVX2, 16)
}

// rate times a function each of whose rounds adds so many products to each of twelve registers.
func rate(run func(rounds int), products float64) float64 {
	const rounds = 1 << 22
	rates := make([]float64, 15)
	for i := range rates {
		start := time.Now()
		run(rounds)
		rates[i] = 2 * 12 * products * rounds / float64(time.Since(start).Nanoseconds())
	}
	slices.Sort(rates)
	return rates[len(rates)/2]
}

func peakAVX2(rounds int)
func peakAVX512(rounds int)
func dotsAVX2(rounds int)
func dotsAVX512(rounds int)
func bytesAVX2(rounds int)
func bytesAVX512(rounds int)
func halvesAVX2(rounds int)
func halvesAVX512(rounds int)
