package conformance

import "fmt"

// largestImage is the size from which a random net stops enlarging its images.
const largestImage = 2500

func (w *netWriter) convolutionalNet() {
	shape := []int{pick(w.chooser, 1, 3, 6, w.size(20)), w.between(1, 15), w.between(3, 21)}
	if w.oneIn(3) {
		shape = []int{w.size(20), w.between(3, 90)}
	}
	x := w.conv(w.begin("Convolutional", shape...))
	for range w.between(2, 4) {
		layers := []func(tensor) tensor{w.conv, w.convBlock, w.convBlock, w.depthwise, w.pool, w.pool, w.normalise,
			w.activate, w.dropout, w.convResidual, w.unpool, w.tiedConv}
		if x.len() < largestImage {
			layers = append(layers, w.transposedConv, w.transposedConv, w.upsample, w.convBranches, w.pad)
		}
		x = pick(w.chooser, layers...)(x)
	}
	if w.oneIn(3) {
		x = w.let("%s |> %s", x, pick(w.chooser, "global_avgpool", "global_maxpool", "global_lppool(2)"))
	}
	w.finish(x, w.size(70))
}

// wideConvolutionalNet has over 64 and over 256 channels, and sums of over 1536 terms.
func (w *netWriter) wideConvolutionalNet() {
	w.smooth = true
	x := w.begin("WideConvolutional", w.between(171, 200), w.between(4, 8), w.between(5, 9))
	x = w.let("%s |> conv(%d, 3, stride: %d, pad: 1) |> %s |> %s", x, w.between(65, 140), w.between(1, 2), w.batchnorm(), w.activation())
	x = w.let("%s |> conv(%d, 1) |> %s", x, w.between(257, 330), w.activation())
	w.finish(pick(w.chooser, w.depthwise, w.convResidual, w.convBranches)(x), pick(w.chooser, 4, 32))
}

// tiledNet has over a megabyte of activations for the batch that it declares.
func (w *netWriter) tiledNet() {
	w.smooth = true
	x := w.begin("Tiled", w.between(1, 3), w.between(18, 27), w.between(18, 27))
	x = w.let("%s |> conv(%d, 3, pad: 1) |> batchnorm |> %s", x, w.between(9, 20), w.activation())
	x = pick(w.chooser, w.depthwise, w.convResidual, w.convBranches, w.dropout, w.pool, w.tiedConv)(x)
	w.finish(w.convBlock(x), 128)
}

// window holds a list for each setting of a sliding window, with an item for each spatial axis.
type window struct{ kernel, stride, dilation, before, after []int }

// window draws one that fits in x, with less padding than its kernel and than x.
func (w *netWriter) window(x tensor, greatestDilation int) (s window) {
	for _, length := range x.shape[1:] {
		kernel, dilation := min(pick(w.chooser, 1, 2, 3, 3, 3, 4, 5), length), pick(w.chooser, 1, 1, greatestDilation)
		if dilation*(kernel-1) >= length {
			dilation = 1
		}
		s.kernel, s.dilation = append(s.kernel, kernel), append(s.dilation, dilation)
		s.stride = append(s.stride, pick(w.chooser, 1, 1, 1, 2, 2, 3))
		s.before, s.after = append(s.before, w.IntN(kernel)), append(s.after, w.IntN(kernel))
	}
	return s
}

// String spells the kernel and the stride.
func (s window) String() string { return list(s.kernel...) + ", " + list(s.stride...) }

func (s window) margins() string {
	var pairs [][2]int
	for axis, before := range s.before {
		pairs = append(pairs, [2]int{before, s.after[axis]})
	}
	return list(pairs...)
}

func (w *netWriter) padding(s window) string {
	return pick(w.chooser, "0", `"same"`, list(s.before...), s.margins())
}

func (w *netWriter) padMode() string {
	return pick(w.chooser, "zeros", "zeros", "zeros", "reflect", "replicate", "circular")
}

// sliding spells the arguments of a convolution from its kernel to its mode of padding.
func (w *netWriter) sliding(x tensor) string {
	s := w.window(x, w.between(2, 3))
	return fmt.Sprintf("%s, pad: %s, dilation: %s, pad_mode: %q", s, w.padding(s), list(s.dilation...), w.padMode())
}

// grouped draws the output channels of a convolution, and its groups.
func (w *netWriter) grouped(x tensor) (channels, groups int) {
	groups = pick(w.chooser, 1, 1, w.divisor(x.shape[0]))
	return groups * w.size(min(70, 2*largestImage*x.shape[0]/x.len())/groups), groups
}

func (w *netWriter) conv(x tensor) tensor {
	channels, groups := w.grouped(x)
	return w.let("%s |> conv(%d, %s, groups: %d%s)", x, channels, w.sliding(x), groups, w.weightOptions())
}

