package main

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/netc/netc/benchmark/internal/timing"
	"github.com/netc/netc/internal/tests/benchmarks"
	rt "github.com/netc/netc/runtime"
)

// BenchmarkAVX2 gives the fraction of its peak that AVX2 reaches on one thread, as a percentage of the fraction
// that AVX-512 reaches of its own.
func BenchmarkAVX2(b *testing.B) {
	if !slices.Contains(rt.Targets(), rt.AVX512) {
		b.Skip("the processor lacks AVX-512")
	}
	defer func(usual rt.Target) { check(b, rt.SetTarget(usual)) }(rt.CurrentTarget())
	peaks := benchmarks.Peak(rt.AVX512) / benchmarks.Peak(rt.AVX2)
	for _, n := range nets {
		for _, batch := range batches {
			b.Run(fmt.Sprint(n.name, "/", batch), func(b *testing.B) {
				defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
				predict := predictor(b, n, batch)
				s := seconds(b, forced(rt.AVX512, predict), forced(rt.AVX2, predict))
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(peaks, "peak-ratio")
				b.ReportMetric(s[0]*1e6, "µs-avx512")
				b.ReportMetric(s[1]*1e6, "µs-avx2")
				b.ReportMetric(100*peaks*s[0]/s[1], "%kept")
			})
		}
	}
}

func forced(target rt.Target, call timing.Call) timing.Call {
	return func(count int) error {
		if count == 0 {
			if err := rt.SetTarget(target); err != nil {
				return err
			}
		}
		return call(count)
	}
}
