package benchmarks

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/netc/netc/internal/data"
	"github.com/netc/netc/internal/engine"
	"github.com/netc/netc/passes/elaborate"
	rt "github.com/netc/netc/runtime"
)

// shape is a product of rows×in by in×out.
type shape struct{ rows, in, out int }

var shapes = []shape{{480, 512, 512}, {1024, 1024, 1024}, {2048, 2048, 2048}, {1000, 1500, 700}}

func (s shape) String() string { return fmt.Sprintf("%dx%dx%d", s.rows, s.in, s.out) }

func (s shape) gigaflops(seconds float64) float64 {
	return 2e-9 * float64(s.rows) * float64(s.in) * float64(s.out) / seconds
}

// peak returns the median GFLOP/s of multiply-adds that touch no memory.
func peak(target rt.Target) float64 {
	const rounds = 1 << 22
	run, lanes := PeakAVX2, 8.0
	if target == rt.AVX512 {
		run, lanes = PeakAVX512, 16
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

// BenchmarkMatmul times the steps of a net that is one dense layer, on one thread, between two measurements of the peak.
func BenchmarkMatmul(b *testing.B) {
	for _, target := range rt.Targets() {
		for _, s := range shapes {
			b.Run(fmt.Sprint(target, "/", s), func(b *testing.B) {
				b.Setenv("NETC_TARGET", target.String())
				multiply := start(b, s)
				b.ReportMetric(0, "ns/op")
				if target == rt.Portable {
					b.ReportMetric(s.gigaflops(multiply()), "GFLOP/s")
					return
				}
				before, rate, after := peak(target), s.gigaflops(multiply()), peak(target)
				b.ReportMetric(rate, "GFLOP/s")
				b.ReportMetric(200*rate/(before+after), "%peak")
			})
		}
	}
}

// start builds the net, and returns a function that gives the seconds of one product.
func start(b *testing.B, s shape) func() float64 {
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	model, err := elaborate.Source("matmul.net", fmt.Appendf(nil, "net Matmul {\ninput x [%d]\noutput y = dense(x, %d)\n}\n", s.in, s.out))
	check(err)
	e, err := engine.Start(model, engine.Options{Threads: 1})
	check(err)
	b.Cleanup(e.Close)
	rows, err := e.Store(data.Noise(model.Inputs, s.rows, 0))
	check(err)
	return func() float64 {
		timing, _, err := e.Bench(rows, s.rows, false)
		check(err)
		var total time.Duration
		for _, step := range timing.Steps {
			total += step
		}
		return total.Seconds()
	}
}

// BenchmarkGonumSgemm is to be run with -cpu 1.
func BenchmarkGonumSgemm(b *testing.B) {
	for _, s := range shapes {
		b.Run(s.String(), func(b *testing.B) {
			x, w, y := slices.Repeat([]float32{0.5}, s.rows*s.in), slices.Repeat([]float32{0.25}, s.in*s.out), make([]float32, s.rows*s.out)
			for b.Loop() {
				gonum.Implementation{}.Sgemm(blas.NoTrans, blas.NoTrans, s.rows, s.out, s.in, 1, x, s.in, w, s.out, 0, y, s.out)
			}
			b.ReportMetric(s.gigaflops(b.Elapsed().Seconds()/float64(b.N)), "GFLOP/s")
		})
	}
}
