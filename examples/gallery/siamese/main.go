// Command siamese learns to compare drawings, and then reads an alphabet of which it has one drawing for each character.
package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/netc/netc/examples/gallery/internal/digits"
	"github.com/netc/netc/examples/gallery/internal/figure"
	"github.com/netc/netc/examples/gallery/internal/must"
)

//go:generate go tool netc build model.net --runtime github.com/netc/netc/runtime

const alphabetSize = 20

func main() {
	s := newScribe(1)
	learned := train(s, 40_000)
	fmt.Printf("right among %d new characters: %.1f%% by embedding, %.1f%% by pixels\n",
		alphabetSize, 100*accuracy(learned), 100*accuracy(pixels))

	samples, queries := newAlphabet(s)
	found := func(by features) []drawing {
		matches := make([]drawing, alphabetSize)
		for want, got := range lookUp(queries, samples, by) {
			if got == want {
				matches[want] = samples[got]
			}
		}
		return matches
	}
	figure.Save(figure.Sheet(alphabetSize,
		figure.Images("One sample of each new character", samples),
		figure.Images("The same characters, drawn again", queries),
		figure.Images("Samples that the embedding finds", found(learned)),
		figure.Images("Samples that comparing pixels finds", found(pixels)),
	))
}

// features is what drawings are compared by.
type features func(drawing) []float32

func pixels(d drawing) []float32 { return d[:] }

// train shows the net pairs of drawings, half of them of one character, and returns its embedding.
func train(s scribe, pairs int) features {
	var examples []Example
	var previous drawing
	for _, c := range s.invent(pairs / 2) {
		in := Input{s.draw(c)}
		examples = append(examples, Example{Input: in, Other: previous, Same: 0})
		previous = s.draw(c)
		examples = append(examples, Example{Input: in, Other: previous, Same: 1})
	}
	m := New(1)
	must.Succeed(NewTrainer(m).Fit(context.Background(), examples))
	return func(d drawing) []float32 {
		var out Output
		must.Succeed(m.Predict(&Input{d}, &out))
		return out.Embedding[:]
	}
}

// newAlphabet invents characters, and draws each of them twice.
func newAlphabet(s scribe) (samples, queries []drawing) {
	for _, c := range s.invent(alphabetSize) {
		samples, queries = append(samples, s.draw(c)), append(queries, s.draw(c))
	}
	return samples, queries
}

// lookUp returns the index of the nearest sample to each query.
func lookUp(queries, samples []drawing, by features) (nearest []int) {
	var known [][]float32
	for _, sample := range samples {
		known = append(known, by(sample))
	}
	for _, query := range queries {
		wanted, distances := by(query), make([]float64, len(known))
		for i := range known {
			distances[i] = digits.Distance(wanted, known[i])
		}
		nearest = append(nearest, slices.Index(distances, slices.Min(distances)))
	}
	return nearest
}

// accuracy is the share of right look-ups in many new alphabets, which are always the same.
func accuracy(by features) float64 {
	const alphabets = 100
	s := newScribe(2)
	var right float64
	for range alphabets {
		samples, queries := newAlphabet(s)
		for want, got := range lookUp(queries, samples, by) {
			if got == want {
				right++
			}
		}
	}
	return right / (alphabets * alphabetSize)
}
