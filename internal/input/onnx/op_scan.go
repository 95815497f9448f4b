package onnx

import (
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

// scan converts Scan, whose inputs are states and then sequences. Its outputs are the last states and then sequences.
func scan(n *node) []value {
	inputs := n.tensors()
	walked := n.int("num_scan_inputs", 0)
	carried := len(inputs) - walked
	if walked < 1 || carried < 0 {
		panic(term.Refusef("num_scan_inputs is %d, but it has %d inputs", walked, len(inputs)))
	}
	var s term.Scan
	var parameters []value
	for _, x := range inputs[:carried] {
		f := x.compact()
		parameters = append(parameters, f.tensor(s.State(x.typed(x.in(f))), x.kind))
	}
	for k, x := range inputs[carried:] {
		axis, isReversed := n.scanned("scan_input", k, x.rank())
		x.checkAlong(axis)
		if isReversed {
			x = x.reversed(axis)
		}
		x = x.transpose(append([]int{axis}, ir.AxesExcept(x.rank(), axis)...)...)
		f := x.run(0, 0, 1).squeeze(0).compact()
		parameters = append(parameters, f.tensor(s.Element(x.in(f.overTime())), x.kind))
	}

	results := n.subgraph("body", parameters...)
	if slices.ContainsFunc(results, isFailed) {
		return n.failures()
	}
	step := n.given(results).tensors()
	terms := make([]*term.Term, len(step))
	for k, y := range step {
		if k < carried && (!slices.Equal(y.shape(), inputs[k].shape()) || y.batch() != inputs[k].batch()) {
			panic(term.Refusef("a state of the shape %s cannot become %s", inputs[k], y))
		}
		terms[k] = y.in(y.compact())
	}
	outputs := make([]value, len(step))
	for k, sequence := range s.Close(terms[:carried], terms[carried:]) {
		y := step[k].compact().overTime().tensor(sequence, step[k].kind)
		if k < carried {
			outputs[k] = y.last().squeeze(0)
			continue
		}
		axis, isReversed := n.scanned("scan_output", k-carried, y.rank())
		if isReversed {
			y = y.reversed(0)
		}
		outputs[k] = y.transpose(slices.Insert(ir.AxesExcept(y.rank(), 0), axis, 0)...)
	}
	return outputs
}

// scanned returns the axis along which a Scan walks its k'th input or output, and whether it goes backwards.
func (n *node) scanned(prefix string, k, rank int) (axis int, isReversed bool) {
	if axes := n.ints(prefix + "_axes"); k < len(axes) {
		axis = axes[k]
	}
	directions := n.ints(prefix + "_directions")
	return resolveAxis(axis, rank), k < len(directions) && directions[k] != 0
}

// compact returns the frame of the axes that are longer than 1 in one example.
func (t tensor) compact() frame { return t.ordered(t.long(ir.AllAxes(t.rank())...)...) }

// overTime returns the frame of a sequence, along a new first axis, of tensors in f.
func (f frame) overTime() frame {
	order := []int{0}
	for _, axis := range f.order {
		order = append(order, axis+1)
	}
	return frame{order, f.rank + 1, f.batch.at(f.batch.axis + 1)}
}
