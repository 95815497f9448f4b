// Package scores finds the tensors that hold a number for each pair of a query and a key, whoever spelt the attention.
// They grow with the square of the length, so the later passes take them a block of queries at a time, leave out the
// keys that a mask hides, and compute them again for the backward pass.
package scores

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// Matrix is the product of queries and keys, and the elementwise work on it. Only reductions lead out of it.
type Matrix struct {
	Shape         ir.Shape
	Queries, Keys int        // axes
	Nodes         []*ir.Node // of that shape, each after its arguments
	Reductions    []*ir.Node // of those
	Band          *plan.Band // nil if any query may see any key
}

// leastBandedQueries is where blocks of queries leave out enough of a triangle to pay for their loop.
const leastBandedQueries = 128

// Find returns the matrices among some nodes that are too large for the cache, or have much to leave out.
func Find(nodes []*ir.Node, m *plan.Machine) (found []*Matrix) {
	if m.IsGPU {
		return nil // its kernels take whole tensors
	}
	for _, matrix := range connect(nodes) {
		if !matrix.orient() {
			continue
		}
		matrix.Band = findBand(matrix)
		if matrix.gainsFromBlocks(m) {
			found = append(found, matrix)
		}
	}
	return found
}

func (m *Matrix) gainsFromBlocks(machine *plan.Machine) bool {
	if isStepOfStream(m.product()) {
		return m.hasWindow()
	}
	isLarge := m.product().ExampleBytes() >= 2*machine.CacheShare
	return isLarge || m.Band != nil && m.Shape[m.Queries].Size >= leastBandedQueries
}

// connect gathers what is elementwise around each product of pairs. It leaves out a matrix that is needed whole.
func connect(nodes []*ir.Node) (matrices []*Matrix) {
	sets := grow(nodes)
	if len(sets.parent) == 0 {
		return nil
	}
	users := map[*ir.Node][]*ir.Node{}
	for _, n := range nodes {
		for _, source := range n.Sources() {
			users[source] = append(users[source], n)
		}
	}
	sets.adoptSources(nodes, users)

	of, isWhole := map[*ir.Node]*Matrix{}, map[*Matrix]bool{}
	for _, n := range nodes {
		set := sets.find(n)
		if set == nil {
			continue
		}
		if of[set] == nil {
			of[set] = &Matrix{Shape: n.Shape}
			matrices = append(matrices, of[set])
		}
		matrix := of[set]
		matrix.Nodes = append(matrix.Nodes, n)
		isWhole[matrix] = isWhole[matrix] || len(users[n]) == 0
		for _, user := range users[n] {
			switch {
			case sets.find(user) == set && user.Op.IsElementwise(), slices.Contains(matrix.Reductions, user):
			case reducesPlainly(user, n):
				matrix.Reductions = append(matrix.Reductions, user)
			default:
				isWhole[matrix] = true
			}
		}
	}
	return slices.DeleteFunc(matrices, func(m *Matrix) bool { return isWhole[m] })
}

// reducesPlainly reports whether n is a reduction that takes each axis of x along one of its own.
func reducesPlainly(n, x *ir.Node) bool {
	if n.Op != ir.Contract {
		return n.Op == ir.Sum || n.Op == ir.ReduceMax
	}
	_, isPlain := n.Maps[slices.Index(n.Args, x)].Inverse(n.Domain, x.Shape)
	return isPlain && n.Args[0] != n.Args[1]
}

// pairedAxes returns the longest axis of a product's result that each operand has to itself,
// if both are longer than the sum, so that the result outgrows the operands. One step of a stream has them too.
func pairedAxes(n *ir.Node) (axes [2]int, ok bool) {
	if !isPlainProduct(n) {
		return axes, false
	}
	if isStepOfStream(n) {
		return [2]int{len(n.Shape) - 2, len(n.Shape) - 1}, true
	}
	depth := n.Domain.Len() / n.Shape.Len()
	for k := range axes {
		longest := depth
		for _, axis := range n.Shape.NonUnitAxes() {
			along, _ := n.ResultMap()[axis].Plain()
			if dim := n.Shape[axis]; !n.Maps[1-k].Uses(along) && dim.Symbol != ir.BatchSize && dim.Size > longest {
				axes[k], longest = axis, dim.Size
			}
		}
		if longest == depth {
			return axes, false
		}
	}
	return axes, axes[0] != axes[1]
}

