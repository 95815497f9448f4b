package benchmarks

import (
	"fmt"
	"testing"
	"time"

	"github.com/netc/netc/internal/commands/engine/wire"
	"github.com/netc/netc/ir"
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
			s.report(b, s.start(b), func() float64 { return Peak(target) })
		})
	}
}

// BenchmarkBytes is BenchmarkMatmul for a layer from bytes to bytes, with a bias, a scale for each output and a ReLU.
func BenchmarkBytes(b *testing.B) {
	target := rt.CurrentTarget()
	if target == rt.Portable {
		b.Skip("plain Go has no peak")
	}
	for _, bits := range []int{8, 7} {
		for _, s := range []shape{{480, 64, 256}, {480, 512, 512}, {1024, 1024, 1024}, {1000, 1500, 700}} {
			b.Run(fmt.Sprint(target, "/int", bits, "/", s), func(b *testing.B) {
				s.report(b, s.startModel(b, s.inBytes(bits == 7)), func() float64 { return PeakOfBytes(target, bits == 7) })
			})
		}
	}
}

func (s shape) inBytes(isShort bool) *ir.Model {
	g, domain := ir.NewGraph(), ir.Batched(s.out, s.in)
	table := func(t ir.Type, sizes ...int) *ir.Node {
		v := &ir.Variable{Role: ir.Table, Type: t, Shape: ir.Dims(sizes...), IsShort: isShort}
		for i := range v.Shape.Len() {
			v.Values = append(v.Values, float64(i%127-63))
		}
		return g.Cast(g.Read(v), ir.Float)
	}
	x := &ir.Variable{Name: "x", Role: ir.Input, Type: ir.Uint8, Shape: ir.Batched(s.in)}
	input := ir.Operand{Node: g.Cast(g.Read(x), ir.Float), At: ir.Select(3, 0, 2)}
	weights := ir.Operand{Node: table(ir.Int8, s.out, s.in), At: ir.Select(3, 1, 2)}
	y := g.Contract(domain, input, weights, domain[:2], ir.Select(3, 0, 1))
	y = g.Apply(ir.Mul, y, g.Broadcast(table(ir.Float, s.out), y.Shape))
	y = g.Apply(ir.Add, y, g.Broadcast(table(ir.Float, s.out), y.Shape))
	y = g.Quantise(g.Apply(ir.Mul, g.Apply(ir.Max, y, g.Splat(y, 0)), g.Splat(y, 1e-4)), g.Splat(y, 0), ir.Uint8)
	output := &ir.Variable{Name: "y", Role: ir.Output, Type: y.Type, Shape: y.Shape}
	return &ir.Model{Name: "Bytes", Inputs: []*ir.Variable{x}, Outputs: []ir.Assign{{To: output, Value: y}}}
}

func (s shape) report(b *testing.B, multiply func() wire.Timing, peak func() float64) {
	before, timing, after := peak(), multiply(), peak()
	var total time.Duration
	for _, step := range timing.Steps {
		total += step
	}
	rate := s.gigaflops(total.Seconds())
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(rate, "GFLOP/s")
	b.ReportMetric(200*rate/(before+after), "%peak")
}
