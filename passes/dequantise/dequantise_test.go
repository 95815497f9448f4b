package dequantise_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/dequantise"
	"github.com/netc/netc/passes/simplify"
)

const batch = 2

// writer spells quantised layers, and draws their values.
type writer struct {
	*ir.Graph
	random *rand.Rand
	values map[*ir.Variable][]float64
}

func (w writer) draw(role ir.Role, t ir.Type, shape ir.Shape, low, high int) *ir.Node {
	v := &ir.Variable{Role: role, Type: t, Shape: shape}
	for range shape.At(ir.BatchBase, batch).Len() {
		w.values[v] = append(w.values[v], float64(low+w.random.IntN(high-low+1)))
	}
	return w.Read(v)
}

func (w writer) codes(t ir.Type, sizes ...int) *ir.Node {
	return w.Cast(w.draw(ir.Parameter, t, ir.Dims(sizes...), int(t.Least()), int(t.Greatest())), ir.Float)
}

func (w writer) scales(sizes ...int) *ir.Node {
	return w.draw(ir.Parameter, ir.Float, ir.Dims(sizes...), 1, 9)
}

func (w writer) with(op ir.Op, x, y *ir.Node) *ir.Node {
	return w.Apply(op, x, w.Broadcast(y, x.Shape))
}

// rounded returns an input that has been through bytes, with a scale for each example.
func (w writer) rounded(t ir.Type, zero float64, sizes ...int) *ir.Node {
	x := w.draw(ir.Input, ir.Float, ir.Batched(sizes...), -300, 300)
	scale := w.draw(ir.Input, ir.Float, ir.Batched(slices.Repeat([]int{1}, len(sizes))...), 1, 3)
	codes := w.Cast(w.Quantise(w.with(ir.Div, x, scale), w.Splat(x, zero), t), ir.Float)
	return w.with(ir.Mul, w.Apply(ir.Sub, codes, w.Splat(x, zero)), scale)
}

func (w writer) dense(x, weights *ir.Node) *ir.Node {
	domain := ir.Batched(weights.Shape.Sizes()...)
	return w.Contract(domain, ir.Operand{Node: x, At: ir.Select(3, 0, 2)}, ir.Operand{Node: weights, At: ir.Select(3, 1, 2)}, domain[:2], ir.Select(3, 0, 1))
}

// conv slides filters [groups, channels, inputs, taps] along x, padded by 1.
func (w writer) conv(x, filters *ir.Node) *ir.Node {
	x = w.Pad(x, []int{0, 0, 1}, []int{0, 0, 1}, 0)
	size := filters.Shape.Sizes()
	positions := x.Shape[2].Size - size[3] + 1
	at, to := ir.Select(6, 0, 3, 5), ir.Select(6, 0, 2, 5)
	at[1].Steps[1], at[2].Steps[4], to[1].Steps[1] = size[2], 1, size[1]
	return w.Contract(ir.Batched(append(size, positions)...), ir.Operand{Node: x, At: at}, ir.Operand{Node: filters, At: ir.Select(6, 1, 2, 3, 4)},
		ir.Batched(size[0]*size[1], positions), to)
}

// blocks returns weights [rows, 8] with a scale for each four.
func (w writer) blocks(rows int) *ir.Node {
	return w.Reshape(w.with(ir.Mul, w.codes(ir.Int8, rows, 2, 4), w.scales(rows, 2, 1)), ir.Dims(rows, 8))
}

func (w writer) rows(table *ir.Node) *ir.Node {
	indices := w.draw(ir.Input, ir.Int, ir.Batched(3, 1), 0, table.Shape[0].Size-1)
	return w.Gather(table, w.Broadcast(indices, ir.Batched(3, table.Shape[1].Size)), 0, ir.Select(3, -1, 2))
}

func multipliesWords(n *ir.Node) bool { return n.Op == ir.Contract && n.Type == ir.Int }
func decodesInPlace(n *ir.Node) bool  { return n.Op == ir.Contract && n.Args[1].Inline }
func scalesWords(n *ir.Node) bool     { return n.Op == ir.Scale }
func fetchesCodes(n *ir.Node) bool    { return n.Op == ir.Gather && n.Type == ir.Int8 }

func TestRewritesKeepEveryValue(t *testing.T) {
	for name, test := range map[string]struct {
		write func(w writer) *ir.Node
		wants func(*ir.Node) bool
	}{
		"bytes, in a number that words do not divide": {func(w writer) *ir.Node {
			return w.dense(w.rounded(ir.Uint8, 7, 10), w.with(ir.Mul, w.codes(ir.Int8, 3, 10), w.scales(3, 1)))
		}, multipliesWords},
		"signs the other way round, and zero points on both sides": {func(w writer) *ir.Node {
			return w.dense(w.rounded(ir.Int8, -5, 8), w.with(ir.Sub, w.codes(ir.Uint8, 3, 8), w.codes(ir.Uint8, 3, 1)))
		}, multipliesWords},
		"padding and groups": {func(w writer) *ir.Node {
			return w.conv(w.rounded(ir.Int8, 9, 8, 5), w.with(ir.Mul, w.codes(ir.Uint8, 2, 3, 4, 3), w.scales(2, 3, 1, 1)))
		}, multipliesWords},
		"depthwise, with no channels to fill words": {func(w writer) *ir.Node {
			return w.conv(w.rounded(ir.Uint8, 9, 4, 5), w.with(ir.Mul, w.codes(ir.Int8, 4, 1, 1, 3), w.scales(4, 1, 1, 1)))
		}, decodesInPlace},
		"floats by halves": {func(w writer) *ir.Node {
			return w.dense(w.draw(ir.Input, ir.Float, ir.Batched(5), -9, 9), w.Cast(w.draw(ir.Parameter, ir.BFloat16, ir.Dims(3, 5), -9, 9), ir.Float))
		}, decodesInPlace},
		"blocks, with a scale for each row besides": {func(w writer) *ir.Node {
			return w.dense(w.rounded(ir.Uint8, 0, 8), w.with(ir.Mul, w.blocks(3), w.scales(3, 1)))
		}, decodesInPlace},
		"blocks of signed bytes": {func(w writer) *ir.Node {
			return w.dense(w.rounded(ir.Int8, 0, 8), w.blocks(3))
		}, scalesWords},
		"rows":           {func(w writer) *ir.Node { return w.rows(w.with(ir.Mul, w.codes(ir.Int8, 7, 5), w.scales(7, 1))) }, fetchesCodes},
		"rows of blocks": {func(w writer) *ir.Node { return w.rows(w.blocks(7)) }, fetchesCodes},
	} {
		t.Run(name, func(t *testing.T) {
			w := writer{ir.NewGraph(), rand.New(rand.NewPCG(1, 2)), map[*ir.Variable][]float64{}}
			y := test.write(w)
			before := simplify.Program(ir.Program{{Assigns: []ir.Assign{{To: &ir.Variable{Role: ir.Output, Shape: y.Shape}, Value: y}}}})
			after := dequantise.Program(before)
			if err := after.Verify(); err != nil {
				t.Fatalf("%v\n%s", err, after)
			}
			if !slices.ContainsFunc(after.Nodes(), test.wants) {
				t.Errorf("the rewrite did not apply:\n%s", after)
			}
			want, got := ir.NewInterpreter(batch, w.values).Value(y), ir.NewInterpreter(batch, w.values).Value(after.Roots()[0])
			if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}
