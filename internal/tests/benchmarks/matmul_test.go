package benchmarks

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/netc/netc/internal/commands/engine"
	"github.com/netc/netc/internal/commands/engine/wire"
	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate"
	rt "github.com/netc/netc/runtime"
)

// shape is a product of rows×in by in×out.
type shape struct{ rows, in, out int }

func (s shape) String() string { return fmt.Sprintf("%dx%dx%d", s.rows, s.in, s.out) }

func (s shape) gigaflops(seconds float64) float64 {
	return 2e-9 * float64(s.rows) * float64(s.in) * float64(s.out) / seconds
}

// start builds a net that is one dense layer, and returns a function that times it on one thread.
func (s shape) start(b *testing.B) func() wire.Timing {
	model, err := elaborate.Source("matmul.net", fmt.Appendf(nil, "net Matmul {\ninput x [%d]\noutput y = dense(x, %d)\n}\n", s.in, s.out))
	check(b, err)
	return s.startModel(b, model)
}

func (s shape) startModel(b *testing.B, model *ir.Model) func() wire.Timing {
	e, err := engine.Start(model, engine.Options{Threads: 1})
	check(b, err)
	b.Cleanup(e.Close)
	noise, err := data.ForPrediction(model).Noise(s.rows, 0)
	check(b, err)
	rows, err := e.Store(noise)
	check(b, err)
	return func() wire.Timing {
		timing, _, err := e.Bench(rows, s.rows, false)
		check(b, err)
		return timing
	}
}

// gonumSeconds returns the time of gonum's fastest way to the product, with the weights in either order.
func (s shape) gonumSeconds() float64 {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	x, w, y := slices.Repeat([]float32{0.5}, s.rows*s.in), slices.Repeat([]float32{0.25}, s.in*s.out), make([]float32, s.rows*s.out)
	var impl gonum.Implementation
	ways := []func(){
		func() { impl.Sgemm(blas.NoTrans, blas.NoTrans, s.rows, s.out, s.in, 1, x, s.in, w, s.out, 0, y, s.out) },
		func() { impl.Sgemm(blas.NoTrans, blas.Trans, s.rows, s.out, s.in, 1, x, s.in, w, s.in, 0, y, s.out) },
	}
	if s.rows == 1 {
		ways = append(ways,
			func() { impl.Sgemv(blas.Trans, s.in, s.out, 1, w, s.out, x, 1, 0, y, 1) },
			func() { impl.Sgemv(blas.NoTrans, s.out, s.in, 1, w, s.in, x, 1, 0, y, 1) },
		)
	}
	var seconds []float64
	for _, multiply := range ways {
		start, calls := time.Now(), 0
		for time.Since(start) < 100*time.Millisecond {
			for range 1 + calls/8 {
				multiply()
				calls++
			}
		}
		seconds = append(seconds, time.Since(start).Seconds()/float64(calls))
	}
	return slices.Min(seconds)
}

// BenchmarkPortable sets a whole call of the portable target beside gonum's BLAS. With -tags noasm, both are plain Go.
func BenchmarkPortable(b *testing.B) {
	if rt.CurrentTarget() != rt.Portable {
		b.Skip("set NETC_TARGET=portable")
	}
	shapes := []shape{
		{1, 16, 32}, {1, 784, 256}, {1, 1024, 1024}, {1, 768, 2}, {3, 100, 37},
		{17, 300, 200}, {64, 784, 256}, {200, 32, 10}, {480, 512, 512},
	}
	for _, s := range shapes {
		b.Run(s.String(), func(b *testing.B) {
			netc, gonum := s.start(b)().Seconds, s.gonumSeconds()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(s.gigaflops(netc), "GFLOP/s")
			b.ReportMetric(s.gigaflops(gonum), "gonum-GFLOP/s")
			b.ReportMetric(gonum/netc, "speed-up")
		})
	}
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
