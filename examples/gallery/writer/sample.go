package main

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// sampler draws tokens from any language model's logits.
type sampler struct {
	temperature, topP float64
	random            *rand.Rand
}

// draw chooses by softmax(logits / temperature), among the fewest tokens that have topP of that probability.
func (s sampler) draw(logits []float32) int {
	tokens := make([]int, len(logits))
	for i := range tokens {
		tokens[i] = i
	}
	slices.SortFunc(tokens, func(a, b int) int { return cmp.Compare(logits[b], logits[a]) })
	sums, total := make([]float64, len(tokens)), 0.0
	for i, token := range tokens {
		total += math.Exp(float64(logits[token]-logits[tokens[0]]) / s.temperature)
		sums[i] = total
	}
	last, _ := slices.BinarySearch(sums, min(s.topP, 1)*total)
	chosen, _ := slices.BinarySearch(sums, s.random.Float64()*sums[last])
	return tokens[chosen]
}
