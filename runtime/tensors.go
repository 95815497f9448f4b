package runtime

import "github.com/netc/netc/runtime/safetensors"

// tensors holds each of a net's weights, in the layout of the weights file.
type tensors [][]float32

// weightSet is tensors and what they lie in.
type weightSet struct {
	weights tensors
	codes   [][]byte // of each weight of few bits, which then may have no floats
	file    *Mapping // nil if the weights are the set's own; otherwise they never change, and sets may share them
	lost    error    // why they could not be had from a device; they are NaN then
}

func (n *Net) newTensors() tensors { return n.complete(make(tensors, len(n.Weights))) }

// complete gives memory to each tensor that has none, from one block.
func (n *Net) complete(t tensors) tensors {
	const line = cacheLine / floatBytes
	starts, size := make([]int, len(t)), 0
	for i := range t {
		if t[i] == nil {
			starts[i] = size
			size += ceilDiv(n.Weights[i].len(), line) * line
		}
	}
	block := allocateFloats(size)
	for i := range t {
		if t[i] == nil {
			t[i] = block[starts[i]:][:n.Weights[i].len()]
		}
	}
	return t
}

// writable returns the set's own memory, which it first allocates if it has none.
func (s *weightSet) writable(net *Net) tensors {
	if s.weights == nil || s.file != nil {
		*s = weightSet{weights: net.newTensors()}
	}
	return s.weights
}

// copyTo fills other tensors.
func (s *weightSet) copyTo(to tensors) {
	s.file.ReadThrough(func() {
		for i, values := range s.weights {
			copyInParts(to[i], values)
		}
	})
}

// assign gives s the weights of another set.
func (s *weightSet) assign(net *Net, from *weightSet) {
	if from.file != nil {
		*s = *from
	} else {
		from.copyTo(s.writable(net))
		s.lost = from.lost
	}
}

// discard frees the set's own memory at once. Left to the collector it might stay for good, since training makes no garbage.
func (s *weightSet) discard() {
	if s.file == nil {
		for _, values := range s.weights {
			dropPages(asBytes(values))
		}
	}
	*s = weightSet{}
}

// named describes the weights to package safetensors. With nil for tensors, they have no values.
func (n *Net) named(t tensors) []safetensors.Weight {
	named := make([]safetensors.Weight, len(n.Weights))
	for i := range n.Weights {
		w := &n.Weights[i]
		named[i] = safetensors.Weight{Name: w.Name, Shape: w.Shape, Domain: w.domain()}
		if t != nil {
			named[i].Values = t[i]
		}
	}
	return named
}

// filed is named for the weights as their file holds them.
func (n *Net) filed(s *weightSet) []safetensors.Weight {
	filed := n.named(s.weights)
	for i := range filed {
		filed[i].Storage = n.storage(i)
	}
	for i, codes := range s.codes {
		filed[i].Codes = codes
	}
	return filed
}

// bytes returns the size of all the weights in their file.
func (n *Net) bytes() (size int) {
	for i := range n.Weights {
		if s := n.storage(i); s != nil {
			size += s.Bytes()
		} else {
			size += floatBytes * n.Weights[i].len()
		}
	}
	return size
}