// isStepOfStream reports whether a product pairs a fixed few queries with a run-time number of keys.
// Its result is small, but a window would leave most of it out.
func isStepOfStream(n *ir.Node) bool {
	rank := len(n.Shape)
	if rank < 2 || !n.Shape[rank-1].Varies() || n.Shape[rank-2].Symbol != ir.Static {
		return false
	}
	return n.Shape[rank-2].Size <= n.Domain.Len()/n.Shape.Len()
}

// product returns the first of the matrix's products of pairs.
func (m *Matrix) product() *ir.Node { return m.Nodes[slices.IndexFunc(m.Nodes, isOfPairs)] }

// orient takes the keys to be the axis that a softmax runs along. It reports whether the matrix is an attention's.
func (m *Matrix) orient() bool {
	if !slices.ContainsFunc(m.Reductions, isProduct) {
		return false
	}
	product := m.product()
	axes, _ := pairedAxes(product)
	for _, keys := range []int{1, 0} {
		m.Queries, m.Keys = axes[1-keys], axes[keys]
		// A backward pass that needs only the values' gradient reuses the statistics of the forward one.
		if slices.ContainsFunc(m.Reductions, m.isStatistic) || product.Again && keys == 1 && m.Sums(m.Queries) {
			return true
		}
	}
	return false
}

func isProduct(n *ir.Node) bool { return n.Op == ir.Contract }

// isPlainProduct reports whether n is a product whose result's axes are those of its domain.
func isPlainProduct(n *ir.Node) bool {
	if !isProduct(n) {
		return false
	}
	_, isPlain := n.ResultMap().Inverse(n.Domain, n.Shape)
	return isPlain
}

func isOfPairs(n *ir.Node) bool {
	_, ok := pairedAxes(n)
	return ok
}

// isStatistic reports whether one of the reductions gives a number for each query, as a softmax's total does.
func (m *Matrix) isStatistic(n *ir.Node) bool {
	isMisplaced := func(axis int) bool { return n.Maps[0].Uses(axis) == (axis == m.Keys) } // only the keys are to be reduced
	return !isProduct(n) && !slices.ContainsFunc(m.Shape.NonUnitAxes(), isMisplaced)
}

// Sums reports whether some reduction runs along an axis.
func (m *Matrix) Sums(axis int) bool {
	return slices.ContainsFunc(m.Reductions, func(n *ir.Node) bool {
		along := axis
		if isProduct(n) {
			along, _ = n.Maps[slices.IndexFunc(n.Args, m.Has)][axis].Plain()
		}
		return !n.ResultMap().Uses(along)
	})
}

// IsWorthKeeping reports whether a backward pass should have the matrix kept, and not compute it again, at some
// greatest lengths. A few keys take no more memory for each query than a layer's other values do.
func (m *Matrix) IsWorthKeeping(longest []int) bool {
	const mostKept = 256
	keys := plan.Limit(m.Shape, longest)[m.Keys].Size
	if m.Band != nil {
		return keys <= leastBandedQueries // with more, what the band saves pays for computing twice
	}
	return keys <= mostKept
}

// Has reports whether n is one of the Nodes.
func (m *Matrix) Has(n *ir.Node) bool { return slices.Contains(m.Nodes, n) }

// Accumulated returns the reductions that must add into memory. The keys' gradient is whole only after the last block of
// queries, so in a backward pass nothing can follow any of the gradients within the loop.
func (m *Matrix) Accumulated() []*ir.Node {
	if !m.Sums(m.Queries) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(m.Reductions), func(n *ir.Node) bool { return m.isStatistic(n) || n.Op == ir.ReduceMax })
}
