package onnx

import (
	"slices"

	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
)

// cell is a step that ONNX has a recurrent operator for.
type cell struct {
	op         string
	gates      []int    // for each of the operator's gates, its place in PyTorch's order
	states     []*value // h first
	recalled   *value   // the Gemm of h
	given      *value   // what the input adds to all the gates, for all steps
	isSwapped  bool     // given has the batch ahead of time
	attributes []*onnxpb.AttributeProto
}

// recurrent replaces a Scan by LSTM, GRU or RNN, if only its sequence of h is used.
func (f fuser) recurrent(v *value) bool {
	if v.op != scanned {
		return false
	}
	scan := v.inputs[0]
	l := scan.loop
	if f.uses[scan] != 1 {
		return false
	}
	c, ok := asCell(scan, l.results[l.states+slices.Index(l.outputs, v)])
	if !ok || len(v.dims) != 3 || len(c.recalled.attributes) != 1 || c.recalled.inputs[1].changes != never {
		return false
	}
	x, weights, bias, ok := f.projection(c)
	if !ok || !slices.Equal(x.dims[:2], v.dims[:2]) {
		return false
	}

	units := v.dims[2]
	gates := len(c.gates)
	sums := size{factor: gates * units.factor}
	reordered := func(w *value) *value {
		split := f.reshape(w, slices.Concat([]size{{factor: gates}, units}, w.dims[1:]))
		moved := f.node("Gather", split.dims, of(split, f.integers(c.gates...)), intAttribute("axis", 0))
		return f.reshape(moved, slices.Concat([]size{one}, w.dims))
	}
	biases := of(bias, nil)
	if len(c.recalled.inputs) > 2 {
		biases[1] = c.recalled.inputs[2]
	}
	for k, b := range biases {
		switch {
		case b == nil:
			biases[k] = f.filled(ir.Float, []size{one, sums}, 0)
		case b.changes == never && slices.Equal(b.dims, []size{sums}):
			biases[k] = reordered(b)
		default:
			return false
		}
	}
	joined := f.node("Concat", []size{one, {factor: 2 * sums.factor}}, biases, intAttribute("axis", 1))
	inputs := of(x, reordered(weights), reordered(c.recalled.inputs[1]), joined, f.intern(value{op: omitted}))
	for _, state := range c.states {
		inputs = append(inputs, f.reshape(scan.inputs[slices.Index(l.parameters, state)], []size{one, v.dims[1], units}))
	}
	all := f.node(c.op, slices.Insert(slices.Clone(v.dims), 1, one), inputs, append(c.attributes, intAttribute("hidden_size", units.factor))...)
	return v.become("Squeeze", of(all, f.integers(1)))
}

// asCell recognises the step of a Scan, given the value in it that should be the next h.
func asCell(scan, result *value) (c cell, ok bool) {
	if len(result.dims) != 2 || !result.dims[1].isFixed() {
		return c, false
	}
	var h, memory, sums, candidate, nextMemory *value
	l, units := scan.loop, result.dims[1].factor
	isState := func(v *value) bool { return slices.Contains(l.parameters[:l.states], v) }
	becomes := func(state, next *value) bool { return l.results[slices.Index(l.parameters, state)] == next }
	element := func(sequence pattern) pattern {
		return func(v *value) bool {
			k := slices.Index(l.parameters, v)
			if k < l.states {
				return false
			}
			v = scan.inputs[k]
			c.isSwapped = v.op == "Transpose" && slices.Equal(v.attributes[0].Ints, swap.Ints)
			if c.isSwapped {
				v = v.inputs[0]
			}
			return sequence(v)
		}
	}
	part := func(k, axis int, whole pattern) pattern {
		return is("Slice", whole, holds(k*units), holds((k+1)*units), holds(axis), holds(1))
	}

	recalled := as(&c.recalled, func(v *value) bool { return v.op == "Gemm" && as(&h, isState)(v.inputs[0]) })
	total := as(&sums, is("Add", element(as(&c.given)), recalled))
	gate := func(k int) pattern { return part(k, 1, same(&sums)) }
	lstm := is("Mul", is("Sigmoid", part(3, 1, total)), is("Tanh", as(&nextMemory, is("Add",
		is("Mul", is("Sigmoid", gate(1)), as(&memory, isState)),
		is("Mul", is("Sigmoid", gate(0)), is("Tanh", gate(2)))))))

	// A GRU splits what is given before the Scan.
	summedGate := func(k int, recalled pattern) pattern {
		return is("Sigmoid", is("Add", element(part(k, 2, same(&c.given))), part(k, 1, recalled)))
	}
	gru := is("Add",
		as(&candidate, is("Tanh", is("Add",
			element(part(2, 2, as(&c.given))),
			is("Mul", summedGate(0, recalled), part(2, 1, same(&c.recalled)))))),
		is("Mul", summedGate(1, same(&c.recalled)), is("Sub", same(&h), same(&candidate))))

	switch {
	case lstm(result) && becomes(memory, nextMemory):
		c.op = "LSTM"
		c.gates = []int{0, 3, 1, 2}
		c.states = of(h, memory)
	case gru(result):
		c.op = "GRU"
		c.gates = []int{1, 0, 2}
		c.states = of(h)
		c.attributes = append(c.attributes, intAttribute("linear_before_reset", 1))
	case is("Tanh", total)(result):
		c.op = "RNN"
		c.gates = []int{0}
		c.states = of(h)
	default:
		return c, false
	}
	width := size{factor: len(c.gates) * units}
	return c, becomes(h, result) && len(c.given.dims) == 3 && c.given.dims[2] == width && c.recalled.dims[1] == width
}

// swap exchanges the batch and time.
var swap = intsAttribute("perm", []int{1, 0, 2})

// projection takes apart what a cell is given as x·weightsᵀ + bias, with time first in x. The bias may be nil.
func (f fuser) projection(c cell) (x, weights, bias *value, ok bool) {
	sequence := c.given
	if sequence.op == "Add" {
		sequence, bias = sequence.inputs[0], sequence.inputs[1]
	}
	if !is("MatMul", as(&x), is("Transpose", as(&weights)))(sequence) || len(x.dims) != 3 || len(weights.dims) != 2 || weights.changes != never {
		return nil, nil, nil, false
	}
	if c.isSwapped {
		x = f.node("Transpose", []size{x.dims[1], x.dims[0], x.dims[2]}, of(x), swap)
	}
	return x, weights, bias, true
}
