package benchmarks

import (
	"slices"
	"time"

	rt "github.com/netc/netc/runtime"
)

// Peak returns the median GFLOP/s of multiply-adds that touch no memory, in AVX2 or AVX-512.
func Peak(target rt.Target) float64 {
	const rounds = 1 << 22
	run, lanes := peakAVX2, 8.0
	if target == rt.AVX512 {
		run, lanes = peakAVX512, 16
	}
	rates := make([]float64, 15)
	for i := range rates {
		start := time.Now()
		run(rounds)
		rates[i] = 2 * 12 * lanes * rounds / float64(time.Since(start).Nanoseconds())
	}
	slices.Sort(rates)
	return rates[len(rates)/2]
}

// peakAVX2 runs rounds of twelve independent multiply-adds on eight lanes.
func peakAVX2(rounds int)

// peakAVX512 does the same on sixteen.
func peakAVX512(rounds int)
