package main

import (
	"io"
	"math"
	"math/rand/v2"
)

// temperature below 1 favours the likelier bytes.
const temperature = 0.7

// sample writes a prompt and then count bytes of the model's own. The stream remembers what it has been given,
// so each byte costs one step of the LSTM.
func sample(w io.Writer, m *Model, prompt string, count int, random *rand.Rand) error {
	stream, in := m.NewStream(), Input{Text: []byte(prompt)}
	var out Output
	for range count + 1 {
		if err := stream.Predict(&in, &out); err != nil {
			return err
		}
		if _, err := w.Write(in.Text); err != nil {
			return err
		}
		in.Text = append(in.Text[:0], choose(&out.Logits[len(out.Logits)-1], random))
	}
	return nil
}

// choose draws from the softmax of the logits, which is to take the greatest after adding Gumbel noise.
func choose(logits *[256]float32, random *rand.Rand) (choice byte) {
	greatest := math.Inf(-1)
	for b, logit := range logits {
		if noisy := float64(logit)/temperature - math.Log(random.ExpFloat64()); noisy > greatest {
			choice, greatest = byte(b), noisy
		}
	}
	return choice
}
