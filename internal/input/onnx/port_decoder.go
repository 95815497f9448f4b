package onnx

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// This file makes a stream of a model that takes caches and gives them back longer. The net then keeps the caches,
// and supplies the inputs that only say how far it has come.

// The names that exporters give to a decoder's inputs, and that of the bound on its stream.
const (
	positionsName = "position_ids"
	branchName    = "use_cache_branch"
	contextName   = "context"
)

var cacheName = regexp.MustCompile(`^past(_key_values)?`)

// decoder is the open sizes of such a model.
type decoder struct {
	caches   []openAxis
	presents map[string]string // the output for each cache that has one
	masks    []openAxis        // which span the past and the piece
	piece    openAxis          // of the tokens; it need not be open
	steps    int               // along that, if it is not
	isStream bool              // or else the user gives the caches, as to the model
}

// findDecoder returns nil for a model that has no caches.
func (z *sizer) findDecoder(inputs []*onnxpb.ValueInfoProto, outputs []string) *decoder {
	d := &decoder{presents: map[string]string{}, isStream: true}
	for _, input := range inputs {
		name := input.GetName()
		dims := input.GetType().GetTensorType().GetShape().GetDim()
		open := slices.DeleteFunc(openAxes(input), func(a openAxis) bool { return a.axis == 0 && len(dims) > 1 || slices.Contains(z.batch, a) })
		present, isCache := presentOf(name, outputs, z.States)
		switch {
		case strings.Contains(name, "encoder"): // it does not grow
		case isCache && len(open) == 1:
			d.caches = append(d.caches, open[0])
			d.presents[name] = present
			d.isStream = d.isStream && z.Pins[name] == nil && z.sample(name) == nil && given(z.Sizes, open[0]) == 0
		case maskName.MatchString(name) && len(dims) == 2 && len(open) == 1:
			d.masks = append(d.masks, open[0])
		case isCache, d.piece.input != "", len(dims) < 2:
		case len(open) > 0:
			d.piece = open[0]
		default:
			d.piece = openAxis{input: name, axis: 1}
			d.steps = clampInt(dims[1].GetDimValue())
		}
	}
	if d.caches == nil || d.piece.input == "" {
		return nil
	}
	return d
}

// presentOf reports whether an input may be a cache, and returns the output that gives it back, if there is one.
func presentOf(input string, outputs []string, states map[string]string) (present string, isCache bool) {
	present = states[input]
	if present != "" {
		return present, true
	}
	for _, prefix := range []string{"present", "present_key_values"} {
		present = cacheName.ReplaceAllString(input, prefix)
		if present != input && slices.Contains(outputs, present) {
			return present, true
		}
	}
	return "", strings.HasPrefix(input, "past_key_values")
}

// settleSizes applies the options to the open sizes. Those of a decoder follow from each other.
func (z *sizer) settleSizes(open []openAxis) {
	d := z.decoder
	switch {
	case d == nil:
		z.settleGiven(open)
	case d.isStream:
		z.settleStream(open)
	default:
		z.settleGiven(without(open, d.masks))
		past := z.settled[d.caches[0].String()]
		piece := cmp.Or(z.settled[d.piece.String()], term.Fixed(d.steps))
		if past.Size == 0 || piece.Size == 0 || past.IsFixed() && piece.IsFixed() {
			z.settleGiven(d.masks)
		} else if total, ok := z.b.Sum(past, piece, 1); ok {
			z.settleAll(d.masks, total)
		}
	}
}

