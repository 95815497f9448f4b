package onnx

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate"
	"github.com/netc/netc/runtime"
	"github.com/netc/netc/runtime/safetensors"
)

// Options settles what a model leaves open. An open size goes by its name in the model, or as INPUT:AXIS.
type Options struct {
	Sizes   map[string]int       // open sizes that are fixed
	Bounds  map[string]int       // open sizes that become run-time lengths
	Pins    map[string][]float64 // inputs that become constants; one number fills the whole input
	Ranges  map[string]Range     // of inputs of integers, which become classes if they start from 0 or above
	States  map[string]string    // inputs that become a stream's state, and the outputs that update them
	Outputs []string             // tensors that take the place of the model's outputs
	Loss    string               // one of Losses, to train the first output by, or ""
	Media

	// Sample is data for the model. It settles the sizes that nothing else does, and pins the inputs that must be constants.
	Sample []safetensors.Tensor

	file    *runtime.Mapping // that the model was parsed from, or nil
	isTrial bool             // only whether the model can be imported is of interest
}

// Range holds the numbers from Low to High.
type Range struct{ Low, High float64 }

// Net is an imported model.
type Net struct {
	Model   *ir.Model
	Source  []byte
	Weights []byte // a weights file

	inputs, outputs []*port
	random          randomness
}

