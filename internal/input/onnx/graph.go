package onnx

import (
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
)

// converter holds what one attempt at a model shares.
type converter struct {
	b           *term.Builder
	files       *files
	functions   map[functionKey]*onnxpb.FunctionProto
	used        map[string]bool // the names that some output needs
	usedExactly map[string]bool // those that are not only cast to float32
	metadata    map[string]string
	names       term.Names
	inputs      []*port
	encoded     vocabularies
	random      randomness

	refusals refusals
	pins     []string   // the inputs that refusals would have constant
	clashes  [][]ir.Dim // the sizes that each refused node was given
	nodes    int
	stored   int
}

type functionKey struct{ domain, name, overload string }

// scope holds the values of a graph or of one call of a function.
type scope struct {
	*converter
	values       map[string]value
	producers    map[string]*node
	initializers map[string]*onnxpb.TensorProto // decoded when they are first read
	outer        *scope
	arguments    map[string]*onnxpb.AttributeProto // of the function
	opset        int                               // of the model, or of the function
	depth        int
}

func (s *scope) nested(initializers []*onnxpb.TensorProto) *scope {
	if s.depth >= maxNesting {
		panic(term.Refusef("subgraphs and functions are nested more than %d deep", maxNesting))
	}
	inner := &scope{s.converter, map[string]value{}, map[string]*node{}, map[string]*onnxpb.TensorProto{}, s, s.arguments, s.opset, s.depth + 1}
	for _, stored := range initializers {
		inner.initializers[stored.GetName()] = stored
	}
	return inner
}

func (s *scope) lookup(name string) value {
	for ; s != nil; s = s.outer {
		if stored := s.initializers[name]; stored != nil && s.values[name] == nil {
			s.values[name] = failed{} // so that a fault in it is reported once
			s.values[name] = s.load(stored, name, true)
		}
		if v := s.values[name]; v != nil {
			return v
		}
	}
	panic(term.Refusef("no earlier node gives %q", name))
}

// noteUses records the names that some outputs need, within subgraphs too.
func (c *converter) noteUses(nodes []*onnxpb.NodeProto, outputs []string) {
	for _, name := range outputs {
		c.used[name] = name != ""
		c.usedExactly[name] = true
	}
	for _, n := range slices.Backward(nodes) {
		if !c.isNeeded(n) {
			continue
		}
		if slices.Contains(randomOperators, qualified(n)) {
			c.random.isNeeded = true
		}
		for _, name := range n.GetInput() {
			c.used[name] = name != ""
			c.usedExactly[name] = c.usedExactly[name] || !castsToFloat(n)
		}
		for _, a := range n.GetAttribute() {
			if g := a.GetG(); g != nil {
				c.noteUses(g.GetNode(), namesOf(g.GetOutput()))
			}
		}
	}
}

func (c *converter) isNeeded(n *onnxpb.NodeProto) bool {
	return slices.ContainsFunc(n.GetOutput(), func(name string) bool { return c.used[name] })
}

func castsToFloat(n *onnxpb.NodeProto) bool {
	return qualified(n) == "Cast" && slices.ContainsFunc(n.GetAttribute(), func(a *onnxpb.AttributeProto) bool {
		return a.GetName() == "to" && a.GetI() == int64(onnxpb.TensorProto_FLOAT)
	})
}

func namesOf(values []*onnxpb.ValueInfoProto) []string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = v.GetName()
	}
	return names
}

// run converts nodes in order, and returns the values of some names.
func (s *scope) run(nodes []*onnxpb.NodeProto, outputs []string) []value {
	for _, proto := range nodes {
		s.nodes++
		if s.nodes > maxNodes {
			panic(term.Refusef("the model has more than %d nodes", maxNodes))
		}
		if s.isNeeded(proto) {
			s.convert(proto)
		}
	}
	results := make([]value, len(outputs))
	for i, name := range outputs {
		results[i] = s.lookup(name)
	}
	return results
}

// defaultOpset returns the version of ONNX's own operators, or 0.
func defaultOpset(opsets []*onnxpb.OperatorSetIdProto) int {
	for _, opset := range opsets {
		if domain := opset.GetDomain(); domain == "" || domain == "ai.onnx" {
			return clampInt(opset.GetVersion())
		}
	}
	return 0
}

func tooNew(opset int) term.Refusal {
	return term.Refusef("it has opset %d, and netc knows up to %d; export it with that one", opset, lastOpset)
}

func newConverter(model *onnxpb.ModelProto, files *files) *converter {
	c := &converter{
		b: term.NewBuilder(), files: files, functions: map[functionKey]*onnxpb.FunctionProto{}, used: map[string]bool{},
		encoded: vocabularies{},
	}
	c.b.NameLength = func() string { return c.names.Claim("found", "") }
	c.usedExactly, c.metadata = map[string]bool{}, map[string]string{}
	for _, entry := range model.GetMetadataProps() {
		c.metadata[entry.GetKey()] = entry.GetValue()
	}
	c.noteUses(model.GetGraph().GetNode(), namesOf(model.GetGraph().GetOutput()))
	for _, f := range model.GetFunctions() {
		c.functions[functionKey{f.GetDomain(), f.GetName(), f.GetOverload()}] = f
		c.noteUses(f.GetNode(), f.GetOutput())
	}
	return c
}