func (z *sizer) settleStream(open []openAxis) {
	d := z.decoder
	longest := cmp.Or(d.steps, given(z.Sizes, d.piece), given(z.Bounds, d.piece))
	most := z.Bounds[contextName]
	for _, mask := range d.masks {
		most = cmp.Or(most, given(z.Bounds, mask))
	}
	if past := given(z.Bounds, d.caches[0]); past > 0 && longest > 0 {
		most = cmp.Or(most, past+longest)
	}
	if sample := z.sample(d.piece.input); sample != nil && d.piece.axis < len(sample.Shape) {
		most = cmp.Or(most, max(longest, sample.Shape[d.piece.axis], 2))
	}
	if most < max(longest, 2) {
		z.refusals.add(subject("input", d.caches[0].input), fmt.Sprintf(
			"it is a cache, which a Stream keeps; its %s needs a bound of at least %d steps", contextName, max(longest, 2)))
		z.refusals.needs.context = true
		most = max(longest, 2)
	}
	if longest == 0 {
		z.Bounds = with(z.Bounds, d.piece.String(), most)
	}
	z.settleGiven(without(open, slices.Concat(d.caches, d.masks)))
	z.attempt(subject("--bound", contextName), func() {
		past, context := z.b.Grow(cmp.Or(z.settled[d.piece.String()], term.Fixed(d.steps)).Dim, most, &z.names)
		z.settleAll(d.caches, past)
		z.settleAll(d.masks, context)
	})
	z.Pins = with(z.Pins, branchName, []float64{1})
	for _, mask := range d.masks {
		z.Pins = with(z.Pins, mask.input, []float64{1}) // nothing is padded
	}
}

func (z *sizer) settleAll(axes []openAxis, size term.Size) {
	for _, a := range axes {
		z.settled[a.place()] = size
	}
}

func without(all, some []openAxis) []openAxis {
	return slices.DeleteFunc(slices.Clone(all), func(a openAxis) bool { return slices.Contains(some, a) })
}

// with returns a copy of some options that has one more.
func with[T any](options map[string]T, name string, value T) map[string]T {
	more := map[string]T{name: value}
	maps.Copy(more, options)
	return more
}

// supply returns what a stream has in place of an input, or nil if the user gives that.
func (z *sizer) supply(p *port) *term.Term {
	d := z.decoder
	if d == nil || !d.isStream {
		return nil
	}
	if present, isCache := d.presents[p.name]; isCache {
		p.next = present
		return z.b.Past(p.name, p.netShape, typeOf(p.kind))
	}
	if p.name != positionsName || len(p.netShape) != 1 {
		return nil
	}
	past := plain(z.b.Scalar(z.b.Element(z.settled[d.caches[0].place()])), p.kind)
	return plain(z.b.Positions(p.netShape[0]), p.kind).apply("+", past).base
}

// appended joins the steps of this call to a cache.
func appended(axis int, cache tensor, parts []tensor) tensor {
	f := cache.along(axis)
	piece := concat(axis, parts...)
	if cache.in(f) != cache.base || piece.rank() != cache.rank() || len(piece.long(ir.AxesExcept(f.rank, f.order...)...)) > 0 {
		panic(term.Refusef("the shapes %s and %s cannot be joined as a cache and its new steps", cache, piece))
	}
	f.batch = f.batch.join(piece.batch())
	return f.tensor(cache.base.Append(f.at(axis), piece.in(f)), cache.kind)
}

// checkPresent refuses an output that is not its cache with the new steps behind it.
func (p *port) checkPresent(present tensor) {
	if present.rank() != len(p.shape) || !p.supplied.GrowsInto(present.in(p.frame())) {
		panic(term.Refusef("it is not %q with the new steps behind it, so no stream can keep it", p.name))
	}
}

// checkSupplied refuses data for an input that the net supplies, unless they agree: an empty cache, or positions from 0.
func (p *port) checkSupplied(t safetensors.Tensor) error {
	for i, v := range elements(t) {
		if p.supplied.IsPast() || len(t.Shape) == 0 || v != float64(i%t.Shape[len(t.Shape)-1]) {
			return fmt.Errorf("the net starts from an empty cache, so %q cannot be as the file has it; give all the caches as safetensors", p.name)
		}
	}
	return nil
}
