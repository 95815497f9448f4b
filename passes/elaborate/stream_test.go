package elaborate_test

import (
	"math"
	"testing"

	"github.com/netc/netc/ir"
)

// inPieces gives the net's input to its stream, some steps at a time, and joins the outputs.
func (n *net) inPieces(lengths ...int) (outputs []float64) {
	input, past := n.Inputs[0], 0
	rest, width := n.value(input), input.Shape[2:].Len()
	for _, state := range n.Stream.State {
		n.values[state] = make([]float64, state.Shape.Len())
	}
	kept := append([]ir.Assign(nil), n.Stream.Next...)
	for i, state := range n.Stream.State {
		kept[i].To = state
	}
	for _, cache := range n.Stream.Appends() {
		kept = append(kept, ir.Assign{To: cache.Var, Value: cache})
	}
	for _, length := range lengths {
		n.setLengths(length)
		n.Lengths.Derive(n.values, past)
		n.values[input], rest = rest[:length*width], rest[length*width:]
		results := n.evaluate(ir.Program{{Assigns: kept}, {Assigns: n.Stream.Outputs}}.Roots()...)
		for i, state := range kept {
			n.values[state.To] = results[i]
		}
		outputs = append(outputs, results[len(kept)]...)
		past += length
	}
	return outputs
}

func TestPiecesGiveTheWhole(t *testing.T) {
	for _, layer := range []string{
		"lstm(3, layers: 2, stream: true)",
		"gru(3, stream: true) |> rnn(2, stream: true)",
		"transpose |> causal_conv(3, 3, dilation: 2, stream: true) |> transpose |> gru(2, stream: true)",
		"learned_positions(stream: true) |> encoder(2, 8, causal: true, stream: true) |> gru(2, stream: true)",
		"sinusoidal_positions(stream: 20) |> attention(1, causal: true, padding: x[:, 0] < 0, stream: 20)",
		"dense(8) |> attend(x, sin(x), 4, causal: true, window: 3, stream: true)",
	} {
		n := build(t, 1, "", "input x [n <= 9, 4]; output y = x |> "+layer+"; loss mean(y)")
		n.setLengths(9)
		whole := n.output()
		near(t, layer, n.inPieces(1, 5, 1, 2), 1e-12, whole...)
	}
	if n := build(t, 1, "", "input x [4, 2]; output y = x |> learned_positions |> attention(1) |> lstm(2)"); n.Stream != nil {
		t.Error("a net that keeps no state has a stream")
	}
}

func TestHistoryAlongAnyAxis(t *testing.T) {
	n := build(t, 1, "", "input x [1, 2]; all = history(transpose(x), 3, axis: 1); output y = sum(all * (positions(shape(all)[1]) + 1), 1)")
	n.values[n.Inputs[0]] = []float64{1, 2, 10, 20, 100, 200}
	near(t, "y", n.inPieces(1, 1, 1), 0, 1, 2, 21, 42, 321, 642)
}

func TestInfiniteValueSpoilsOnlyTheStepsThatSeeIt(t *testing.T) {
	n := build(t, 1, "", "input x [n <= 5, 1]; flat = broadcast(0, n, 1); output y = attend(flat, flat, x, causal: true, window: 2, stream: true)")
	n.setLengths(5)
	n.set("x", 2, math.Inf(1), 4, 6, 8)
	want := []float64{2, math.NaN(), math.NaN(), 5, 7}
	near(t, "the whole", n.output(), 0, want...)
	near(t, "the pieces", n.inPieces(2, 1, 2), 0, want...)
}

func TestJoiningLengths(t *testing.T) {
	n := build(t, 1, "", `input a [n <= 3], b [m <= 4]
		param w = 2
		joined = concat(b[1:], 9, a * w, b[::2], a)
		require shape(concat(a, b)) == [m + n] and shape(concat(a, 0, b))[0] - m == n + 1, "equal sums differ"
		output y = joined
		loss sum(y * y)`)
	n.setLengths(2, 3)
	n.set("a", 1, 2)
	n.set("b", 3, 4, 5)
	near(t, "y", n.output(), 0, 4, 5, 9, 2, 4, 3, 5, 1, 2)
	n.checkGradients()
}
