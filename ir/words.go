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

// contractWords adds up a contraction of each byte of the words. The sums are far too small for float64 to round.
func (in *Interpreter) contractWords(n *Node) []float64 {
	byteOf := func(x *Node, k int) []float64 {
		bytes := make([]float64, len(in.elements(x)))
		for i, word := range in.elements(x) {
			bytes[i] = float64(x.Type.Byte().Wrap(int64(word) >> (8 * k)))
		}
		return bytes
	}
	sums := make([]float64, in.concrete(n.Shape).Len())
	for k := range WordBytes {
		floats.Add(sums, in.contract(n, byteOf(n.Args[0], k), byteOf(n.Args[1], k)))
	}
	return sums
}
