package ir

import "gonum.org/v1/gonum/floats"

// This file defines products of bytes. The interpreter keeps a word as the number that its bits spell.

// words evaluates a Pack.
func (in *Interpreter) words(n *Node) []float64 {
	shape, bytes := in.concrete(n.Shape), in.elements(n.Args[0])
	inner, words := shape[n.Axis+1:].Len(), make([]float64, shape.Len())
	for i := range words {
		first := i/inner*inner*WordBytes + i%inner
		for k := range WordBytes {
			words[i] += float64(Uint8.Wrap(int64(bytes[first+k*inner])) << (8 * k))
		}
	}
	return words
}

// contractWords adds up a contraction of each byte of the words. Sums of integers are far too small for float64 to round.
func (in *Interpreter) contractWords(n *Node) []float64 {
	a, b := n.Args[0], n.Args[1]
	sums := make([]float64, in.concrete(n.Shape).Len())
	if a.Op == Scale {
		sums = in.contract(n, in.elements(a.Args[2]), in.elements(b.Args[1]))
	}
	for k := range WordBytes {
		floats.Add(sums, in.contract(n, in.byteOf(a, k), in.byteOf(b, k)))
	}
	return sums
}

// byteOf returns the k'th number of each word.
func (in *Interpreter) byteOf(words *Node, k int) []float64 {
	if words.Op == Scale {
		bytes := in.byteOf(words.Args[0], k)
		floats.Mul(bytes, in.elements(words.Args[1]))
		return bytes
	}
	bytes := make([]float64, len(in.elements(words)))
	for i, word := range in.elements(words) {
		bytes[i] = float64(words.Type.Byte().Wrap(int64(word) >> (8 * k)))
	}
	return bytes
}

// NibbleBits and LowNibbles say which bits of a word Nibbles takes.
const (
	NibbleBits = 4
	LowNibbles = 0x0f0f0f0f
)

func nibbles(word, half float64) float64 {
	return float64(int64(word) >> (NibbleBits * int(half)) & LowNibbles)
}
