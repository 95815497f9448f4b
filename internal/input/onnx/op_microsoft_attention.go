package onnx

import (
	"cmp"
	"math"

	"github.com/netc/netc/internal/input/onnx/term"
)

// This file restates ONNX Runtime's attentions as the standard operator.

// fusedAttention is the operands of that. Those that are tensors are [N, heads, time, features].
type fusedAttention struct {
	queries, keys, values tensor
	bias                  value
	pastKeys, pastValues  value
	isCausal              bool
}

// results returns the output as [N, time, features], and all the keys and values.
func (a fusedAttention) results(n *node) []value {
	standard := n.on(a.queries, a.keys, a.values)
	standard.inputs = append(standard.inputs, a.bias, a.pastKeys, a.pastValues)
	if a.isCausal {
		standard = standard.setTo("is_causal", 1)
	}
	if n.float("scale", 0) == 0 {
		standard = standard.setTo("scale", 1/math.Sqrt(float64(a.queries.length(3))))
	}
	results := attention(standard)
	return []value{results[0].(tensor).transpose(0, 2, 1, 3).merge(2, 4), results[1], results[2]}
}

// optional returns an input, which may be absent.
func (n *node) optional(i int) value {
	if n.has(i) {
		return n.input(i)
	}
	return absent{}
}

// inHeads splits [N, time, features] into as many heads as an attribute says.
func (n *node) inHeads(x tensor, count string) tensor { return n.on(x).heads(0, count) }

// scoreBias adds up what a mask takes off the scores of so many keys, and a bias.
// A mask is each example's length, or holds 1 for each key or pair to keep.
func (n *node) scoreBias(mask, bias int, keys func() tensor) value {
	if !n.has(mask) {
		return n.optional(bias)
	}
	kept := n.ranked(mask, 1).cast(floatKind)
	switch {
	case kept.size(0) != n.input(0).size(0) || kept.rank() > 3:
		panic(term.Refusef("a mask of the shape %s is not supported", kept))
	case kept.rank() == 1:
		kept = keys().positions(2).as(floatKind).transpose(0, 1, 3, 2).apply("<", kept.unsqueeze(1, 2, 3))
	case kept.rank() == 2:
		kept = kept.unsqueeze(1, 2).by(">", 0)
	default:
		kept = kept.unsqueeze(1).by(">", 0)
	}
	return n.plusInput(kept.where(kept.scalar(0), kept.scalar(n.float("mask_filter_value", -10000))), bias)
}

func (a fusedAttention) allKeys() tensor {
	if past, ok := a.pastKeys.(tensor); ok {
		return concat(2, past, a.keys)
	}
	return a.keys
}

func projectedAttention(n *node) []value {
	return n.packedAttention(n.plusInput(matmul(n.ranked(0, 3), n.ranked(1, 2)), 2), 3, 4, 5)
}

func quantisedAttention(n *node) []value {
	x, w := n.ranked(0, 3), n.ranked(1, 2)
	projected := matmul(n.grid(x, 3, 6, alongRows).dequantise(x), n.grid(w, 4, 7, alongColumns).dequantise(w))
	return n.packedAttention(n.plusInput(projected, 2), 5, 8, leftOut)
}

// packedAttention takes queries, keys and values side by side, and the numbers of some inputs. Its past stacks keys on values.
func (n *node) packedAttention(projected tensor, mask, past, bias int) []value {
	widths := n.ints("qkv_hidden_sizes")
	if widths == nil {
		widths = chunks(projected.length(2), projected.length(2)/3)
	}
	checkCounts("projections", 3, len(widths))
	parts := projected.parts(2, widths)
	a := fusedAttention{
		queries: n.inHeads(parts[0], "num_heads"), keys: n.inHeads(parts[1], "num_heads"), values: n.inHeads(parts[2], "num_heads"),
		pastKeys: absent{}, pastValues: absent{}, isCausal: n.flag("unidirectional"),
	}
	if n.has(past) {
		both := n.ranked(past, 5).parts(0, []int{1, 1})
		a.pastKeys, a.pastValues = both[0].squeeze(0), both[1].squeeze(0)
	}
	a.bias = n.scoreBias(mask, bias, a.allKeys)
	results := a.results(n)
	if !n.wants(1) { // the keys and the values may then differ in size
		return results[:1]
	}
	return []value{results[0], concat(0, results[1].(tensor).unsqueeze(0), results[2].(tensor).unsqueeze(0))}
}

