package main

import "math"

// bigrams is the baseline, which predicts a byte from the one before it alone.
type bigrams struct {
	pairs  [256][256]float64
	totals [256]float64
}

func countBigrams(text []byte) *bigrams {
	b := new(bigrams)
	for i, next := range text[1:] {
		b.pairs[text[i]][next]++
		b.totals[text[i]]++
	}
	return b
}

func (b *bigrams) bitsPerByte(examples []Example) float64 {
	const prior = 0.1 // the count that a pair gets without being seen
	var bits, count float64
	for _, example := range examples {
		for i, last := range example.Text {
			bits -= math.Log2((b.pairs[last][example.Next[i]] + prior) / (b.totals[last] + 256*prior))
			count++
		}
	}
	return bits / count
}
