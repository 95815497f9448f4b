package winograd

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/netc/netc/ir"
)

// term is one part of a weighted sum.
type term struct {
	value  *ir.Node
	weight float64
}

// combined returns one element of a tile that is multiplied by a matrix along each axis.
// The graph shares the sums along the earlier axes among all the elements that need them.
func (t transformer) combined(matrices []mat.Matrix, rows []int, element func(index []int) *ir.Node) *ir.Node {
	last := len(rows) - 1
	if last < 0 {
		return element(nil)
	}
	weights := mat.Row(nil, rows[last], matrices[last])
	var terms []term
	for _, columns := range commonSums(matrices[last], rows[last]) {
		scale := weights[columns[len(columns)-1]]
		var common []term
		for _, k := range columns {
			value := t.combined(matrices[:last], rows[:last], func(index []int) *ir.Node { return element(append(slices.Clip(index), k)) })
			common = append(common, term{value, weights[k] / scale})
		}
		terms = append(terms, term{t.sum(common), scale})
	}
	return t.sum(terms)
}

// commonSums divides the columns at which a row is not zero into sets in which another row is a multiple of it.
// The two can then share the sum over that set. Points of opposite signs give such rows.
func commonSums(m mat.Matrix, row int) (sets [][]int) {
	rows, columns := m.Dims()
	left := slices.DeleteFunc(ir.AllAxes(columns), func(k int) bool { return m.At(row, k) == 0 })
	for len(left) > 0 {
		first := left[0]
		largest := []int{first}
		for _, other := range ir.AxesExcept(rows, row) {
			set := slices.DeleteFunc(slices.Clone(left), func(k int) bool {
				return m.At(other, k) == 0 || m.At(other, k)*m.At(row, first) != m.At(row, k)*m.At(other, first)
			})
			if len(set) > len(largest) {
				largest = set
			}
		}
		sets = append(sets, largest)
		left = slices.DeleteFunc(left, func(k int) bool { return slices.Contains(largest, k) })
	}
	return sets
}

// sum starts from a term that needs no multiplication, which makes each of the others one instruction.
func (t transformer) sum(terms []term) *ir.Node {
	weighted := func(x term) *ir.Node { return t.Apply(ir.Mul, x.value, t.Graph.Splat(x.value, x.weight)) }
	first := max(slices.IndexFunc(terms, func(x term) bool { return x.weight == 1 }), 0)
	sum := weighted(terms[first])
	for _, x := range slices.Concat(terms[first+1:], terms[:first]) {
		sum = t.Apply(ir.Add, sum, weighted(x))
	}
	return sum
}
