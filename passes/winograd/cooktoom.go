package winograd

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/netc/netc/internal/ints"
)

// filter is Winograd's minimal algorithm for some outputs of a correlation y[j] = Σ x[j+k]·w[k].
// It takes each of x, w and y to a few points, at which the correlation is a plain product:
// y = outputsᵀ · (inputs·x ⊙ taps·w), and likewise w = tapsᵀ · (inputs·x ⊙ outputs·y) for the gradient.
type filter struct{ inputs, taps, outputs mat.Matrix }

// filterPoints holds the finite points for each number of products. They are exact in binary,
// and chosen for the least rounding error: a few times that of the direct sum.
var filterPoints = map[int][]float64{
	3: {0, 1},
	4: {0, 1, -1},
	5: {0, 1, -1, 0.5},
	6: {0, 0.625, -0.625, 1.5, -1.5},
	8: {0, 1, -1, 0.5, -0.5, 2, -2},
}

// newFilter derives the algorithm from polynomial interpolation, as Cook and Toom did. The last point is infinity.
func newFilter(outputs, taps int) filter {
	if taps == 1 {
		identity := mat.NewDiagDense(outputs, slices.Repeat([]float64{1}, outputs))
		return filter{inputs: identity, outputs: identity}
	}
	products := outputs + taps - 1
	points := filterPoints[products]
	x := mat.NewDense(products, products, nil)
	w := mat.NewDense(products, taps, nil)
	y := mat.NewDense(products, outputs, nil)
	for i := range products {
		// Row i of x is the polynomial that vanishes at the other finite points.
		vanishing, here := x.RawRowView(i), 1.0
		vanishing[0] = 1
		for other, root := range points {
			if other == i {
				continue
			}
			for k := products - 1; k > 0; k-- {
				vanishing[k] = vanishing[k-1] - root*vanishing[k]
			}
			vanishing[0] *= -root
			if i < len(points) {
				here *= points[i] - root
			}
		}
		if i < len(points) {
			powers(w.RawRowView(i), points[i], 1/here)
			powers(y.RawRowView(i), points[i], 1)
		}
	}
	w.Set(products-1, taps-1, 1)
	y.Set(products-1, outputs-1, 1)
	return filter{x, w, y}
}

// newStridedFilter stacks the filters of a stride's phases. It has no taps, since each phase has its own.
func newStridedFilter(outputs, taps, stride int) filter {
	points := stride*(outputs-1) + taps
	x, y := mat.NewDense(points, points, nil), mat.NewDense(points, outputs, nil)
	point := 0
	for phase := range stride {
		f := newFilter(outputs, ints.CeilDiv(taps-phase, stride))
		count, _ := f.inputs.Dims()
		for i := range count {
			for k := range count {
				x.Set(point, phase+stride*k, f.inputs.At(i, k))
			}
			y.SetRow(point, mat.Row(nil, i, f.outputs))
			point++
		}
	}
	return filter{inputs: x, outputs: y}
}

func powers(row []float64, base, first float64) {
	for k := range row {
		row[k], first = first, first*base
	}
}
