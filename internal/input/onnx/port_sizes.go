package onnx

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
)

// This file settles the sizes that a model leaves open.

// openAxis is an axis of an input whose size the model leaves open.
type openAxis struct {
	input string
	axis  int
	name  string // which other axes of the same size have too; may be empty
}

func (a openAxis) place() string { return fmt.Sprintf("%s:%d", a.input, a.axis) }

// String is what the user calls the axis.
func (a openAxis) String() string { return cmp.Or(a.name, a.place()) }

// lengthName is what the net calls the axis. Where the model has no word for it, the sides of a picture go by their places.
func (a openAxis) lengthName() string {
	switch {
	case a.name != "" && !generatedName.MatchString(a.name):
		return a.name
	case a.axis > 1:
		return fmt.Sprintf("%s_axis%d", a.input, a.axis)
	}
	return "length"
}

var (
	batchName     = regexp.MustCompile(`(?i)batch|^(n|b|bs)$`)
	meaningless   = regexp.MustCompile(`^(\?|-1|None|)$`) // these do not tie axes together
	generatedName = regexp.MustCompile(`^(unk__|p2o\.Dynamic|Dynamic)|_dynamic_axes_\d+$|^s\d+$`)
)

func openAxes(input *onnxpb.ValueInfoProto) []openAxis {
	var open []openAxis
	for axis, d := range input.GetType().GetTensorType().GetShape().GetDim() {
		if _, isNumber := d.GetValue().(*onnxpb.TensorShapeProto_Dimension_DimValue); !isNumber || d.GetDimValue() < 0 {
			open = append(open, openAxis{input.GetName(), axis, meaningless.ReplaceAllString(d.GetDimParam(), "")})
		}
	}
	return open
}

// batchAxes returns the axes that hold the batch, at most one for each input: those that are named so, or else an open
// first axis, with the axes of other inputs that have its name or that nothing else could be.
func batchAxes(inputs [][]openAxis) []openAxis {
	all := slices.Concat(inputs...)
	first := slices.IndexFunc(all, func(a openAxis) bool { return batchName.MatchString(a.name) })
	if first < 0 {
		first = slices.IndexFunc(all, func(a openAxis) bool { return a.axis == 0 })
	}
	if first < 0 {
		return nil
	}
	var batch []openAxis
	for _, open := range inputs {
		named := slices.DeleteFunc(slices.Clone(open), func(a openAxis) bool { return a.String() != all[first].String() })
		switch {
		case len(named) > 1:
			return nil
		case len(named) == 1:
			batch = append(batch, named[0])
		case startsWithNamelessBatch(open):
			batch = append(batch, open[0])
		}
	}
	return batch
}

// startsWithNamelessBatch reports whether the first of an input's open axes is the batch, though no name says so.
func startsWithNamelessBatch(open []openAxis) bool {
	if len(open) == 0 {
		return false
	}
	first := open[0]
	if first.name == "" {
		return first.axis == 0 || len(open) == 1
	}
	return first.axis == 0 && generatedName.MatchString(first.name)
}

// sizer settles the open sizes of the inputs.
type sizer struct {
	*converter
	settings
	batch   []openAxis
	decoder *decoder             // nil for any other model
	settled map[string]term.Size // by openAxis.place, or else by openAxis.String
}

// given returns what an option says of an axis, or 0.
func given(option map[string]int, a openAxis) int { return cmp.Or(option[a.place()], option[a.name]) }

// settleGiven applies the options. One that names the batch of one input applies to that of all.
func (z *sizer) settleGiven(open []openAxis) {
	lengths := map[int]term.Size{} // by bound
	for _, a := range open {
		fixed, bound := given(z.Sizes, a), given(z.Bounds, a)
		if _, done := z.settled[a.String()]; done || fixed == 0 && bound == 0 {
			continue
		}
		size, known := lengths[bound]
		switch {
		case fixed > 0:
			size = term.Fixed(fixed)
		case known && z.tied:
		case len(z.b.Lengths) == ir.MaxLengths:
			z.refusals.add(subject("--bound", a.String()), fmt.Sprintf("a net may have at most %d run-time lengths", ir.MaxLengths))
			size = term.Fixed(bound)
		default:
			name := z.names.Claim(a.lengthName(), "length")
			z.b.Lengths = append(z.b.Lengths, ir.Length{Name: name, Bound: bound, Multiple: z.multiples[name]})
			size = term.Size{Dim: z.b.Lengths.Whole(len(z.b.Lengths) - 1)}
			lengths[bound] = size
		}
		z.settled[a.String()] = size
	}
	for _, a := range z.batch {
		if size, isSettled := z.settled[a.String()]; isSettled {
			for _, other := range z.batch {
				z.settled[other.String()] = cmp.Or(z.settled[other.String()], size)
			}
		}
	}
}

func (z *sizer) size(a openAxis) (term.Size, bool) {
	size := cmp.Or(z.settled[a.place()], z.settled[a.String()])
	isBatch := slices.Contains(z.batch, a)
	sample := z.sample(a.input)
	switch {
	case size != term.Size{}:
		return size, true
	case isBatch && !z.withoutBatch:
		return term.Size{Dim: ir.Dim{Size: 1}, Batched: true}, true
	case sample != nil && a.axis < len(sample.Shape):
		return term.Fixed(sample.Shape[a.axis]), true
	}
	return term.Fixed(1), isBatch
}

// shape returns the sizes of an input.
func (z *sizer) shape(input *onnxpb.ValueInfoProto, open []openAxis) []term.Size {
	declared := input.GetType().GetTensorType().GetShape()
	sample := z.sample(input.GetName())
	pin := z.Pins[input.GetName()]
	switch {
	case slices.Contains(z.sampled, input.GetName()), declared == nil && sample != nil:
		return fixedSizes(sample.Shape...)
	case declared == nil && len(pin) == 1:
		return nil
	case len(pin) > 1 && len(declared.GetDim()) <= 1:
		return fixedSizes(len(pin))
	case declared == nil:
		panic(term.Refusal("the model does not say how many axes it has"))
	}
	shape := make([]term.Size, len(declared.GetDim()))
	for axis, d := range declared.GetDim() {
		shape[axis] = term.Fixed(clampInt(d.GetDimValue()))
	}
	var unsettled []string
	for _, a := range open {
		var ok bool
		if shape[a.axis], ok = z.size(a); !ok {
			unsettled = append(unsettled, fmt.Sprintf("axis %d is open", a.axis))
			z.refusals.needs.sizes = append(z.refusals.needs.sizes, a)
		}
	}
	if unsettled != nil {
		panic(term.Refusal(strings.Join(unsettled, "; ")))
	}
	return shape
}

// derivedSizes returns the names of the sizes that follow from those of the inputs.
func (z *sizer) derivedSizes(g *onnxpb.GraphProto) (names []string) {
	if z.decoder != nil {
		names = append(names, contextName)
	}
	for _, output := range g.GetOutput() {
		for _, a := range openAxes(output) {
			if a.name != "" && !slices.Contains(names, a.name) && !slices.ContainsFunc(g.GetInput(), a.isNamedIn) {
				names = append(names, a.name)
			}
		}
	}
	return names
}

func (a openAxis) isNamedIn(v *onnxpb.ValueInfoProto) bool {
	return slices.ContainsFunc(openAxes(v), func(other openAxis) bool { return other.name == a.name })
}