// File imports the model at a path.
func File(path string, o Options) (*Net, error) {
	var err error
	if o.file, err = mapModel(path); err != nil {
		return nil, err
	}
	defer o.file.Close()
	var net *Net
	model, err := parseModel(o.file.Bytes)
	if err == nil {
		net, err = settle(model, path, o)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return net, nil
}

// settle converts a model. Its refusals end with the flags that would help.
func settle(model *onnxpb.ModelProto, path string, o Options) (*Net, error) {
	net, err := convertSettled(model, path, o)
	if refused, ok := errors.AsType[*refusals](err); ok && !o.isTrial {
		return nil, fmt.Errorf("%w%s", err, adviser{model, path, o}.advise(refused))
	}
	return net, err
}

// convertSettled converts a model, and after a refusal tries again with more of it taken from the sample.
func convertSettled(model *onnxpb.ModelProto, path string, o Options) (*Net, error) {
	if err := cutAt(model.GetGraph(), o); err != nil {
		return nil, err
	}
	files := &files{dir: filepath.Dir(path), model: o.file, data: map[string]*runtime.Mapping{}}
	defer files.close()
	plan := settings{Options: o, multiples: ir.Multiples{}}
	for {
		c := newConverter(model, files)
		net := c.convertModel(model, path, plan)
		if plan.vocabularies == nil && len(c.encoded) > 0 {
			plan.vocabularies = c.encoded
			continue
		}
		if c.refusals.count == 0 {
			return net, nil
		}
		batch := c.batchName()
		switch pins := slices.DeleteFunc(c.pins, func(name string) bool { return plan.sample(name) == nil }); {
		case len(pins) > 0:
			plan.sampled = append(plan.sampled, pins...)
		case c.reconcile(plan.multiples):
		case len(c.b.Lengths) > 1 && !plan.tied:
			plan.tied = true
		case batch != "" && len(o.Sample) > 0 && o.Loss == "":
			plan.withoutBatch = true
		default:
			c.refusals.needs.batch = batch
			return nil, &c.refusals
		}
	}
}

// convertModel returns nil after a refusal.
func (c *converter) convertModel(model *onnxpb.ModelProto, path string, plan settings) *Net {
	const everything = "the model"
	g := model.GetGraph()
	s := (&scope{converter: c, opset: defaultOpset(model.GetOpsetImport())}).nested(g.GetInitializer())
	net := &Net{}
	source := term.Net{Name: netName(path), Comment: "Imported from " + printable(filepath.Base(path)) + ".", Names: &c.names}
	if s.opset > lastOpset {
		c.refusals.add(everything, string(tooNew(s.opset)))
	}
	s.declareInputs(g, plan)
	if c.random.isNeeded {
		c.attempt(subject("input", seedName), func() { c.declareSeed(plan.Options) })
	}
	var results []value
	c.unlessUnneeded(func() bool {
		c.attempt(everything, func() { results = s.run(g.GetNode(), namesOf(g.GetOutput())) })
		return results != nil && !slices.ContainsFunc(results, isFailed)
	})
	if c.refusals.count > 0 {
		c.refusals.needs.frontier = s.frontier(g)
	}
	for i, result := range results {
		name := g.GetOutput()[i].GetName()
		c.attempt(subject("output", name), func() { net.outputs = append(net.outputs, c.declareOutput(name, result, &source)...) })
	}
	var listing *term.Listing
	if c.refusals.count == 0 {
		c.attempt(everything, func() { c.finish(plan, net.outputs, &source) })
	}
	if c.refusals.count == 0 {
		c.attempt("", func() { listing = c.b.Print(source) })
	}
	if c.refusals.count == 0 {
		c.attempt(everything, func() { c.compile(listing, path, plan.Options, net) })
	}
	if c.refusals.count > 0 {
		return nil
	}
	return net
}

// finish checks that the net is whole, and adds its inputs and its loss.
func (c *converter) finish(plan settings, outputs []*port, source *term.Net) {
	for _, input := range slices.Sorted(maps.Keys(plan.States)) {
		if !slices.ContainsFunc(c.inputs, func(p *port) bool { return p.name == input && p.updated }) {
			panic(term.Refusef("--state %s=%s: it has no such output", input, plan.States[input]))
		}
	}
	c.narrowInputs(source)
	for _, p := range c.inputs {
		if p.declared != nil && p.next == "" {
			source.Inputs = append(source.Inputs, p.binding())
		}
	}
	source.Inputs = append(source.Inputs, c.random.seedInput()...)
	if len(source.Inputs) == 0 || len(source.Outputs) == 0 {
		panic(term.Refusal("a net needs an input that is not pinned, and an output"))
	}
	if plan.Loss != "" {
		addLoss(plan.Loss, outputs, source)
	}
}

// compile gives the source to the ordinary front end, and blames what that refuses on the nodes that it came from.
func (c *converter) compile(listing *term.Listing, path string, o Options, net *Net) {
	var err error
	net.Source = []byte(listing.Source)
	net.inputs = c.inputs
	net.random = c.random
	net.Model, err = elaborate.Source(filepath.Base(path), net.Source)
	if faults, ok := errors.AsType[dsl.Diagnostics](err); ok {
		for _, fault := range faults {
			origin := listing.Origins[min(int(fault.Pos.Line), len(listing.Origins))-1]
			c.refusals.add(origin, fault.Message+", in `"+strings.TrimSpace(fault.Source)+"`")
		}
		return
	}
	if err == nil {
		c.checkMean(o.Media, net.Model)
		err = checkWeights(net.Model, listing.Weights)
	}
	if err == nil && !o.isTrial {
		net.Weights, err = c.files.encode(listing.Weights)
	}
	if err != nil {
		panic(term.Refusal(err.Error()))
	}
	for i, p := range net.outputs {
		if got := net.Model.Outputs[i].To.Shape.Example(); !slices.Equal(got.Sizes(), p.netShape.Sizes()) {
			c.refusals.add(subject("output", p.name), fmt.Sprintf("internal error: its shape is %s in the net, not %s", got, p.netShape))
		}
	}
}

// checkWeights makes sure that the source declares exactly the weights that were printed with it.
func checkWeights(model *ir.Model, weights []term.Stored) error {
	shapes := map[string][]int{}
	for _, w := range weights {
		shapes[w.Name] = w.Shape
	}
	for _, v := range model.Weights {
		if shape, ok := shapes[v.Name]; !ok || !slices.Equal(shape, v.Shape.Sizes()) || len(weights) != len(model.Weights) {
			return fmt.Errorf("internal error: the weights do not have %s %s, or have more", v.Name, v.Shape)
		}
	}
	return nil
}

// netName turns silero-vad.onnx into SileroVad.
func netName(path string) string {
	var name string
	for word := range strings.SplitSeq(new(term.Names).Claim(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), "model"), "_") {
		if word != "" {
			name += strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return name
}
