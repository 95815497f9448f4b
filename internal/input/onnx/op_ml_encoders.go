package onnx

import (
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
)

// This file converts the operators that look categories up, and the inputs of strings that they give classes to.

// otherClass stands for the strings that an encoder accepts but does not list.
const otherClass = "(other)"

// vocabularies holds, for each input of strings, those that its encoders know. One attempt at a model collects them for the next.
type vocabularies map[string][]string

func holdsStrings(input *onnxpb.ValueInfoProto) bool {
	return input.GetType().GetTensorType().GetElemType() == int32(onnxpb.TensorProto_STRING)
}

// declareStrings declares an input as named classes.
func (z *sizer) declareStrings(input *onnxpb.ValueInfoProto, open []openAxis) labels {
	names, _ := numbered(z.vocabularies[input.GetName()])
	if len(names) < 2 {
		names, _ = numbered(append(names, otherClass))
	}
	numbers := proto.CloneOf(input)
	numbers.Type.GetTensorType().ElemType = new(int32(onnxpb.TensorProto_INT32))
	l := labels{z.declare(numbers, open), names}
	if p := z.inputs[len(z.inputs)-1]; p.declared != nil {
		p.meaning.names = classNames(names)
		p.meaning.count = len(names)
		p.holdsStrings = true
		p.declared.Restrict(len(names))
	}
	return l
}

// positionsAmong returns for each element of the first input its position among some keys, or their count if it is none of them.
func (n *node) positionsAmong(keys value, acceptsOthers bool) tensor {
	switch keys := keys.(type) {
	case labels:
		if x, ok := n.labels(); ok {
			return n.positionsOfStrings(x, keys.names, acceptsOthers)
		}
	case tensor:
		if _, ok := n.labels(); !ok {
			return positionsOfNumbers(n.input(0), keys)
		}
	}
	panic(term.Refusal("its keys and its input must both be strings, or both numbers"))
}

func (n *node) positionsOfStrings(x labels, keys []string, acceptsOthers bool) tensor {
	sources := x.indices.base.Inputs()
	for _, p := range n.converter.inputs {
		if p.holdsStrings && slices.Contains(sources, p.netName) {
			n.encoded[p.name] = append(n.encoded[p.name], keys...)
			if acceptsOthers {
				n.encoded[p.name] = append(n.encoded[p.name], otherClass)
			}
		}
	}
	found := map[string]int{}
	for i, key := range slices.Backward(keys) {
		found[key] = i - len(keys)
	}
	positions := make([]int, len(x.names))
	for i, name := range x.names {
		positions[i] = found[name] + len(keys)
	}
	return n.indexVector(positions).take(0, x.indices)
}

func positionsOfNumbers(x, keys tensor) tensor {
	count := keys.length(0)
	last := x.rank()
	search := func(x tensor) tensor {
		matches := x.unsqueeze(last).apply("==", keys)
		return matches.where(keys.positions(0), keys.scalar(float64(count))).reduce("min", last).squeeze(last)
	}
	at := slices.IndexFunc(keys.known("the keys").Values(), math.IsNaN)
	if at < 0 || !keys.kind.IsFloat() {
		return search(x)
	}
	missing := x.apply("is_missing")
	return missing.where(x.scalar(float64(at)), search(missing.where(x.scalar(0), x))).as(int64Kind)
}

func oneHotEncoder(n *node) tensor {
	keys := n.listed("cats_")
	if x, isTensor := n.inputs[0].(tensor); isTensor && x.kind.IsFloat() {
		n.inputs[0] = x.apply("trunc")
	}
	acceptsOthers := n.int("zeros", 1) != 0
	count := indicesOf(keys).length(0)
	positions := n.positionsAmong(keys, acceptsOthers)
	positions = positions.unsqueeze(positions.rank())
	hot := positions.apply("==", indicesOf(keys).positions(0)).as(floatKind)
	if _, areStrings := keys.(labels); acceptsOthers || areStrings {
		return hot
	}
	return positions.by("<", float64(count)).where(hot, hot.scalar(math.NaN()))
}

func labelEncoder(n *node) []value {
	if names := n.attributes["classes_strings"].GetStrings(); names != nil { // the first version
		return n.translate(n.labelList(names), plain(n.b.Positions(ir.Dim{Size: len(names)}), int64Kind))
	}
	keys := n.listed("keys_")
	values := n.listed("values_")
	return n.encode(keys, values)
}

func categoryMapper(n *node) []value {
	return n.translate(n.labelList(n.attributes["cats_strings"].GetStrings()), n.integerVector(n.integers("cats_int64s")...))
}

// translate encodes strings as numbers, or numbers as strings.
func (n *node) translate(names labels, numbers tensor) []value {
	if _, ok := n.labels(); ok {
		return n.encode(names, numbers)
	}
	return n.encode(numbers, names)
}

func (n *node) encode(keys, values value) []value {
	checkCounts("categories", indicesOf(keys).length(0), indicesOf(values).length(0))
	positions := n.positionsAmong(keys, true)
	if l, ok := values.(labels); ok {
		otherwise := n.text("default_string", "_Unused")
		if given := n.attributes["default_tensor"].GetT().GetStringData(); len(given) > 0 {
			otherwise = string(given[0])
		}
		return []value{labels{positions, append(l.names, otherwise)}}
	}
	numbers := indicesOf(values)
	otherwise := numbers.scalar(n.float("default_float", 0))
	switch given := n.attributes["default_tensor"].GetT(); {
	case given != nil:
		otherwise = n.decode(given, "default_tensor", false)
	case n.attributes["default_int64"] != nil && numbers.isInteger():
		otherwise = n.integerVector(n.attributes["default_int64"].GetI())
	case numbers.isInteger():
		otherwise = numbers.scalar(-1)
	}
	return []value{concat(0, numbers, otherwise.reshape(fixedSizes(1))).take(0, positions)}
}

// listed returns the vector that one of the attributes with a prefix holds, in whichever type.
func (n *node) listed(prefix string) value {
	switch {
	case n.attributes[prefix+"strings"].GetStrings() != nil:
		return n.labelList(n.attributes[prefix+"strings"].GetStrings())
	case n.integers(prefix+"int64s") != nil:
		return n.integerVector(n.integers(prefix + "int64s")...)
	case n.floats(prefix+"floats") != nil:
		return n.vector(n.floats(prefix+"floats"), floatKind)
	case n.attributes[prefix+"tensor"].GetT() != nil:
		return n.load(n.attributes[prefix+"tensor"].GetT(), prefix+"tensor", false)
	}
	panic(term.Refusef("no attribute %s… lists anything", prefix))
}
