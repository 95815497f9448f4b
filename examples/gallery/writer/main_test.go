package main

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestLearnsASentence(t *testing.T) {
	const sentence = "the cat sat on the mat, and the dog did not. "
	s := sampler{temperature: 0.5, topP: 0.5, random: rand.New(rand.NewPCG(1, 0))}
	m := train(bytes.Repeat([]byte(sentence), 10), 800, s.random)
	// That is longer than any passage of training.
	if got := write(m, "the cat", 5*len(sentence)-len("the cat"), s); got != strings.Repeat(sentence, 5) {
		t.Errorf("it wrote %q", got)
	}
}

func TestDrawsOnlyFromTheNucleus(t *testing.T) {
	// At this temperature the odds are 1, 16, 4 and 1.
	logits := []float32{0, 2 * math.Ln2, math.Ln2, 0}
	s := sampler{temperature: 0.5, topP: 0.9, random: rand.New(rand.NewPCG(1, 0))}
	var counts [4]int
	for range 1000 {
		counts[s.draw(logits)]++
	}
	if counts[0]+counts[3] > 0 || counts[1] < 750 || counts[1] > 850 {
		t.Errorf("drew %v, but want about [0 800 200 0]", counts)
	}
}
