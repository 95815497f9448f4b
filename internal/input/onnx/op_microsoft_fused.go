package onnx

import (
	"maps"
	"slices"
	"strings"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
)

// This file takes apart what ONNX Runtime's optimiser has fused, since netc fuses for itself.

// setTo returns the node with another value of an attribute, for the conversion of another operator.
func (n *node) setTo(name string, number float64) *node {
	other := *n
	other.attributes = map[string]*onnxpb.AttributeProto{}
	maps.Copy(other.attributes, n.attributes)
	other.attributes[name] = &onnxpb.AttributeProto{F: new(float32(number)), I: new(int64(number))}
	return &other
}

// activated applies the operator that the attribute activation names. Its own attributes are in the order of the table.
func (n *node) activated(y tensor, parameters []float64) tensor {
	op, ok := operatorNamed[n.text("activation", "")]
	if !ok {
		return y
	}
	inner := n.on(y)
	names := strings.Fields(op.attributes)
	inner.attributes = nil
	if op.name == "Clip" {
		names = []string{"min", "max"}
	}
	for i, name := range names[:min(len(names), len(parameters))] {
		inner = inner.setTo(name, parameters[i])
	}
	return op.convert(inner)[0].(tensor)
}

func fusedConv(n *node) tensor {
	return n.activated(n.plusInput(convolve(n), 3), n.floats("activation_params"))
}

func fusedGemm(n *node) tensor {
	var parameters []float64
	for _, name := range []string{"activation_alpha", "activation_beta", "activation_gamma"} {
		if n.attributes[name] != nil {
			parameters = append(parameters, n.float(name, 0))
		}
	}
	return n.activated(gemm(n), parameters)
}

func fusedMatMul(n *node) tensor {
	operand := func(i int, letter string) tensor {
		x := n.ranked(i, 1)
		order := ir.AllAxes(x.rank())
		rows := x.rank() - 2
		if rows >= 0 && n.flag("transBatch"+letter) {
			order = slices.Insert(order[1:], rows, 0)
		}
		if rows >= 0 && n.flag("trans"+letter) {
			slices.Reverse(order[rows:])
		}
		return x.transpose(order...)
	}
	return matmul(operand(0, "A"), operand(1, "B")).by("*", n.float("alpha", 1))
}

func biasGelu(n *node) tensor { return n.plusInput(n.input(0), 1).call("gelu") }

func fastGelu(n *node) tensor {
	return n.plusInput(n.input(0), 1).call("gelu", term.Text("approximate", "tanh"))
}

func quickGelu(n *node) tensor { return swish(n.setTo("alpha", n.float("alpha", 1.702))) }

// normOf returns the node as a plain norm along the last axis of x, with the weights at some of its inputs.
func (n *node) normOf(x tensor, weights ...int) *node {
	norm := n.on(x).setTo("epsilon", n.float("epsilon", 1e-12))
	for _, i := range weights {
		if n.has(i) {
			norm.inputs = append(norm.inputs, n.input(i))
		}
	}
	return norm
}

// skipped returns the sum that a skip norm takes. The bias comes first, where the layer before can take it in.
func (n *node) skipped(bias int) tensor { return n.plusInput(n.input(0), bias).apply("+", n.input(1)) }

func skipLayerNorm(n *node) []value {
	sum := n.skipped(4)
	return append(layerNorm(n.normOf(sum, 2, 3)), sum)
}

func skipSimplifiedLayerNorm(n *node) []value {
	sum := n.skipped(3)
	return []value{rmsNorm(n.normOf(sum, 2)), absent{}, absent{}, sum}
}

// The inputs of EmbedLayerNormalization.
const (
	wordsInput = iota
	segmentsInput
	wordTableInput
	positionTableInput
	segmentTableInput
	embedScaleInput
	embedShiftInput
	embedMaskInput
	embedPositionsInput
)

func embedLayerNorm(n *node) []value {
	words := n.ranked(wordsInput, 2)
	positions := words.positions(1)
	if n.has(embedPositionsInput) {
		positions = n.input(embedPositionsInput)
	}
	sum := n.input(wordTableInput).take(0, words).apply("+", n.input(positionTableInput).take(0, positions))
	if n.has(segmentsInput) {
		sum = sum.apply("+", n.input(segmentTableInput).take(0, n.input(segmentsInput)))
	}
	lengths := words.scalar(0).expand(words.shape()[:1])
	if n.has(embedMaskInput) {
		lengths = n.ranked(embedMaskInput, 2).by("==", 1).as(floatKind).reduce("sum", 1).squeeze(1).as(words.kind)
	}
	return []value{layerNorm(n.normOf(sum, embedScaleInput, embedShiftInput))[0], lengths, sum}
}

// quantisedEmbedLayerNorm has codes for its five weights, and after the mask their scales and then their zero points.
func quantisedEmbedLayerNorm(n *node) []value {
	const weights, firstScale = 5, embedMaskInput + 1
	inputs := slices.Clone(n.inputs[:min(firstScale, len(n.inputs))])
	for k := range weights {
		if i := wordTableInput + k; n.has(i) {
			inputs[i] = n.grid(n.input(i), firstScale+k, firstScale+weights+k, 0).dequantise(n.input(i))
		}
	}
	floats := n.on()
	floats.inputs = inputs
	return embedLayerNorm(floats)
}
