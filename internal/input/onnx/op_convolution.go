package onnx

import (
	"math"
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

// channelsFirst returns the frame in which the library's layers take [N, C, …]. An N of more than one example's own
// becomes the first axis after the channels.
func (t tensor) channelsFirst() frame {
	spatial := ir.AxesExcept(t.rank(), 0, 1)
	t.checkAlong(append(spatial, 1)...)
	return t.ordered(slices.Concat([]int{1}, t.long(0), spatial)...)
}

// window is the geometry of a convolution or a pool, for each axis of a term after its channels.
type window struct {
	kernel, stride, dilation, before, after []int

	autoPad       string // unless it has been done
	followsLength bool   // the padding is "same" at each run-time length, and before and after are the most that it can be
}

// window reads the attributes for an input in the frame channelsFirst. Along N the window is one element.
func (n *node) window(x *term.Term, kernel []int) window {
	count := n.input(0).rank() - 2
	if len(kernel) != count || slices.Min(kernel) < 1 {
		panic(term.Refusef("the kernel %v does not suit the shape %s", kernel, n.input(0)))
	}
	pads := n.perAxis("pads", 2*count, 0)
	spread := func(list []int, alongN int) []int {
		return append(slices.Repeat([]int{alongN}, len(x.Shape)-1-count), list...)
	}
	w := window{
		spread(kernel, 1), spread(n.perAxis("strides", count, 1), 1), spread(n.perAxis("dilations", count, 1), 1),
		spread(pads[:count], 0), spread(pads[count:], 0), n.text("auto_pad", "NOTSET"), false,
	}
	if w.autoPad == "VALID" {
		clear(w.before)
		clear(w.after)
	}
	return w
}

func (w window) span(i int) int { return w.dilation[i]*(w.kernel[i]-1) + 1 }

// share divides the padding of an axis, with any odd element behind or else ahead.
func (w window) share(i, total int, oddBehind bool) {
	w.before[i] = total / 2
	w.after[i] = total - total/2
	if !oddBehind {
		w.before[i], w.after[i] = w.after[i], w.before[i]
	}
}

// padToSame pads an axis so that a window starts at each stride.
func (w *window) padToSame(i int, d ir.Dim, oddBehind bool) {
	beyondLastStart := (d.Size - 1) % w.stride[i]
	if d.Symbol.Scale%w.stride[i] != 0 {
		if !oddBehind {
			panic(term.Refusal("with a stride, SAME_LOWER along a run-time length needs count_include_pad; fix the size with --dim"))
		}
		w.followsLength, beyondLastStart = true, 0
	}
	w.share(i, max(w.span(i)-1-beyondLastStart, 0), oddBehind)
}

// padToSameLower does the padding of SAME_LOWER where that depends on a run-time length, since "same" puts the odd element behind.
func (w *window) padToSameLower(x *term.Term, fill float64) *term.Term {
	b := x.Builder()
	dims := x.Shape[1:]
	followsLength := false
	for i, d := range dims {
		followsLength = followsLength || d.Symbol.Scale%w.stride[i] != 0
	}
	if w.autoPad != "SAME_LOWER" || !followsLength {
		return x
	}
	pairs := make([][]ir.Periodic, len(dims))
	for i, d := range dims {
		last := plain(b.Scalar(b.Element(term.Size{Dim: d.Plus(-1)})), int64Kind)
		total := last.scalar(float64(w.span(i)-1)).apply("-", last.by("%", float64(w.stride[i]))).by("maximum", 0)
		behind := total.by("quotient", 2)
		pairs[i] = append(total.apply("-", behind).amounts(), behind.amounts()...)
	}
	w.autoPad = "VALID"
	clear(w.before)
	clear(w.after)
	return x.PadByLength(pairs, padOption("constant", fill))
}

// slide settles auto_pad, and returns the shape of the result.
func (n *node) slide(w *window, x *term.Term, channels int, ceil bool) ir.Shape {
	shape := ir.Dims(channels)
	mode := w.autoPad
	for i, d := range x.Shape[1:] {
		stride := w.stride[i]
		if mode == "SAME_UPPER" || mode == "SAME_LOWER" {
			w.padToSame(i, d, mode == "SAME_UPPER")
		}
		room := d.Plus(w.before[i] + w.after[i] - w.span(i))
		if ceil { // a last window may overhang, but must start before the far padding does
			room = room.Plus(max(min(stride-1, w.span(i)-1-w.after[i]), 0))
		}
		count, ok := room.Over(stride)
		if !ok || count.Size < 0 {
			panic(term.Refusef("a window of %d does not fit axis %d of %s", w.span(i), i+2, n.input(0)))
		}
		shape = append(shape, count.Plus(1))
	}
	return shape
}

func allAre(list []int, value int) bool {
	return !slices.ContainsFunc(list, func(n int) bool { return n != value })
}

// args passes the window to a layer whose stride has a given default.
func (w window) args(usualStride []int) []term.Arg {
	pad := term.Margins("pad", w.before, w.after).Unless(allAre(w.before, 0) && allAre(w.after, 0))
	if w.followsLength {
		pad = term.Text("pad", "same")
	}
	return []term.Arg{
		term.PerAxis("", w.kernel), term.PerAxis("stride", w.stride).Unless(slices.Equal(w.stride, usualStride)),
		pad, term.PerAxis("dilation", w.dilation).Unless(allAre(w.dilation, 1)),
	}
}

// convolve converts Conv and ConvTranspose.
func convolve(n *node) tensor {
	input, filters := n.ranked(0, 3), n.ranked(1, 3)
	filters.checkAlong(filters.natural().order...)
	f := input.channelsFirst()
	groups := n.int("group", 1)
	sizes := filters.dims().Sizes()
	x := input.in(f)
	w := n.window(x, sizes[2:])
	layer := "conv"
	channels := sizes[0]
	inputs := sizes[1] * groups
	if n.GetOpType() == "ConvTranspose" {
		layer, channels, inputs = "conv_transpose", inputs, channels
	}
	stated := n.ints("kernel_shape")
	suitsChannels := groups >= 1 && sizes[0]%groups == 0 && inputs == input.length(1)
	suitsKernel := stated == nil || slices.Equal(stated, sizes[2:])
	if !suitsChannels || !suitsKernel {
		panic(term.Refusef("the weights %s in %d groups do not suit the shape %s, or kernel_shape", filters, groups, input))
	}
	var shape ir.Shape
	var extra term.Arg
	if layer == "conv" {
		x = w.padToSameLower(x, 0)
		shape = n.slide(&w, x, channels, false)
		x = w.padBeforeRounding(x)
	} else {
		shape, extra = n.spread(w, x, channels)
	}
	weight := filters.whole().Reshape(ir.Dims(append(sizes[:2:2], w.kernel...)...))
	given := term.Weight("weight", weight)
	if !weight.IsKnown() {
		given = term.Operand("weight", weight)
	}
	args := slices.Concat([]term.Arg{term.Int("", channels)}, w.args(slices.Repeat([]int{1}, len(w.kernel))),
		[]term.Arg{extra, term.Int("groups", groups).Unless(groups == 1), term.NoBias, given})
	y := f.tensor(x.Call(layer, shape, args...), input.kind)
	if n.has(2) {
		return y.apply("+", y.perChannel(n.input(2)))
	}
	return y
}

// padBeforeRounding takes over the padding of an input that is quantised by its own range, for a product of bytes
// can be padded only with a constant code.
func (w window) padBeforeRounding(x *term.Term) *term.Term {
	if !x.IsDynamicallyQuantised() || w.followsLength || allAre(w.before, 0) && allAre(w.after, 0) {
		return x
	}
	shape := slices.Clone(x.Shape)
	margins := term.Margins("", w.before, w.after)
	for i := range w.before {
		shape[i+1] = shape[i+1].Plus(w.before[i] + w.after[i])
	}
	clear(w.before)
	clear(w.after)
	return x.RoundedLast(func(y *term.Term) *term.Term { return y.Call("pad", shape, margins) })
}

// perChannel shapes a vector so that it broadcasts along axis 1 of t.
func (t tensor) perChannel(v tensor) tensor {
	if v.rank() != 1 || v.size(0) != t.size(1) {
		panic(term.Refusef("%s does not have a number for each channel of %s", v, t))
	}
	return v.alongAxis(1, t.rank())
}

// spread is slide for a transposed convolution. It returns its output_pad too.
func (n *node) spread(w window, x *term.Term, channels int) (ir.Shape, term.Arg) {
	count := n.input(0).rank() - 2
	mode := w.autoPad
	first := len(w.kernel) - count
	extra := append(make([]int, first), n.perAxis("output_padding", count, 0)...)
	wanted := n.ints("output_shape")
	if len(wanted) == count+2 {
		wanted = wanted[2:]
	} else if wanted != nil && len(wanted) != count {
		panic(term.Refusef("output_shape %v does not suit the shape %s", wanted, n.input(0)))
	}
	shape := ir.Dims(channels)
	for i, d := range x.Shape[1:] {
		full := d.Plus(-1).Times(w.stride[i]).Plus(w.span(i) + extra[i])
		if i >= first && (wanted != nil || mode == "SAME_UPPER" || mode == "SAME_LOWER") {
			excess := w.span(i) + extra[i] - w.stride[i]
			if wanted != nil {
				excess = n.input(0).length(i-first+2)*w.stride[i] + excess - wanted[i-first]
			}
			w.share(i, max(excess, 0), mode == "SAME_UPPER")
			full = full.Plus(max(-excess, 0))
			extra[i] += max(-excess, 0)
		}
		shape = append(shape, full.Plus(-w.before[i]-w.after[i]))
	}
	return shape, term.PerAxis("output_pad", extra).Unless(allAre(extra, 0))
}

// pool converts an operator to maxpool or avgpool.
func (n *node) pool(input tensor, layer string, countPad bool) tensor {
	if input.batch().axis == 1 { // a pool treats its first two axes alike
		swap := append([]int{1, 0}, ir.AxesExcept(input.rank(), 0, 1)...)
		return n.pool(input.transpose(swap...), layer, countPad).transpose(swap...)
	}
	f := input.channelsFirst()
	x := input.in(f)
	ceil := n.flag("ceil_mode")
	w := n.window(x, n.ints("kernel_shape"))
	if layer == "maxpool" {
		x = w.padToSameLower(x, math.Inf(-1))
	} else if countPad {
		x = w.padToSameLower(x, 0)
	}
	shape := n.slide(&w, x, input.length(1), ceil)
	countPad = countPad || allAre(w.before, 0) && allAre(w.after, 0)
	args := append(w.args(w.kernel), term.Flag("ceil_mode", ceil), term.Source("count_pad", "false").Unless(countPad))
	return f.tensor(x.Call(layer, shape, args...), input.kind)
}

func maxPool(n *node) tensor { return n.pool(n.ranked(0, 3), "maxpool", true) }

func averagePool(n *node) tensor {
	return n.pool(n.ranked(0, 3), "avgpool", n.flag("count_include_pad"))
}

func lpPool(n *node) tensor {
	p := float64(n.int("p", 2))
	averages := n.pool(n.ranked(0, 3).apply("abs").by("**", p), "avgpool", true)
	return averages.by("*", float64(ir.Dims(n.ints("kernel_shape")...).Len())).by("**", 1/p)
}

func globalPool(layer string) conversion {
	return single(func(n *node) tensor { return n.ranked(0, 2).reduce(layer, ir.AxesExcept(n.input(0).rank(), 0, 1)...) })
}