func multiHeadAttention(n *node) []value {
	const bias = 3
	if n.has(8) || !n.has(2) {
		panic(term.Refusal("past_sequence_length, and keys packed with values, are not supported"))
	}
	start := 0
	operand := func(i int) tensor {
		x := n.ranked(i, 3)
		if x.rank() == 3 && n.has(bias) { // those that come in heads have had theirs
			x = x.apply("+", n.ranked(bias, 1).run(0, start, x.length(2)))
			start += x.length(2)
		}
		return n.inHeads(x, "num_heads")
	}
	a := fusedAttention{operand(0), operand(1), operand(2), nil, n.optional(6), n.optional(7), n.flag("unidirectional")}
	a.bias = n.scoreBias(4, 5, a.allKeys)
	return a.results(n)
}

// The inputs of GroupQueryAttention after the queries, keys and values.
const (
	pastKeysInput = iota + 3
	pastValuesInput
	lastPositionInput
	_ // the greatest length in the batch
	cosinesInput
	sinesInput
	positionsInput
	groupBiasInput
	sinksInput
)

func groupQueryAttention(n *node) []value {
	if n.has(sinksInput) {
		panic(term.Refusal("head_sink is not supported"))
	}
	parts := sequence{n.ranked(0, 3)}
	if n.has(1) {
		parts = append(parts, n.ranked(1, 3), n.ranked(2, 3))
	} else {
		heads, groups := n.int("num_heads", 1), n.int("kv_num_heads", 1)
		size := parts[0].length(2) / max(heads+2*groups, 1)
		parts = parts[0].parts(2, []int{heads * size, groups * size, groups * size})
	}
	a := fusedAttention{
		n.inHeads(parts[0], "num_heads"), n.inHeads(parts[1], "kv_num_heads"), n.inHeads(parts[2], "kv_num_heads"),
		n.optional(groupBiasInput), n.optional(pastKeysInput), n.optional(pastValuesInput), true,
	}
	past := plain(n.b.Scalar(0), floatKind)
	if n.has(pastKeysInput) {
		past = past.scalar(n.b.Element(n.ranked(pastKeysInput, 4).size(2)))
	}
	steps := a.queries.positions(2).as(floatKind).apply("+", past)
	if n.flag("do_rotary") {
		positions := steps.squeeze(1, 3)
		if n.has(positionsInput) {
			positions = n.input(positionsInput)
		}
		turn := n.setTo("interleaved", float64(n.int("rotary_interleaved", 0)))
		a.queries = turn.rotated(a.queries, cosinesInput, positions)
		a.keys = turn.rotated(a.keys, cosinesInput, positions)
	}
	if window := n.int("local_window_size", -1); window >= 0 {
		ages := steps.apply("-", a.allKeys().positions(2).as(floatKind).transpose(0, 1, 3, 2))
		a.bias = n.plusInput(ages.by("<", float64(window)).where(ages.scalar(0), ages.scalar(math.Inf(-1))), groupBiasInput)
	}
	results := a.results(n)
	if !past.isAll(0) && !n.input(pastKeysInput).base.IsPast() {
		// A past with spare room would need its new keys written into the middle. A stream's has none.
		last := n.ranked(lastPositionInput, 1).cast(floatKind)
		isFull := last.merge(0, last.rank()).by("==", n.b.Element(term.Size{Dim: results[1].(tensor).size(2).Plus(-1)})).unsqueeze(1, 2)
		results[0] = results[0].(tensor).apply("+", isFull.where(past.scalar(0), past.scalar(math.NaN())))
	}
	return results
}

// rotated turns x by the rows of the tables of cosines and of sines that are at one input and the next.
func (n *node) rotated(x tensor, cosines int, positions tensor) tensor {
	cos, sin := n.ranked(cosines, 2), n.ranked(cosines+1, 2)
	turned := cmp.Or(n.int("rotary_embedding_dim", 0), min(2*cos.length(1), x.length(3)))
	return rotaryEmbedding(n.on(x, cos, sin, positions).setTo("rotary_embedding_dim", float64(turned)))
}

func fusedRotaryEmbedding(n *node) tensor {
	x := n.ranked(0, 3)
	positions := n.input(1)
	if x.rank() == 3 && n.int("num_heads", 0) == 0 {
		n = n.setTo("num_heads", float64(x.length(2)/max(2*n.ranked(2, 2).length(1), 1)))
	}
	x = n.heads(0, "num_heads")
	if positions.rank() < 2 { // that of the first step
		positions = x.positions(2).squeeze(1, 3).apply("+", positions.reshape(nil))
	}
	return n.joinHeads(n.rotated(x, 2, positions))
}
