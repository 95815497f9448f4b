package nets

import (
	"math"
	"math/rand/v2"
	"testing"

	"nets/pictures"
	"nets/words"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// near allows for the rounding of a few steps in float32.
func near(t *testing.T, what string, got, want []float32) {
	t.Helper()
	if len(got) != len(want) || len(got) == 0 {
		t.Fatalf("%s: there are %d numbers, want %d", what, len(got), len(want))
	}
	for i := range got {
		if !(math.Abs(float64(got[i]-want[i])) <= 5e-5) {
			t.Fatalf("%s: number %d is %v, want %v", what, i, got[i], want[i])
		}
	}
}

func somePictures(count int) []pictures.Example {
	random, examples := rand.New(rand.NewPCG(1, 2)), make([]pictures.Example, count)
	for i := range examples {
		e := &examples[i]
		for k := range 16 {
			e.Image[0][k/4][k%4] = random.Float32()
		}
		e.Size, e.Age, e.Label = random.Float32(), float32(i), int32(i%3)
	}
	return examples
}

func someWords(count int) []words.Example {
	random, examples := rand.New(rand.NewPCG(3, 4)), make([]words.Example, count)
	for i := range examples {
		for range 2 + i%2 {
			token := random.Int32N(12)
			examples[i].Tokens = append(examples[i].Tokens, token)
			examples[i].Tags = append(examples[i].Tags, token%2)
		}
	}
	return examples
}

// calibrated returns an untrained model that has its statistics.
func calibrated(t *testing.T) *pictures.Model {
	m := pictures.New(1)
	check(t, pictures.NewTrainer(m).Calibrate(somePictures(8)))
	return m
}

func scoresOf(t *testing.T, m *pictures.Model, count int) (scores []float32) {
	t.Helper()
	var in []pictures.Input
	for _, e := range somePictures(count) {
		in = append(in, e.Input)
	}
	out := make([]pictures.Output, count)
	check(t, m.PredictBatch(in, out))
	for _, o := range out {
		scores = append(scores, o.Scores[:]...)
	}
	return scores
}

// parametersOf returns those that learn.
func parametersOf(m *pictures.Model) []float32 { return pictures.NewTrainer(m).AppendParameters(nil) }
