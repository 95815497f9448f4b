package term

import (
	"slices"

	"github.com/netc/netc/ir"
)

// absorber merges terms into the larger calls that they spell out. Unlike recognise it needs the whole net,
// since a call with weights can take in only what nothing else uses.
type absorber struct{ uses map[*Term]int }

// absorb rewrites the terms in place. No more terms may be built on them afterwards.
func absorb(roots []*Term) {
	tie(roots)
	a := absorber{countUses(roots)}
	rules := []func(*Term) *Term{a.bias, a.layerNorm, a.groupNorm, a.attention, a.encoder, a.droppedAxes, flattened, globalPool}
	for _, t := range ordered(roots...) {
		for _, rule := range rules {
			if merged := rule(t); merged != nil {
				t.op = merged.op
				t.args = merged.args
				t.axes = merged.axes
				t.cuts = merged.cuts
			}
		}
	}
}

// sole reports whether x is a given operation with one use.
func (a absorber) sole(x *Term, op string) bool { return x.op == op && a.uses[x] == 1 }

// call is Term.Call for a term that only lends its parts.
func call(layer string, x *Term, args ...Arg) *Term {
	args = append([]Arg{Operand("", x)}, args...)
	return &Term{op: layer, args: slices.DeleteFunc(args, func(a Arg) bool { return a == Arg{} })}
}

func (a absorber) bias(t *Term) *Term {
	if t.op != "+" {
		return nil
	}
	x, bias := t.operand(0), t.operand(1)
	at := slices.Index(x.args, NoBias)
	if at < 0 || a.uses[x] > 1 || x.weight("weight") == nil || !bias.IsKnown() || !x.Shape.Equal(t.Shape) {
		return nil
	}
	channel := 0
	if x.op == "dense" {
		channel = len(x.Shape) - 1
	}
	hasOneForEach := bias.values.count == x.Shape[channel].Size
	liesAlongChannels := len(bias.Shape) == len(x.Shape)-channel && bias.Shape[0] == x.Shape[channel]
	if !hasOneForEach || bias.values.count > 1 && !liesAlongChannels {
		return nil
	}
	return &Term{op: x.op, args: slices.Replace(slices.Clone(x.args), at, at+1, Weight("bias", bias.Reshape(x.Shape[channel:][:1])))}
}

// affine takes apart x * weight + bias, where those are constants of one shape. Otherwise it returns nils.
func (a absorber) affine(t *Term) (x, weight, bias *Term) {
	if t.op == "+" && a.sole(t.operand(0), "*") {
		x = t.operand(0).operand(0)
		weight = t.operand(0).operand(1)
		bias = t.operand(1)
		if weight.IsKnown() && bias.IsKnown() && bias.Shape.Equal(weight.Shape) && x.Shape.Equal(t.Shape) {
			return x, weight, bias
		}
	}
	return nil, nil, nil
}

func (a absorber) layerNorm(t *Term) *Term {
	x, weight, bias := a.affine(t)
	if x == nil || !a.sole(x, "z_score") {
		return nil
	}
	if first := len(x.Shape) - len(x.axes); x.axes[0] != first || !weight.Shape.Equal(x.Shape[first:]) {
		return nil
	}
	return call("layernorm", x.operand(0), Int("axes", len(x.axes)).Unless(len(x.axes) == 1), x.named("epsilon"),
		Weight("weight", weight), Weight("bias", bias))
}

// groupNorm recognises a z_score along all axes but the first, which may have been reshaped into groups of channels.
func (a absorber) groupNorm(t *Term) *Term {
	x, weight, bias := a.affine(t)
	if x == nil || len(weight.Shape) != len(t.Shape) || len(t.Shape) < 2 || weight.values.count != t.Shape[0].Size {
		return nil
	}
	if a.sole(x, "reshape") {
		x = x.operand(0)
	}
	if !a.sole(x, "z_score") || !slices.Equal(x.axes, ir.AxesExcept(len(x.Shape), 0)) || weight.Shape[0] != t.Shape[0] ||
		x.Shape[0].Varies() || t.Shape[0].Size%x.Shape[0].Size != 0 {
		return nil
	}
	input := x.operand(0)
	if input.op == "reshape" {
		input = input.operand(0)
	}
	if !input.Shape.Equal(t.Shape) {
		return nil
	}
	return call("groupnorm", input, Int("", x.Shape[0].Size), x.named("epsilon"),
		Weight("weight", weight.Reshape(t.Shape[:1])), Weight("bias", bias.Reshape(t.Shape[:1])))
}

// isLinear reports whether x is a dense layer with a bias, from so many features.
func (x *Term) isLinear(features ir.Dim) bool {
	return x.op == "dense" && len(x.Shape) == 2 && x.weight("bias") != nil && x.operand(0).Shape[1] == features
}

