package term

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// Dense multiplies the last axis of x by a constant [units, inputs].
func (x *Term) Dense(weight *Term) *Term {
	if indices := x.oneHotIndices(); indices != nil {
		if embedded := weight.Transpose(1, 0).embed(indices); embedded != nil {
			return embedded
		}
	}
	x = x.RoundedLast(func(y *Term) *Term { return y })
	units := weight.Shape[0].Size
	return x.Call("dense", x.Shape.With(len(x.Shape)-1, units), Int("", units), NoBias, Weight("weight", weight))
}

// NoBias is the argument that leaves out a layer's bias. One that is added later takes its place.
var NoBias = Source("bias", "false")

// MatMul multiplies x by a matrix, or by a stack of them with the leading axes that x has.
func (x *Term) MatMul(y *Term) *Term {
	if attended := attend(x, y); attended != nil {
		return attended
	}
	shape := append(slices.Clone(x.Shape[:len(x.Shape)-1]), y.Shape[len(y.Shape)-1])
	return x.Call("matmul", shape, Operand("", y))
}

// zeroesMissing reports whether x is where(is_missing(y), 0, y).
func (x *Term) zeroesMissing() bool {
	if x.op != "where" {
		return false
	}
	test := x.operand(0)
	return test.op == "is_missing" && test.operand(0) == x.operand(2) && x.operand(1).Is(0)
}

// attend recognises softmax(scale · queries × keysᵀ + bias) × values, for one head or a stack of them, or returns nil.
func attend(shares, values *Term) *Term {
	// PyTorch zeroes the rows that a mask hides wholly, which cannot matter without a mask of the example's own.
	guarded := shares.zeroesMissing()
	if guarded {
		shares = shares.operand(2)
	}
	rank := len(shares.Shape)
	if shares.op != "softmax" || shares.axes[0] != rank-1 || rank > 3 || len(values.Shape) != rank {
		return nil
	}
	scores, bias := shares.operand(0).unmasked()
	scale := 1.0
	scores = scores.unscaled(&scale)
	if scores.op != "matmul" || !scores.Shape.Equal(shares.Shape) || len(scores.operand(1).Shape) != rank {
		return nil
	}
	queries := scores.operand(0).unscaled(&scale)
	keys := scores.operand(1).unscaled(&scale)
	heads := queries.Shape[:rank-2].Len()
	size := queries.Shape[rank-1]
	if values.Shape[rank-1] != size || size.Varies() || queries.Shape[:rank-2].Varies() {
		return nil
	}
	stacked := func(x *Term) *Term { return x.Reshape(append(ir.Dims(heads), x.Shape[rank-2:]...)) }
	queries = stacked(queries)
	keys = stacked(keys).Transpose(0, 2, 1)
	values = stacked(values)
	causal := bias != nil && bias.hidesTheFuture(shares.Shape[rank-2:])
	stream := Arg{}
	switch context := keys.Shape[1]; {
	case shares.b.growth.countsSteps(context):
		// attend keeps the caches itself. It would copy any others whole, to lay their heads side by side.
		keys, values = keys.newSteps(), values.newSteps()
		if keys == nil || values == nil || !keys.Shape.Equal(values.Shape) || keys.Shape[1] != queries.Shape[1] {
			return nil
		}
		causal = bias != nil && bias.hidesLaterSteps()
		stream = Int("stream", context.Size)
	case guarded && bias != nil && !causal:
		return nil
	}
	if causal {
		bias = nil
	} else if shares.operand(0).op == "where" {
		return nil // which, unlike a bias, makes all hidden scores equal
	}
	// joined lays the heads side by side.
	joined := func(x *Term) *Term {
		return x.Transpose(1, 0, 2).Reshape(ir.Shape{x.Shape[1], size.Times(x.Shape[0].Size)})
	}
	queries, keys = joined(queries).unscaled(&scale), joined(keys).unscaled(&scale)
	usual := math.Abs(scale*math.Sqrt(float64(size.Size))-1) < tolerance
	options := []Arg{Flag("causal", causal), Number("scale", scale).Unless(usual), Operand("bias", bias), stream}
	y := queries.Call("attend", queries.Shape, append([]Arg{Operand("", keys), Operand("", joined(values)), Int("heads", heads)}, options...)...)
	time := queries.Shape[0]
	return y.Reshape(ir.Shape{time, {Size: heads}, size}).Transpose(1, 0, 2).Reshape(append(slices.Clone(shares.Shape[:rank-1]), size))
}

// unscaled takes the numbers that multiply or divide x into scale, and returns the rest.
func (x *Term) unscaled(scale *float64) *Term {
	switch x.op {
	case "reshape", "transpose":
		return x.moved(x.operand(0).unscaled(scale))
	case "*", "/":
		factor, ok := x.operand(1).number()
		if !ok || factor == 0 || math.IsInf(factor, 0) {
			return x
		}
		if x.op == "/" {
			factor = 1 / factor
		}
		*scale *= factor
		return x.operand(0).unscaled(scale)
	}
	return x
}
