package onnx

import (
	"fmt"
	"maps"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// settings is the options, and what earlier attempts have shown that the sample must settle.
type settings struct {
	Options
	sampled      []string // inputs that are pinned to the sample
	tied         bool     // open sizes that have equal bounds are one length, whatever their names
	withoutBatch bool     // the batch has the size that it has in the sample, or else 1
	vocabularies vocabularies
	multiples    ir.Multiples
}

func (s settings) sample(name string) *safetensors.Tensor {
	if i := slices.IndexFunc(s.Sample, func(t safetensors.Tensor) bool { return t.Name == name }); i >= 0 {
		return &s.Sample[i]
	}
	return nil
}

// declareInputs gives each of the graph's inputs its value in the scope.
func (s *scope) declareInputs(g *onnxpb.GraphProto, plan settings) {
	inputs := slices.DeleteFunc(slices.Clone(g.GetInput()), func(v *onnxpb.ValueInfoProto) bool { return s.initializers[v.GetName()] != nil })
	if plan.Outputs != nil {
		inputs = slices.DeleteFunc(inputs, func(v *onnxpb.ValueInfoProto) bool { return !s.used[v.GetName()] })
	}
	var open, candidates [][]openAxis
	for _, input := range inputs {
		open = append(open, openAxes(input))
		if plan.Pins[input.GetName()] == nil && !slices.Contains(plan.sampled, input.GetName()) {
			candidates = append(candidates, open[len(open)-1])
		}
	}
	z := &sizer{converter: s.converter, settings: plan, batch: batchAxes(candidates), settled: map[string]term.Size{}}
	z.decoder = z.findDecoder(inputs, namesOf(g.GetOutput()))
	s.checkOptions(plan.Options, namesOf(inputs), slices.Concat(open...), z.derivedSizes(g))
	z.settleSizes(slices.Concat(open...))
	for i, input := range inputs {
		s.values[input.GetName()] = failed{}
		s.unlessUnneeded(func() bool {
			s.attempt(subject("input", input.GetName()), func() { s.values[input.GetName()] = z.declareValue(input, open[i]) })
			return !s.used[input.GetName()]
		})
	}
}

func (z *sizer) declareValue(input *onnxpb.ValueInfoProto, open []openAxis) value {
	if holdsStrings(input) {
		return z.declareStrings(input, open)
	}
	return z.declare(input, open)
}

func (c *converter) checkOptions(o Options, inputs []string, open []openAxis, derived []string) {
	var sizes []string
	for _, a := range open {
		sizes = append(sizes, a.String(), a.place())
	}
	check := func(flag string, given []string, what string, known []string) {
		for _, name := range given {
			if !slices.Contains(known, name) {
				c.refusals.add(subject(flag, name), fmt.Sprintf("the model has no such %s; it has [%s]", what, shellescape.QuoteCommand(slices.Compact(known))))
			}
		}
	}
	check("--dim", slices.Sorted(maps.Keys(o.Sizes)), "open size", sizes)
	check("--bound", slices.Sorted(maps.Keys(o.Bounds)), "open size", append(sizes, derived...))
	pinnable := inputs
	if c.random.isNeeded {
		pinnable = append(slices.Clip(inputs), seedName)
	}
	check("--pin", slices.Sorted(maps.Keys(o.Pins)), "input", pinnable)
	check("--range", slices.Sorted(maps.Keys(o.Ranges)), "input", inputs)
	check("--image", slices.Sorted(maps.Keys(o.Images)), "input", inputs)
	check("--audio", slices.Sorted(maps.Keys(o.Audio)), "input", inputs)
	check("--state", slices.Sorted(maps.Keys(o.States)), "input", inputs)
}

func (z *sizer) declare(input *onnxpb.ValueInfoProto, open []openAxis) tensor {
	if input.GetType().GetTensorType() == nil {
		panic(term.Refusal("only tensors are supported"))
	}
	p := &port{name: input.GetName(), kind: kindOf(input.GetType().GetTensorType().GetElemType()), shape: z.shape(input, open)}
	term.CheckShape(dimsOf(p.shape))
	z.inputs = append(z.inputs, p)
	p.pin = z.Pins[p.name]
	if slices.Contains(z.sampled, p.name) {
		p.pin = elements(*z.sample(p.name))
	}
	switch {
	case dimsOf(p.shape).Len() == 0:
		p.pin = []float64{}
		return filled(z.b.Scalar(0), p.shape, p.kind)
	case len(p.pin) == 1:
		return filled(z.pinned(p, nil), p.shape, p.kind)
	case p.pin != nil && slices.ContainsFunc(p.shape, func(s term.Size) bool { return !s.IsFixed() }):
		panic(term.Refusal("its shape is open, so it can be pinned only to one number"))
	case p.pin != nil:
		return plain(z.pinned(p, dimsOf(p.shape)), p.kind)
	}

	p.batch = unbatched
	if axis := slices.IndexFunc(p.shape, func(s term.Size) bool { return s.Batched }); axis >= 0 {
		p.batch = leading(axis)
		p.batchName = open[slices.IndexFunc(open, func(a openAxis) bool { return a.axis == axis })].String()
	}
	if z.declares(p.name) {
		return z.declareMedium(p)
	}
	f := p.frame()
	p.supplied = z.supply(p)
	if p.supplied != nil {
		return f.tensor(p.supplied, p.kind)
	}
	p.netName = z.names.Claim(p.name, "input")
	p.declared = z.b.Declare(p.netName, p.netShape, typeOf(p.kind))
	p.next = z.States[p.name]
	p.meaning = z.meaningOf(p)
	if p.kind.IsFloat() || p.next != "" {
		return f.tensor(p.declared, p.kind)
	}
	return f.tensor(z.readIntegers(p), p.kind)
}

// batchName returns what the user calls the open batch, or "" if there is none.
func (c *converter) batchName() string {
	for _, p := range c.inputs {
		if p.batchName != "" {
			return p.batchName
		}
	}
	return ""
}
