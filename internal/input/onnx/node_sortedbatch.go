package onnx

import (
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
)

// PyTorch sorts a batch by length for its recurrent layers, and restores the order afterwards. A net takes each example
// alone, so neither does anything. What lies between is marked, to be sure that it meets nothing that is in another order.

// batchOrder is the positions that a node sorts the batch by, or those that undo that.
type batchOrder struct {
	sort     *node
	restores bool
}

// sortedTensor has its examples in the order that a node has sorted them in.
type sortedTensor struct {
	tensor
	sort *node
}

func (batchOrder) isValue() {}

const strayOrder = term.Refusal("it needs the order in which the model has sorted the examples of the batch")

// convertInAnyOrder converts a node, which may sort the batch or work on a sorted one.
func (n *node) convertInAnyOrder(op operator) []value {
	if n.sortsBatch() {
		return []value{sortedTensor{n.input(0), n}, batchOrder{sort: n}}
	}
	var sort *node
	for i, input := range n.inputs {
		switch v := input.(type) {
		case batchOrder:
			return n.useOrder(op, i, v)
		case sortedTensor:
			sort = v.sort
		}
	}
	if sort == nil {
		return op.convert(n)
	}
	for i := range n.inputs {
		n.inputs[i] = inOrderOf(sort, n.inputs[i])
	}
	results := slices.Clone(op.convert(n))
	for i, result := range results {
		results[i] = sortedBy(sort, result)
	}
	return results
}

func (n *node) sortsBatch() bool {
	if qualified(n.NodeProto) != "TopK" || !n.has(0) || !n.has(1) {
		return false
	}
	x, ok := n.inputs[0].(tensor)
	return ok && x.rank() == 1 && x.batch() == leading(0) && slices.Equal(n.sizes(1, "k"), x.shape())
}

// useOrder converts a node that has an order at one of its inputs.
func (n *node) useOrder(op operator, i int, order batchOrder) []value {
	keys := order.sort.input(0)
	inverse := batchOrder{order.sort, !order.restores}
	switch {
	case op.name == "Cast", op.name == "Identity":
		return []value{order}
	case op.name == "Shape", op.name == "Size":
		return op.convert(n.on(keys))
	case op.name == "TopK" && !n.wants(0) && n.int("largest", 1) == 0 && slices.Equal(n.sizes(1, "k"), keys.shape()):
		return []value{absent{}, inverse}
	case (op.name == "ScatterElements" || op.name == "Scatter") && i == 1 && n.text("reduction", "none") == "none":
		if offsets := n.input(2).base.LessExample(keys.size(0).Dim); offsets != nil && offsets.Is(0) {
			return []value{inverse}
		}
	case op.name == "Gather" && i == 1:
		var from, to *node = nil, order.sort
		if order.restores {
			from, to = to, from
		}
		if x, ok := inOrderOf(from, n.inputs[0]).(tensor); ok && x.batch() == leading(x.axis(n.int("axis", 0))) {
			return []value{sortedBy(to, x)}
		}
	}
	panic(strayOrder)
}

// inOrderOf returns a value without its mark. It must have been sorted by a node, or if that is nil by none, or be the same in any order.
func inOrderOf(sort *node, v value) value {
	switch v := v.(type) {
	case sortedTensor:
		if v.sort == sort {
			return v.tensor
		}
	case tensor:
		if sort == nil || !v.differsByExample() {
			return v
		}
	case batchOrder:
	default:
		if sort == nil || v == (absent{}) {
			return v
		}
	}
	panic(strayOrder)
}

// sortedBy is the inverse of inOrderOf.
func sortedBy(sort *node, v value) value {
	if t, ok := v.(tensor); ok && sort != nil && t.differsByExample() {
		return sortedTensor{t, sort}
	}
	return inOrderOf(sort, v)
}

func (t tensor) differsByExample() bool { return t.batch() != unbatched && t.base.Inputs() != nil }
