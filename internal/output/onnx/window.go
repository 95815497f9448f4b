package onnx

import (
	"math"
	"slices"

	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
)

// window is one spatial axis of a convolution or a pool: an index stride·position + dilation·tap into a tensor.
// A position that is indexed in any other way is a window of one element with no axis.
type window struct {
	axis                     int   // of the tensor, or -1
	position                 int   // an axis of the domain
	taps                     []int // at most one axis of the domain
	kernel, stride, dilation int
	before, after            int    // padding that the operator supplies
	count                    ir.Dim // how many windows fit, which is what the operator gives
}

func (w window) hasTaps() bool { return len(w.taps) > 0 }

func (w window) span() int { return w.dilation*(w.kernel-1) + 1 }

// flatten edits a domain and a map so that the position runs along the tensor's axis, and no taps remain.
func (w window) flatten(domain ir.Shape, at ir.Map, length ir.Dim) {
	if w.axis < 0 {
		return
	}
	domain[w.position], at[w.axis].Steps[w.position] = length, 1
	for _, tap := range w.taps {
		domain[tap] = ir.Dim{Size: 1}
		at[w.axis].Steps[tap] = 0
	}
}

func positionsOf(windows []window) []int {
	return each(windows, func(w window) int { return w.position })
}

func tapsOf(windows []window) [][]int { return each(windows, func(w window) []int { return w.taps }) }

// findWindows describes how each of the positions indexes x, together with one of the possible taps or none.
func findWindows(x ir.Operand, domain ir.Shape, positions, possibleTaps []int) []window {
	return each(positions, func(position int) window {
		plain := window{axis: -1, position: position, kernel: 1, stride: 1, dilation: 1, count: domain[position]}
		w := plain
		w.axis = slices.IndexFunc(x.At, func(at ir.Affine) bool { return at.Steps[position] != 0 })
		at := x.At[w.axis]
		w.stride = at.Steps[position]
		w.taps = without(at.Axes(), []int{position})
		for _, tap := range w.taps {
			if len(w.taps) > 1 || !slices.Contains(possibleTaps, tap) || domain[tap].Symbol != ir.Static {
				return plain
			}
			w.kernel, w.dilation = domain[tap].Size, at.Steps[tap]
		}
		if w.stride < 0 || w.dilation < 0 || domain[position].Symbol == ir.BatchSize {
			return plain
		}
		last, ok := x.Shape[w.axis].Plus(-at.Offset - w.span()).Over(w.stride)
		w.count = last.Plus(1)
		if !ok {
			return plain
		}
		return w
	})
}

// slider is an ONNX operator that slides windows.
type slider struct {
	name   string
	fill   float64             // what it pads with
	canPad func([]window) bool // reports whether engines take the windows' padding
}

var (
	conv    = slider{"Conv", 0, func([]window) bool { return true }}
	maxPool = slider{"MaxPool", math.Inf(-1), outlastPadding}

	// ONNX Runtime miscounts the elements of a window unless all its pads are equal.
	averagePool = slider{"AveragePool", 0, func(windows []window) bool {
		pad := windows[0].before
		return outlastPadding(windows) && !slices.ContainsFunc(windows, func(w window) bool { return w.before != pad || w.after != pad })
	}}
)

// outlastPadding reports whether each window is longer than its padding, as engines ask of a pool.
func outlastPadding(windows []window) bool {
	return !slices.ContainsFunc(windows, func(w window) bool { return max(w.before, w.after) >= w.kernel })
}

// slide returns the tensor that the windows slide over, with each position running along its whole axis.
// The windows take over any padding of x that the operator can supply.
func (t *translator) slide(op slider, x ir.Operand, domain ir.Shape, windows []window) tensor {
	if padded := withPadding(x, windows, op.fill); padded != nil && op.canPad(padded) {
		copy(windows, padded)
		x.Node = x.Args[0]
	}
	domain, x.At = slices.Clone(domain), x.At.Clone()
	for _, w := range windows {
		if w.axis >= 0 {
			w.flatten(domain, x.At, x.Shape[w.axis].Plus(-x.At[w.axis].Offset))
		}
	}
	x.At = x.At.Within(domain)
	return t.operand(x, domain)
}

// withPadding returns windows that supply all of x's padding themselves, or nil.
func withPadding(x ir.Operand, windows []window, fill float64) []window {
	if x.Op != ir.Place || len(x.Args) != 1 || x.Value != fill || len(x.Args[0].Shape) != len(x.Shape) {
		return nil
	}
	inner := x.Args[0].Shape
	windows = slices.Clone(windows)
	for axis, unmoved := range ir.Identity(len(inner)).Within(inner) {
		before := x.Maps[0][axis].Offset
		total, isFixed := distance(x.Shape[axis], inner[axis])
		k := slices.IndexFunc(windows, func(w window) bool { return w.axis == axis })
		switch {
		case !isFixed || !slices.Equal(x.Maps[0][axis].Steps, unmoved.Steps):
			return nil
		case total == 0:
		case k < 0 || x.At[axis].Offset != 0:
			return nil
		default:
			windows[k].before, windows[k].after = before, total-before
		}
	}
	return windows
}

// counted returns the domain of what an operator gives: every window that fits, and no taps.
func counted(domain ir.Shape, windows []window) ir.Shape {
	domain = slices.Clone(domain)
	for _, w := range windows {
		domain[w.position] = w.count
		for _, tap := range w.taps {
			domain[tap] = ir.Dim{Size: 1}
		}
	}
	return domain
}

// crop drops the windows that lie beyond a domain.
func (b *builder) crop(x tensor, domain ir.Shape) tensor {
	shape := slices.Clone(x.shape)
	for _, axis := range x.order {
		shape[axis] = domain[axis]
	}
	return b.view(x, shape, ir.Identity(len(shape)))
}

func windowAttributes(windows []window) []*onnxpb.AttributeProto {
	return []*onnxpb.AttributeProto{
		intsAttribute("kernel_shape", each(windows, func(w window) int { return w.kernel })),
		intsAttribute("strides", each(windows, func(w window) int { return w.stride })),
		intsAttribute("dilations", each(windows, func(w window) int { return w.dilation })),
		intsAttribute("pads", slices.Concat(
			each(windows, func(w window) int { return w.before }), each(windows, func(w window) int { return w.after }))),
	}
}
