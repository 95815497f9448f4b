package onnx

import (
	"slices"
	"strings"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// This file converts the random operators. A net is a function of its inputs, so it gains one that seeds them all.

var randomOperators = strings.Fields("Bernoulli Multinomial RandomNormal RandomNormalLike RandomUniform RandomUniformLike")

const (
	seedName   = "seed"
	randomNote = "Drawn from the input `seed`."
)

// randomness is what the random operators of a model share.
type randomness struct {
	isNeeded bool
	seed     *term.Term
	draws    int // so far; each has numbers of its own
}

// declareSeed adds the input, or the constant that it is pinned to.
func (c *converter) declareSeed(o Options) {
	name := c.names.Claim(seedName, "")
	if pin := o.Pins[name]; pin == nil {
		c.random.seed = c.b.Declare(name, nil, ir.Int)
	} else if len(pin) == 1 && ir.Int.HoldsNumber(pin[0]) {
		c.random.seed = c.b.Scalar(pin[0]).Convert(ir.Int)
	} else {
		panic(term.Refusal("it can be pinned only to one integer of 32 bits"))
	}
}

// seedInput returns the net's input for the seed, if it has one.
func (r randomness) seedInput() []term.Binding {
	if r.seed == nil || r.seed.IsConstant() {
		return nil
	}
	return []term.Binding{{Name: r.seed.Label, Value: r.seed, Comment: "Chooses the random numbers."}}
}

// withSeeds numbers the rows of data that have no seeds of their own.
func (r randomness) withSeeds(tensors []safetensors.Tensor, rows int) []safetensors.Tensor {
	for _, input := range r.seedInput() {
		if slices.ContainsFunc(tensors, func(t safetensors.Tensor) bool { return t.Name == input.Name }) {
			break
		}
		seeds := safetensors.Tensor{Name: input.Name, DType: safetensors.I32, Shape: []int{rows}}
		for row := range rows {
			seeds.Data = seeds.DType.AppendBits(seeds.Data, uint64(row))
		}
		tensors = append(tensors, seeds)
	}
	return tensors
}

// draw returns new numbers in the shape of a tensor, from one of the library's seeded layers.
func (n *node) draw(layer string, like tensor) tensor {
	if n.random.seed == nil {
		panic(term.Refusal("it has no seed"))
	}
	n.random.draws++
	f := like.compact()
	shape := like.dims().Pick(f.order)
	return f.tensor(n.random.seed.Call(layer, shape, term.Int("", n.random.draws), n.b.Sizes(shape)), floatKind)
}

// drawnKind returns the type that the attribute dtype asks for.
func (n *node) drawnKind(otherwise kind) kind {
	if dtype := n.int("dtype", 0); dtype != 0 {
		return kindOf(int32(dtype))
	}
	return otherwise
}

// pattern returns the input whose shape and type the numbers should have, or a stand-in from the attributes.
func (n *node) pattern() tensor {
	if n.has(0) {
		return n.input(0)
	}
	return filled(n.b.Scalar(0), fixedSizes(n.ints("shape")...), floatKind)
}

func randomUniform(n *node) tensor {
	low, high := n.float("low", 0), n.float("high", 1)
	return n.draw("seeded_uniform", n.pattern()).by("*", high-low).by("+", low).as(n.drawnKind(n.pattern().kind))
}

func randomNormal(n *node) tensor {
	return n.draw("seeded_normal", n.pattern()).by("*", n.float("scale", 1)).by("+", n.float("mean", 0)).as(n.drawnKind(n.pattern().kind))
}

func bernoulli(n *node) tensor {
	chances := n.input(0)
	return n.draw("seeded_uniform", chances).apply("<", chances).as(n.drawnKind(chances.kind))
}

// multinomial takes the class whose logit is the greatest with Gumbel's noise.
func multinomial(n *node) tensor {
	logits := n.ranked(0, 2).unsqueeze(1)
	logits = logits.expand([]term.Size{term.Fixed(max(n.int("sample_size", 1), 1)), term.Fixed(1)})
	noise := n.draw("seeded_uniform", logits).apply("log").apply("neg").apply("log")
	return logits.apply("-", noise).argMax(2).squeeze(2).as(n.drawnKind(safetensors.I32))
}
