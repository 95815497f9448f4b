package export

import (
	"slices"

	"github.com/netc/netc/internal/onnx/onnxpb"
	"github.com/netc/netc/ir"
)

// cell is a step that ONNX has a recurrent operator for.
type cell struct {
	op         string
	gates      []int    // for each of the operator's gates, its place in PyTorch's order
	states     []*value // h first
	recalled   *value   // the Gemm of h
	attributes []*onnxpb.AttributeProto
}

// recurrent replaces a Scan by LSTM, GRU or RNN, if only its sequence of h is used.
func (f fuser) recurrent(v *value) bool {
	if v.op != scanned {
		return false
	}
	scan := v.inputs[0]
	l := scan.loop
	if f.uses[scan] != 1 || len(l.parameters) != l.states+1 {
		return false
	}
	c, ok := l.cell(l.results[l.states+slices.Index(l.outputs, v)])
	if !ok || len(v.dims) != 3 || len(c.recalled.attributes) != 1 || c.recalled.inputs[1].changes != never {
		return false
	}
	x, weights, bias, ok := f.projection(scan.inputs[l.states])
	if !ok || !slices.Equal(x.dims[:2], v.dims[:2]) {
		return false
	}

	units, gates := v.dims[2], len(c.gates)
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
		if b == nil {
			biases[k] = f.filled(ir.Float, []size{one, sums}, 0)
		} else if b.changes == never && slices.Equal(b.dims, []size{sums}) {
			biases[k] = reordered(b)
		} else {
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

// cell recognises the step, given the value in it that should be the next h.
func (l *loop) cell(result *value) (c cell, ok bool) {
	var h, memory, sums, candidate, nextMemory *value
	element := l.parameters[l.states]
	isState := func(v *value) bool { return slices.Contains(l.parameters[:l.states], v) }
	becomes := func(state, next *value) bool { return l.results[slices.Index(l.parameters, state)] == next }
	recalled := as(&c.recalled, func(v *value) bool { return v.op == "Gemm" && as(&h, isState)(v.inputs[0]) })
	total := as(&sums, is("Add", same(&element), recalled))
	gate := func(k int, whole pattern) pattern {
		return func(v *value) bool {
			units := float64(result.dims[len(result.dims)-1].factor)
			return is("Slice", whole, holds(float64(k)*units), holds(float64(k+1)*units), holds(1), holds(1))(v)
		}
	}
	both := func(k int) pattern {
		return is("Sigmoid", is("Add", gate(k, same(&element)), gate(k, same(&c.recalled))))
	}

	lstm := is("Mul", is("Sigmoid", gate(3, total)), is("Tanh", as(&nextMemory, is("Add",
		is("Mul", is("Sigmoid", gate(1, same(&sums))), as(&memory, isState)),
		is("Mul", is("Sigmoid", gate(0, same(&sums))), is("Tanh", gate(2, same(&sums))))))))
	reset := func(v *value) bool { return is("Mul", anything, gate(2, recalled))(v) && both(0)(v.inputs[0]) }
	gru := is("Add", as(&candidate, is("Tanh", is("Add", gate(2, same(&element)), reset))), is("Mul", both(1), is("Sub", same(&h), same(&candidate))))
	switch {
	case len(result.dims) != 2:
		return c, false
	case lstm(result) && becomes(memory, nextMemory):
		c.op, c.gates, c.states = "LSTM", []int{0, 3, 1, 2}, of(h, memory)
	case gru(result):
		c.op, c.gates, c.states = "GRU", []int{1, 0, 2}, of(h)
		c.attributes = append(c.attributes, intAttribute("linear_before_reset", 1))
	case is("Tanh", total)(result):
		c.op, c.gates, c.states = "RNN", []int{0}, of(h)
	default:
		return c, false
	}
	sized := []size{result.dims[0], {factor: len(c.gates) * result.dims[1].factor}}
	return c, becomes(h, result) && result.dims[1].isFixed() && slices.Equal(element.dims, sized) && slices.Equal(c.recalled.dims, sized)
}

// holds matches a constant of one number.
func holds(number float64) pattern {
	return func(v *value) bool { return v.op == constant && slices.Equal(v.numbers, []float64{number}) }
}

// projection takes apart a sequence [time, batch, sums] that is x·weightsᵀ + bias. The bias may be nil.
func (f fuser) projection(sequence *value) (x, weights, bias *value, ok bool) {
	swap := intsAttribute("perm", []int{1, 0, 2})
	isSwapped := sequence.op == "Transpose" && slices.Equal(sequence.attributes[0].Ints, swap.Ints)
	if isSwapped {
		sequence = sequence.inputs[0]
	}
	if sequence.op == "Add" {
		sequence, bias = sequence.inputs[0], sequence.inputs[1]
	}
	if !is("MatMul", as(&x), is("Transpose", as(&weights)))(sequence) || len(x.dims) != 3 || len(weights.dims) != 2 || weights.changes != never {
		return nil, nil, nil, false
	}
	if isSwapped {
		x = f.node("Transpose", []size{x.dims[1], x.dims[0], x.dims[2]}, of(x), swap)
	}
	return x, weights, bias, true
}
