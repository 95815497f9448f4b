package onnx

import (
	"cmp"
	"math"
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
)

// heads returns [N, heads, time, features], which an input of [N, time, heads × features] is split into.
func (n *node) heads(i int, count string) tensor {
	x := n.ranked(i, 3)
	if x.rank() > 3 {
		return x
	}
	heads := max(n.int(count, 1), 1)
	return x.split(2, term.Fixed(heads), term.Fixed(x.length(2)/heads)).transpose(0, 2, 1, 3)
}

// joinHeads undoes heads for a result like the first input.
func (n *node) joinHeads(y tensor) tensor {
	if n.input(0).rank() > 3 {
		return y
	}
	return y.transpose(0, 2, 1, 3).merge(2, 4)
}

func attention(n *node) []value {
	queries := n.heads(0, "q_num_heads")
	keys := n.heads(1, "kv_num_heads")
	values := n.heads(2, "kv_num_heads")
	if n.has(6) {
		panic(term.Refusal("nonpad_kv_seqlen is not supported"))
	}
	if n.has(4) {
		keys, values = concat(2, n.input(4), keys), concat(2, n.input(5), values)
	}
	// Several heads of the queries may share one of the keys and values.
	shared := func(x tensor) tensor {
		return x.unsqueeze(2).expand(slices.Insert(x.shape(), 2, term.Fixed(queries.length(1)/max(x.length(1), 1)))).merge(1, 3)
	}
	scores := matmul(queries, shared(keys).transpose(0, 1, 3, 2)).by("*", n.float("scale", 1/math.Sqrt(float64(queries.length(3)))))
	stages := []tensor{scores}
	bias, hidden := scores.scalar(0), scores.scalar(math.Inf(-1))
	if n.has(3) {
		bias = n.input(3)
		if bias.kind == boolKind {
			bias = bias.where(scores.scalar(0), hidden)
		}
	}
	if n.flag("is_causal") {
		past := term.Fixed(0)
		if n.has(4) {
			past = n.input(4).size(2)
		}
		steps := scores.positions(2).cast(floatKind).by("+", n.b.Element(past))
		bias = bias.apply("+", scores.positions(3).cast(floatKind).apply("<=", steps).where(scores.scalar(0), hidden))
	}
	scores = scores.apply("+", bias)
	stages = append(stages, scores)
	if limit := n.float("softcap", 0); limit > 0 {
		if n.has(3) || n.flag("is_causal") {
			panic(term.Refusal("engines disagree on whether softcap comes before or after a mask"))
		}
		scores = scores.by("/", limit).apply("tanh").by("*", limit)
	}
	stages = append(stages, scores, softmax(scores, 3))
	return []value{n.joinHeads(matmul(stages[3], shared(values))), keys, values, stages[n.int("qk_matmul_output_mode", 0)]}
}

func rotaryEmbedding(n *node) tensor {
	x := n.heads(0, "num_heads")
	cos := n.input(1)
	sin := n.input(2)
	size := x.length(3)
	half := cmp.Or(n.int("rotary_embedding_dim", 0), size) / 2
	if n.has(3) {
		cos, sin = cos.take(0, n.input(3)), sin.take(0, n.input(3))
	}
	cos, sin = cos.run(2, 0, half).unsqueeze(1), sin.run(2, 0, half).unsqueeze(1)
	pairs := x.run(3, 0, 2*half).split(3, term.Fixed(2), term.Fixed(half))
	axis := 3
	if n.flag("interleaved") {
		pairs = x.run(3, 0, 2*half).split(3, term.Fixed(half), term.Fixed(2))
		axis = 4
	}
	a, b := pairs.run(axis, 0, 1).squeeze(axis), pairs.run(axis, 1, 1).squeeze(axis)
	first := a.apply("*", cos).apply("-", b.apply("*", sin))
	second := a.apply("*", sin).apply("+", b.apply("*", cos))
	return n.joinHeads(concat(3, concat(axis, first.unsqueeze(axis), second.unsqueeze(axis)).merge(3, 5), x.run(3, 2*half, size-2*half)))
}