func (w *netWriter) convBlock(x tensor) tensor { return w.activate(w.normalise(w.conv(x))) }

func (w *netWriter) depthwise(x tensor) tensor {
	return w.activate(w.let("%s |> depthwise_conv(%s, multiplier: %d)", x, w.sliding(x), pick(w.chooser, 1, 1, 2)))
}

func (w *netWriter) transposedConv(x tensor) tensor {
	channels, groups := w.grouped(x)
	s := w.window(x, 2)
	return w.let("%s |> conv_transpose(%d, %s, pad: %s, output_pad: %d, dilation: %s, groups: %d%s)",
		x, channels, s, w.padding(s), w.IntN(s.stride[0]), list(s.dilation...), groups, w.weightOptions())
}

func (w *netWriter) tiedConv(x tensor) tensor {
	s := w.window(x, 1)
	code := w.let("%s |> conv(%d, %s) |> %s", x, w.size(20), s, w.activation())
	return w.let("%s |> conv_transpose(%d, %s, weight: %[1]s.weight)", code, x.shape[0], s)
}

// sameConv keeps the length of each spatial axis.
func (w *netWriter) sameConv(x tensor, channels int) tensor {
	return w.let(`%s |> conv(%d, %d, pad: "same")`, x, channels, pick(w.chooser, 1, 2, 3, 3))
}

func (w *netWriter) convResidual(x tensor) tensor {
	inner := w.activate(w.sameConv(x, w.size(20)))
	return w.activate(w.let("%s + %s", x, w.normalise(w.sameConv(inner, x.shape[0]))))
}

func (w *netWriter) convBranches(x tensor) tensor {
	if w.oneIn(4) {
		return w.let("concat(%s, %s, axis: -1)", x, w.sameConv(x, x.shape[0]))
	}
	return w.let("concat(%s, %s, %s)", w.activate(w.sameConv(x, w.size(20))), x, w.sameConv(x, w.size(20)))
}

func (w *netWriter) pad(x tensor) tensor {
	return w.let("%s |> pad(%s, %q, value: 0.5)", x, w.window(x, 1).margins(), w.padMode())
}

func (w *netWriter) pool(x tensor) tensor {
	s, ceil := w.window(x, 1), w.oneIn(3)
	switch {
	case !w.smooth && w.oneIn(2):
		return w.let("%s |> maxpool(%s, pad: %s, ceil_mode: %t)", x, s, w.padding(s), ceil)
	case !w.smooth && w.oneIn(4):
		s = w.window(x, 2)
		return w.let("%s |> maxpool(%s, dilation: %s)", x, s, list(s.dilation...))
	case !w.smooth && w.oneIn(3):
		return w.let("abs(%s) |> lppool(%v, %s, ceil_mode: %t)", x, pick(w.chooser, 1.5, 2, 3), s, ceil)
	}
	return w.let("%s |> avgpool(%s, pad: %s, ceil_mode: %t, count_pad: %t)", x, s, w.padding(s), ceil, w.oneIn(2))
}

// unpool chooses its places by a new input. Computed values may be equal in one precision alone.
func (w *netWriter) unpool(x tensor) tensor {
	s, like := w.window(x, 1), w.fresh("like")
	w.line("input %s %s", like, list(x.shape...))
	settings := fmt.Sprintf("%s, pad: %s", s, w.padding(s))
	pooled := w.let("maxpool(%s, %s)", x, settings)
	return w.let("max_unpool(%s, %s, %s)", w.activate(pooled), like, settings)
}

func (w *netWriter) upsample(x tensor) tensor {
	return w.let("%s |> upsample(%s, %q, align_corners: %t)",
		x, pick(w.chooser, "2", list(w.window(x, 1).stride...)), pick(w.chooser, "nearest", "bilinear"), w.oneIn(2))
}

// normalise gives a large epsilon to statistics of few elements, since a deviation near zero magnifies rounding.
func (w *netWriter) normalise(x tensor) tensor {
	norms := []string{
		"batchnorm(epsilon: 0.01)",
		fmt.Sprintf("groupnorm(%d, epsilon: 0.01)", w.divisor(x.shape[0])),
		fmt.Sprintf("layernorm(axes: %d, epsilon: 0.01)", w.between(1, len(x.shape))),
		fmt.Sprintf("local_response_norm(size: %d, alpha: 0.5)", w.between(1, 5)),
	}
	if x.len() >= 16*x.shape[0] {
		norms = append(norms, w.batchnorm(), w.batchnorm())
	}
	if !w.smooth {
		norms = append(norms, fmt.Sprintf("local_contrast_norm(size: %d, epsilon: 0.01)", pick(w.chooser, 3, 5)))
	}
	return w.let("%s |> %s", x, pick(w.chooser, norms...))
}
