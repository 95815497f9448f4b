package ir

import (
	"hash/maphash"
	"math"
	"math/bits"
	"slices"
)

// nodeSet finds nodes by their contents, which a map could do only with a copy of those as the key.
type nodeSet struct {
	slots []slot // a power of two of them, probed in turn
	count int
}

type slot struct {
	hash hash
	node *Node
}

func (s *nodeSet) find(h hash, matches func(*Node) bool) *Node {
	mask := len(s.slots) - 1
	for i := int(h) & mask; mask > 0 && s.slots[i].node != nil; i = (i + 1) & mask {
		if s.slots[i].hash == h && matches(s.slots[i].node) {
			return s.slots[i].node
		}
	}
	return nil
}

func (s *nodeSet) insert(h hash, n *Node) {
	s.count++
	s.reserve(s.count)
	s.place(slot{h, n})
}

// reserve makes room for a number of nodes, and leaves a quarter of the slots free.
func (s *nodeSet) reserve(count int) {
	old, needed := s.slots, count+count/3+1
	if needed <= len(old) {
		return
	}
	s.slots = make([]slot, 1<<bits.Len(uint(needed)))
	for _, taken := range old {
		if taken.node != nil {
			s.place(taken)
		}
	}
}

func (s *nodeSet) place(taken slot) {
	mask := len(s.slots) - 1
	i := int(taken.hash) & mask
	for s.slots[i].node != nil {
		i = (i + 1) & mask
	}
	s.slots[i] = taken
}

type hash uint64

var hashSeed = maphash.MakeSeed()

func (h hash) with(value uint64) hash {
	const goldenRatio64 = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(uint64(h)^value+1, goldenRatio64)
	return hash(high ^ low)
}

func (h hash) withShape(shape Shape) hash {
	for _, dim := range shape {
		h = h.with(uint64(dim.Size))
		if dim.Varies() {
			h = h.with(maphash.Comparable(hashSeed, dim.Symbol))
		}
	}
	return h
}

// formHash covers a node's form, which is its shapes and maps.
func (n *Node) formHash() hash {
	h := hash(0).withShape(n.Shape).withShape(n.Domain)
	for _, m := range n.Maps {
		for _, a := range m {
			h = h.with(uint64(a.Offset))
			for _, step := range a.Steps {
				h = h.with(uint64(step))
			}
		}
	}
	return h
}

func (n *Node) hasFormOf(other *Node) bool {
	return n.Shape.Equal(other.Shape) && n.Domain.Equal(other.Domain) && slices.EqualFunc(n.Maps, other.Maps, Map.Equal)
}

func (n *Node) hash(form hash) hash {
	h := form.with(uint64(n.Op)).with(uint64(n.Number)).with(uint64(n.Axis)).with(math.Float64bits(n.Value))
	for _, arg := range n.Args {
		h = h.with(uint64(arg.ID))
	}
	if n.Var != nil {
		h = h.with(maphash.Comparable(hashSeed, n.Var))
	}
	return h
}

func (n *Node) equals(other *Node) bool {
	return n.Op == other.Op && n.Type == other.Type && n.hasAttributesOf(other) && slices.Equal(n.Args, other.Args) && n.hasFormOf(other)
}

func (n *Node) hasAttributesOf(other *Node) bool {
	sameFlags := n.Reversed == other.Reversed && n.Again == other.Again && n.Inline == other.Inline && n.IsPaired == other.IsPaired
	sameNumbers := n.PanelWidth == other.PanelWidth && n.Number == other.Number && n.Axis == other.Axis && n.Needs == other.Needs
	return sameFlags && sameNumbers && n.Var == other.Var && math.Float64bits(n.Value) == math.Float64bits(other.Value)
}

// The sizes, with what the allocator and the sets add, of a node, a Dim, and an Affine without its steps.
const nodeWords, dimWords, affineWords = 34, 7, 5

func (n *Node) formWords() int {
	words := dimWords * (len(n.Shape) + len(n.Domain))
	for k, m := range n.Maps {
		words += (len(m) + 1) * (affineWords + len(n.Points(k)))
	}
	return words
}