// attention merges attend with the dense layers around it.
func (a absorber) attention(t *Term) *Term {
	if t.op != "dense" || !a.sole(t.operand(0), "attend") {
		return nil
	}
	attended := t.operand(0)
	width := t.Shape[1]
	if !t.isLinear(width) || attended.named("scale") != (Arg{}) {
		return nil
	}
	var source *Term
	var weights, biases []*Term
	for _, x := range attended.operands()[:3] {
		rows := whole(width)
		uses := 1
		if a.sole(x, opSlice) && x.cuts[0] == whole(x.operand(0).Shape[0]) {
			rows = x.cuts[1]
			uses = 3
			x = x.operand(0)
		}
		if !x.isLinear(width) || rows.Count != width || uses == 1 && x.Shape[1] != width || a.uses[x] != uses || source != nil && source != x.operand(0) {
			return nil
		}
		source = x.operand(0)
		weights = append(weights, x.weight("weight").Slice(0, rows))
		biases = append(biases, x.weight("bias").Slice(0, rows))
	}
	if a.uses[attended.operand(0)] == 1 && attended.operand(0).op == "dense" {
		a.uses[source] -= 2
	}
	return call("attention", source, attended.named("heads"), attended.named("causal"), attended.named("bias"), attended.named("stream"),
		Weight("in_proj_weight", Concat(0, weights...)), Weight("in_proj_bias", Concat(0, biases...)),
		Weight("out_proj.weight", t.weight("weight")), Weight("out_proj.bias", t.weight("bias")))
}

// encoder merges the two halves of a transformer's block, with their norms after the sums or before the branches.
func (a absorber) encoder(t *Term) *Term {
	normFirst := t.op == "+"
	// half takes apart x + branch(x) and its norm, where the branch ends with a given layer after so many others.
	half := func(t *Term, last string, depth int) (x, branch, norm *Term) {
		if !normFirst {
			if t.op != "layernorm" || !a.sole(t.operand(0), "+") {
				return nil, nil, nil
			}
			norm = t
			t = t.operand(0)
		}
		if t.op != "+" {
			return nil, nil, nil
		}
		x, branch = t.operand(0), t.operand(1)
		if !a.sole(branch, last) {
			x, branch = branch, x
		}
		start := branch
		for range depth {
			if a.uses[start] != 1 || len(start.operands()) == 0 || branch.op != last {
				return nil, nil, nil
			}
			start = start.operand(0)
		}
		if normFirst && a.sole(start, "layernorm") {
			norm = start
			start = start.operand(0)
		}
		if start != x || norm == nil || len(norm.weight("weight").Shape) != 1 {
			return nil, nil, nil
		}
		return x, branch, norm
	}
	middle, linear2, norm2 := half(t, "dense", 3)
	if middle == nil || a.uses[middle] != 2 {
		return nil
	}
	x, attention, norm1 := half(middle, "attention", 1)
	activation := linear2.operand(0)
	linear1 := activation.operand(0)
	if x == nil || norm1.named("epsilon") != norm2.named("epsilon") || len(activation.args) > 1 ||
		!slices.Contains([]string{"relu", "gelu", "silu"}, activation.op) || !linear1.isLinear(x.Shape[1]) ||
		!linear2.isLinear(linear1.Shape[1]) || linear2.Shape[1] != x.Shape[1] {
		return nil
	}
	args := []Arg{
		attention.named("heads"), Int("hidden", linear1.Shape[1].Size), Source("activation", activation.op).Unless(activation.op == "relu"),
		Flag("norm_first", normFirst), attention.named("causal"), attention.named("bias"), attention.named("stream"), norm1.named("epsilon"),
	}
	args = slices.Concat(args, attention.weightsUnder("self_attn"), linear1.weightsUnder("linear1"), linear2.weightsUnder("linear2"),
		norm1.weightsUnder("norm1"), norm2.weightsUnder("norm2"))
	a.uses[x]--
	return call("encoder", x, args...)
}

func (x *Term) weightsUnder(prefix string) []Arg {
	var weights []Arg
	for _, a := range x.args {
		if a.isWeight {
			weights = append(weights, Weight(prefix+"."+a.name, a.term))
		}
	}
	return weights
}

// droppedAxes lets a reduction or a slice drop the axes that a reshape after it would.
func (a absorber) droppedAxes(t *Term) *Term {
	if t.op != "reshape" || a.uses[t.operand(0)] > 1 {
		return nil
	}
	x := t.operand(0)
	if keep := slices.Index(x.args, Flag("keep", true)); keep >= 0 && x.Shape.Pick(ir.AxesExcept(len(x.Shape), x.axes...)).Equal(t.Shape) {
		return &Term{op: x.op, axes: x.axes, args: slices.Delete(slices.Clone(x.args), keep, keep+1)}
	}
	if x.op != opSlice {
		return nil
	}
	cuts := slices.Clone(x.cuts)
	rest := t.Shape
	for axis, c := range cuts {
		switch {
		case len(rest) > 0 && rest[0] == c.Count:
			rest = rest[1:]
		case c.Count.IsUnit():
			cuts[axis].single = true
		default:
			return nil
		}
	}
	if len(rest) > 0 {
		return nil
	}
	return &Term{op: opSlice, args: x.args, cuts: cuts}
}

func flattened(t *Term) *Term {
	if t.op != "reshape" || len(t.Shape) != 1 || len(t.operand(0).Shape) < 2 {
		return nil
	}
	return call("flatten", t.operand(0))
}

func globalPool(t *Term) *Term {
	layer := map[string]string{"mean": "global_avgpool", "amax": "global_maxpool"}[t.op]
	if layer == "" || len(t.Shape) != 1 || len(t.axes) == 0 || len(t.operand(0).Shape) != len(t.axes)+1 || t.axes[0] != 1 {
		return nil
	}
	return call(layer, t.operand(0))
}
