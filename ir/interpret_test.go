package ir

import (
	"runtime"
	"testing"
)

// allocated returns how many bytes it takes to evaluate a node, and its value.
func allocated(n *Node, variables map[*Variable][]float64) (int, []float64) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	value := NewInterpreter(1, variables).Value(n)
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc), value
}

func counting(shape Shape) (*Variable, map[*Variable][]float64) {
	x, values := &Variable{Name: "x", Role: Input, Shape: shape}, make([]float64, shape.Len())
	for i := range values {
		values[i] = float64(i)
	}
	return x, map[*Variable][]float64{x: values}
}

func TestRecurrenceTakesLinearWork(t *testing.T) {
	work := func(steps int, reverse bool) int {
		x, values := counting(Dims(2, steps))
		g := NewGraph()
		sum := g.Previous(g.Splat(g.ReduceAxes(Sum, g.Read(x), 1), 7), x.Shape, 1, reverse)
		sum.Next = g.Apply(Add, sum, g.Read(x))
		bytes, got := allocated(sum.Next, values)
		for row := range 2 {
			want := 7.0
			for step := range steps {
				at := row*steps + step
				if reverse {
					at = row*steps + steps - 1 - step
				}
				want += float64(at)
				if got[at] != want {
					t.Fatalf("element %d of %d steps is %v, not %v", at, steps, got[at], want)
				}
			}
		}
		return bytes
	}
	for _, reverse := range []bool{false, true} {
		if short, long := work(500, reverse), work(2000, reverse); long > 5*short {
			t.Errorf("500 steps allocate %d bytes, and 2000 steps %d", short, long)
		}
	}
}

func TestLargeFormulaNeedsOnlyItsResult(t *testing.T) {
	x, values := counting(Dims(301, 1001))
	g := NewGraph()
	read := g.Read(x)
	y := g.Apply(Max, g.Apply(Sub, g.Apply(Mul, read, read), read), g.Splat(read, 2))
	bytes, got := allocated(y, values)
	if result := 8 * len(got); bytes > result*3/2 {
		t.Errorf("a result of %d bytes took %d", result, bytes)
	}
	for i, x := range values[x] {
		if want := max(x*x-x, 2); got[i] != want {
			t.Fatalf("element %d is %v, not %v", i, got[i], want)
		}
	}
}

func TestProductSpansTiles(t *testing.T) {
	const rows, summed, columns = tileSize + 3, tileSize + 2, 2
	a, values := counting(Dims(rows, summed))
	b, others := counting(Dims(columns, summed))
	values[b] = others[b]
	g := NewGraph()
	left, right := Operand{g.Read(a), Select(3, 0, 2)}, Operand{g.Read(b), Select(3, 1, 2)}
	for _, operands := range [][2]Operand{{left, right}, {right, left}} {
		_, got := allocated(g.Contract(Dims(rows, columns, summed), operands[0], operands[1], Dims(rows, columns), Select(3, 0, 1)), values)
		for i := range got {
			want := 0.0
			for k := range summed {
				want += values[a][i/columns*summed+k] * values[b][i%columns*summed+k]
			}
			if got[i] != want {
				t.Fatalf("element %d is %v, not %v", i, got[i], want)
			}
		}
	}
}
