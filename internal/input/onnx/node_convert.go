package onnx

import (
	"cmp"
	"maps"
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/internal/onnxpb"
)

// This file converts one node: by its operator, or by inlining its function.

func (s *scope) convert(proto *onnxpb.NodeProto) {
	n := &node{NodeProto: proto, scope: s, attributes: map[string]*onnxpb.AttributeProto{}}
	var results []value
	refused := s.refusals.count
	s.attempt(n.String(), func() { results = n.results() })
	if s.refusals.count > refused {
		s.clashes = append(s.clashes, n.openSizes())
	}
	for i, name := range proto.GetOutput() {
		s.values[name] = failed{}
		if i < len(results) {
			s.values[name] = results[i]
			s.producers[name] = n
		}
	}
}

// producer returns the node of the same graph that gives an input, if it is of a given operator, or else nil.
func (n *node) producer(i int, operator string) *node {
	if i >= len(n.Input) {
		return nil
	}
	if p := n.producers[n.Input[i]]; p != nil && qualified(p.NodeProto) == operator {
		return p
	}
	return nil
}

// String names the node by its operator, and by its own name or else its first output's.
func (n *node) String() string {
	return subject(qualified(n.NodeProto), cmp.Or(n.GetName(), cmp.Or(n.GetOutput()...)))
}

func qualified(n *onnxpb.NodeProto) string {
	if domain := n.GetDomain(); domain != "" && domain != "ai.onnx" {
		return domain + "." + n.GetOpType()
	}
	return n.GetOpType()
}

// results converts the node. It returns nothing if an input has failed, but still checks all that it can.
func (n *node) results() []value {
	for _, a := range n.GetAttribute() {
		if name := a.GetName(); a.GetRefAttrName() == "" {
			n.attributes[name] = a
		} else if given := n.arguments[a.GetRefAttrName()]; given != nil {
			n.attributes[name] = given
		}
	}
	op, isOperator := operatorNamed[qualified(n.NodeProto)]
	function := n.functions[functionKey{n.GetDomain(), n.GetOpType(), n.GetOverload()}]
	switch {
	case isOperator:
		op.check(n)
	case n.GetDomain() == "com.microsoft.nchwc":
		panic(term.Refusal("ONNX Runtime has laid it out for one processor; save the model at the level ORT_ENABLE_EXTENDED"))
	case function == nil:
		panic(term.Refusal("the operator is not supported"))
	}
	n.inputs = make([]value, len(n.Input))
	for i, name := range n.Input {
		n.inputs[i] = absent{}
		if name != "" {
			n.inputs[i] = n.lookup(name)
		}
	}
	switch {
	case !isOperator:
		return n.inline(function)
	case slices.ContainsFunc(n.inputs, isFailed):
		n.checkSubgraphs()
		return nil
	}
	results := n.convertInAnyOrder(op)
	for i := len(results); i < len(n.Output); i++ {
		if n.wants(i) {
			panic(term.Refusef("output %d is not supported", i))
		}
	}
	return results
}

func isFailed(v value) bool {
	_, is := v.(failed)
	return is
}

// checkSubgraphs lists what is not supported in subgraphs that cannot be converted.
func (n *node) checkSubgraphs() {
	for _, name := range slices.Sorted(maps.Keys(n.attributes)) {
		if g := n.attributes[name].GetG(); g != nil {
			n.subgraph(name, slices.Repeat([]value{failed{}}, len(g.GetInput()))...)
		}
	}
}

// subgraph converts the graph that an attribute holds.
func (n *node) subgraph(name string, inputs ...value) []value {
	g := n.attributes[name].GetG()
	if g == nil || len(g.GetInput()) != len(inputs) {
		panic(term.Refusef("%s must be a graph of %d inputs", name, len(inputs)))
	}
	inner := n.nested(g.GetInitializer())
	for i, input := range g.GetInput() {
		inner.values[input.GetName()] = inputs[i]
	}
	defer func(origin string) { n.b.Origin = origin }(n.b.Origin)
	return inner.run(g.GetNode(), namesOf(g.GetOutput()))
}

// inline converts the call of one of the model's own functions.
func (n *node) inline(function *onnxpb.FunctionProto) []value {
	inner := n.nested(nil)
	inner.opset = cmp.Or(defaultOpset(function.GetOpsetImport()), n.opset)
	if inner.opset > lastOpset {
		panic(tooNew(inner.opset))
	}
	inner.outer = nil
	inner.arguments = map[string]*onnxpb.AttributeProto{}
	for _, a := range function.GetAttributeProto() {
		inner.arguments[a.GetName()] = a
	}
	maps.Copy(inner.arguments, n.attributes)
	for i, name := range function.GetInput() {
		inner.values[name] = absent{}
		if n.has(i) {
			inner.values[name] = n.inputs[i]
		}
	}
	return inner.run(function.GetNode(), function.GetOutput())
}
