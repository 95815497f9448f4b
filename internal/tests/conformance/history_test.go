package conformance

import "testing"

// TestHistories has caches of each layout, of a fixed piece and of integers, and a sum of lengths.
func TestHistories(t *testing.T) {
	t.Parallel()
	conform(t, historyCases(t))
}

func historyCases(t *testing.T) []*testCase {
	decoder := compile(t, `net Decoder {
	input tokens [n <= 40] class(11)
	x = tokens |> embedding(48) |> learned_positions(stream: 90)
	x = x + attend(dense(x, 48), dense(x, 32)[:, :16], dense(x, 16), 3, causal: true, padding: tokens == 0, stream: 90)
	output y = x |> encoder(2, 8, causal: true, stream: 90) |> rnn(3, stream: true)
	output total = sum(float(history(tokens, 90)))
}`)
	frames := compile(t, `net Frames {
	input frame [5, 1]
	all = history(tanh(frame), 7, axis: 1)
	output y = concat(mean(all, 1), all[:, -1], all[:, 0])
}`)
	joined := compile(t, `net Joined {
	input a [n <= 9, 3], b [m <= 20, 3]
	output y = concat(dense(a, 3), b[::2], tanh(b)) |> attention(1)
	loss mean(y * y)
	train sgd(rate: 0.1)
}`)
	pieces := func(length int) func(_, _ int) int { return func(_, _ int) int { return length } }
	return []*testCase{
		newCaseOf(decoder, pieces(1), 1, 19), newCaseOf(decoder, pieces(30), 2, 3), newCase(frames, 3, 9), newCase(joined, 4, 3, 1),
	}
}

// TestGrowingStream checks the methods of a Stream with a history, and its memory.
func TestGrowingStream(t *testing.T) {
	t.Parallel()
	newWorkspace(t).unguarded().test("growing", "testdata/growing/model.net")
}
