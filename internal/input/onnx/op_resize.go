package onnx

import (
	"math"
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

// resampler says where each element of a resized axis comes from.
type resampler struct {
	mode, coordinates, rounding string
	cubicA                      float64
	excludeOutside, antialias   bool
}

// stretch is the change of one axis.
type stretch struct {
	from, to int
	scale    float32
}

func resize(n *node) tensor {
	x := n.input(0)
	r := resampler{
		n.text("mode", "nearest"), n.text("coordinate_transformation_mode", "half_pixel"), n.text("nearest_mode", "round_prefer_floor"),
		n.float("cubic_coeff_a", -0.75), n.flag("exclude_outside"), n.flag("antialias"),
	}
	scalesInput := 2
	if n.opset < 11 {
		r.coordinates, r.rounding, scalesInput = "asymmetric", "", 1
	}
	axes := resolveAxes(n.ints("axes"), x.rank())
	if len(axes) == 0 {
		axes = ir.AllAxes(x.rank())
	}
	stretches := map[int]stretch{}
	for i, s := range n.stretches(x, axes, scalesInput) {
		if s.from != s.to || s.scale != 1 {
			x.checkAlong(axes[i])
			stretches[axes[i]] = s
		}
	}
	if own := typeOf(x.kind); own.IsInteger() && r.mode != "nearest" && len(stretches) > 0 {
		return x.onFloats(func(x tensor) tensor {
			return r.whole(r.resampleAll(x, axes, stretches)).by("clamp", float64(own.Least()), own.Number(own.Greatest()))
		})
	}
	return r.resampleAll(x, axes, stretches)
}

// whole makes integers of the samples as ONNX Runtime does, since the specification does not say how.
func (r resampler) whole(samples tensor) tensor {
	const slack = 1e-6 // so that rounded weights do not take 1 off a flat region
	if r.mode == "linear" && !r.antialias {
		return samples.by("*", 1+slack).apply("trunc")
	}
	return samples.apply("round")
}

func (r resampler) resampleAll(x tensor, axes []int, stretches map[int]stretch) tensor {
	if y, ok := r.upsample(x, stretches); ok {
		return y
	}
	for _, axis := range axes {
		if s, ok := stretches[axis]; ok {
			x = r.resample(x, axis, s)
		}
	}
	return x
}

// stretches reads the scales or the sizes.
func (n *node) stretches(x tensor, axes []int, scalesInput int) []stretch {
	scales := n.floats("scales")
	if n.has(scalesInput) {
		scales = n.input(scalesInput).known("the scales").Values()
	}
	var sizes []term.Size
	if len(scales) == 0 {
		sizes = n.sizes(3, "the sizes")
	}
	if len(scales)+len(sizes) != len(axes) {
		panic(term.Refusef("its scales or sizes do not suit the shape %s", x))
	}
	stretches := make([]stretch, len(axes))
	for i, axis := range axes {
		s := &stretches[i]
		s.from = x.size(axis).Size
		if sizes == nil {
			s.scale = float32(scales[i])
			s.to = int(min(float32(scales[i])*float32(s.from), ir.MaxElements))
		} else if factor, ok := sizes[i].Quotient(x.size(axis)); ok && factor.IsFixed() || sizes[i].IsFixed() && x.size(axis).IsFixed() {
			s.scale = float32(sizes[i].Size) / float32(s.from)
			s.to = sizes[i].Size
		}
		if s.to < 1 || s.from < 1 {
			panic(term.Refusef("axis %d of %s would be empty, or change by no one factor at every length", axis, x))
		}
	}
	if policy := n.text("keep_aspect_ratio_policy", "stretch"); policy != "stretch" && sizes != nil {
		scale := stretches[0].scale
		for _, s := range stretches {
			if (s.scale < scale) == (policy == "not_larger") {
				scale = s.scale
			}
		}
		for i, s := range stretches {
			stretches[i] = stretch{s.from, int(min(scale*float32(s.from)+0.5, ir.MaxElements)), scale}
		}
	}
	return stretches
}

// position returns where element i of the result lies in the input. It computes in float32, as ONNX Runtime does,
// which decides the ties of nearest.
func (r resampler) position(i int, s stretch) float64 {
	at := float32(i)
	exact := s.scale * float32(s.from)
	centred := float32((at+0.5)/s.scale) - 0.5
	switch {
	case r.coordinates == "asymmetric":
		return float64(at / s.scale)
	case r.coordinates == "tf_half_pixel_for_nn":
		return float64((at + 0.5) / s.scale)
	case r.coordinates == "half_pixel_symmetric":
		return float64(float32(float32(s.from)/2*(1-float32(s.to)/exact)) + centred)
	case r.coordinates != "half_pixel" && s.to == 1:
		return 0
	case r.coordinates == "align_corners" && math.Abs(float64(exact)-float64(s.to)) > 1e-3:
		panic(term.Refusal("with align_corners, engines disagree on scales that do not give whole sizes; export it with sizes"))
	case r.coordinates == "align_corners":
		return float64(float32(at*float32(s.from-1)) / float32(s.to-1))
	}
	return float64(centred)
}

const maxReach = 1 << 12

// taps returns the elements that make up element i of the result, and their weights.
func (r resampler) taps(i int, s stretch) (indices, weights []float64) {
	at := r.position(i, s)
	last := float64(s.from - 1)
	if r.mode == "nearest" {
		switch {
		case r.rounding == "round_prefer_floor":
			at = math.Ceil(at - 0.5)
		case r.rounding == "round_prefer_ceil":
			at = math.Floor(at + 0.5)
		case r.rounding == "ceil", r.rounding == "" && s.scale < 1:
			at = math.Ceil(at)
		}
		return []float64{max(min(math.Floor(at), last), 0)}, []float64{1}
	}
	radius, narrowing := 1.0, 1.0
	if r.mode == "cubic" {
		radius = 2
	}
	if r.antialias {
		narrowing = min(float64(s.scale), 1)
	}
	reach := math.Ceil(radius / narrowing)
	total := 0.0
	if reach > maxReach {
		panic(term.Refusef("with antialias, an element may draw on at most %d on each side", maxReach))
	}
	for k := 1 - reach; k <= reach; k++ {
		index := math.Floor(at) + k
		weight := r.filter(math.Abs(index-at) * narrowing)
		if r.excludeOutside && (index < 0 || index > last) {
			weight = 0
		}
		indices = append(indices, max(min(index, last), 0))
		weights = append(weights, weight)
		total += weight
	}
	for k := range weights {
		weights[k] /= total
	}
	return indices, weights
}

func (r resampler) filter(distance float64) float64 {
	switch a, d := r.cubicA, distance; {
	case r.mode == "linear":
		return max(1-d, 0)
	case d <= 1:
		return ((a+2)*d-(a+3))*d*d + 1
	case d < 2:
		return a * (((d-5)*d+8)*d - 4)
	}
	return 0
}

func (r resampler) resample(x tensor, axis int, s stretch) tensor {
	b := x.base.Builder()
	s.from = x.length(axis) // the table of taps serves only one length
	first, _ := r.taps(0, s)
	shape := ir.Dims(s.to, len(first))
	indices, weights := b.Elements(shape)[:0], b.Elements(shape)[:0]
	for i := range s.to {
		at, shares := r.taps(i, s)
		indices, weights = append(indices, at...), append(weights, shares...)
	}
	y := x.take(axis, plain(b.Constant(shape, indices), int64Kind))
	if r.mode == "nearest" {
		return y.squeeze(axis + 1)
	}
	shares := plain(b.Constant(shape, weights), x.kind).unsqueeze(ir.AxesExcept(y.rank(), axis, axis+1)...)
	return y.apply("*", shares).reduce("sum", axis+1).squeeze(axis + 1)
}

// upsample uses the library's layer if that gives the same: for whole factors, along the axes after the first of the term.
func (r resampler) upsample(input tensor, stretches map[int]stretch) (tensor, bool) {
	var axes []int
	corners := r.mode == "linear" && r.coordinates == "align_corners"
	for axis, s := range stretches {
		factor := s.to / s.from
		if float32(factor) != s.scale || input.base.Type.IsInteger() || r.mode == "cubic" || s.to > ir.ExactIntegers ||
			r.mode == "linear" && !corners && r.coordinates != "half_pixel" && r.coordinates != "pytorch_half_pixel" {
			return input, false
		}
		for i := 0; r.mode == "nearest" && i < s.to; i++ {
			if indices, _ := r.taps(i, s); int(indices[0]) != i/factor {
				return input, false
			}
		}
		axes = append(axes, axis)
	}
	if axes == nil {
		return input, true
	}
	f := input.behindFirst(axes...)
	x := input.in(f)
	shape := slices.Clone(x.Shape)
	factors := slices.Repeat([]int{1}, len(x.Shape))
	for axis, s := range stretches {
		factors[f.at(axis)] = s.to / s.from
		shape[f.at(axis)] = shape[f.at(axis)].Times(s.to / s.from)
	}
	return f.tensor(x.Call("upsample", shape, term.PerAxis("", factors[1:]), term.Text("mode", "bilinear").Unless(r.mode == "nearest"),
		term.Flag("align_corners", corners)), input.kind), true
}
