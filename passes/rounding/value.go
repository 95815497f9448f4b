package rounding

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// uncalibratedScale is that of a static rounding in an untrained model: bytes then span 16, which suits normalised values.
const uncalibratedScale = 1.0 / 16

// leastPeak keeps the inverse of a dynamic scale finite, where a row is all zeros.
const leastPeak = 0x1p-100

func (c *compiler) declareRounding(name string, r safetensors.Rounding) {
	c.used.Roundings[name] = r
	if !r.IsDynamic && c.scales[name] == nil {
		c.scales[name] = c.declareBuffer(name+safetensors.ScaleSuffix, nil, uncalibratedScale)
	}
}

// roundValue returns x as bytes that are decoded again. A dynamic scale is the same along the summed axes,
// or within each block if blocks divide the only one.
func (w *rewriter) roundValue(x *ir.Node, name string, summed []int) *ir.Node {
	block := w.used.Roundings[name].Block
	if block == 0 || len(summed) != 1 {
		return w.roundRuns(x, name, summed)
	}
	axis, row := summed[0], x.Shape[summed[0]]
	if row.Symbol != ir.Static || row.Size <= block || row.Size%block != 0 {
		return w.roundRuns(x, name, summed)
	}
	blocks := slices.Replace(slices.Clone(x.Shape), axis, axis+1, ir.Dims(row.Size/block, block)...)
	return w.Reshape(w.roundRuns(w.Reshape(x, blocks), name, []int{axis + 1}), x.Shape)
}

// roundRuns is roundValue with no blocks.
func (w *rewriter) roundRuns(x *ir.Node, name string, summed []int) *ir.Node {
	r := w.used.Roundings[name]
	least, greatest := r.Range()
	var scale, inverse *ir.Node
	var kept []int
	if r.IsDynamic {
		kept = ir.AxesExcept(len(x.Shape), summed...)
		peak := w.ReduceAxes(ir.ReduceMax, w.Apply(ir.Abs, x), summed...)
		peak = w.Apply(ir.Max, peak, w.Splat(peak, leastPeak))
		steps := float64(greatest - r.Zero)
		scale = w.Apply(ir.Mul, peak, w.Splat(peak, 1/steps))
		inverse = w.Apply(ir.Div, w.Splat(peak, steps), peak)
	} else {
		scale = w.Read(w.scales[name])
		inverse = w.Apply(ir.Div, w.Splat(scale, 1), scale)
	}
	spread := func(each *ir.Node) *ir.Node { return w.View(each, x.Shape, ir.Select(len(x.Shape), kept...)) }
	t := ir.Uint8
	if r.IsSigned {
		t = ir.Int8
	}
	zero, steps := w.Splat(x, float64(r.Zero)), w.Apply(ir.Mul, x, spread(inverse))
	codes := w.Quantise(steps, zero, t)
	if r.IsShort {
		codes = clamp(w.Graph, codes, w.Splat(codes, float64(least)), w.Splat(codes, float64(greatest)))
	}
	rounded := w.Apply(ir.Mul, w.Apply(ir.Sub, w.Cast(codes, ir.Float), zero), spread(scale))
	switch {
	case !w.isTraining:
		return rounded
	case r.IsDynamic && r.Zero > least:
		return straightThrough(w.Graph, rounded, x, nil)
	}
	held := clamp(w.Graph, steps, w.Splat(x, float64(least-r.Zero)-0.5), w.Splat(x, float64(greatest-r.Zero)+0.5))
	return straightThrough(w.Graph, rounded, x, w.Apply(ir.Equal, held, steps))
}

// straightThrough returns rounded, with the gradient of x where it is in range, or everywhere if inRange is nil.
func straightThrough(g *ir.Graph, rounded, x, inRange *ir.Node) *ir.Node {
	cotangent := g.Placeholder(ir.Float, x.Shape)
	gradient := cotangent
	if inRange != nil {
		gradient = g.Apply(ir.Where, inRange, cotangent, g.Splat(x, 0))
	}
	return g.WithGradient(rounded, cotangent, []*ir.Node{x}, []*ir.Node{gradient})
}

func clamp(g *ir.Graph, x, low, high *ir.Node) *ir.Node {
	return g.Apply(ir.Min, g.Apply(ir.Max, x, low), high)
}
