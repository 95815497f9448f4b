package benchmarks

import (
	"fmt"
	"testing"
	"time"

	rt "github.com/netc/netc/runtime"
)

// BenchmarkMatmul times the steps of a net that is one dense layer, on one thread, between two measurements of the peak.
// NETC_TARGET chooses the instruction set.
func BenchmarkMatmul(b *testing.B) {
	target := rt.CurrentTarget()
	if target == rt.Portable {
		b.Skip("plain Go has no peak")
	}
	for _, s := range []shape{{480, 512, 512}, {1024, 1024, 1024}, {2048, 2048, 2048}, {1000, 1500, 700}} {
		b.Run(fmt.Sprint(target, "/", s), func(b *testing.B) {
			multiply := s.start(b)
			before, timing, after := Peak(target), multiply(), Peak(target)
			var total time.Duration
			for _, step := range timing.Steps {
				total += step
			}
			rate := s.gigaflops(total.Seconds())
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(rate, "GFLOP/s")
			b.ReportMetric(200*rate/(before+after), "%peak")
		})
	}
}
