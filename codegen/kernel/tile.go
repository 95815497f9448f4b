package kernel

import (
	"math"
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// tiling says how much of each axis one pass through the loop body covers.
type tiling struct {
	size       []int
	ways       int          // independent accumulators for each result, to hide the latency of adding
	transposed int          // the axis along which strided operands are loaded and then transposed, or -1
	paired     int          // the axis of length 2 whose results are stored in alternate elements, or -1
	overlap    int          // how many results have their instructions interleaved, or 0 to keep the order
	streamed   int          // the operand whose every load serves all the windows that hold it, or -1
	passing    *plan.Factor // the one whose every vector meets all those of the other in turn, or nil if any order will do
	cascade    cascade
	hasPairs   bool
	widens     bool // a piece of fewer rows may take more columns
}

// inFlight is how many independent additions keep a core busy.
const inFlight = 8

func chooseTiling(k *plan.Kernel, m *plan.Machine, isa vector.ISA) tiling {
	t := newTiler(k, m, isa)
	unit := slices.Repeat([]int{1}, len(k.Axes))
	if k.Vector >= 0 {
		unit[k.Vector] = isa.Lanes
	}
	best := tiling{size: unit, ways: 1, transposed: -1, paired: -1, streamed: -1}
	if isa.Lanes > 1 && k.Pairing(k.Vector) >= 0 {
		best.paired = k.Pairing(k.Vector)
		best.size[best.paired] = 2
		return best
	}
	best.transposed = t.transposedAxis()
	if best.transposed >= 0 {
		best.size[best.transposed] = isa.Lanes
		return best
	}
	if k.IsPaired && isa.TakesPairs {
		best.size, best.overlap = t.pairedSize(unit), t.overlap()
		best.hasPairs = true
		return best
	}
	var least plan.Cycles
	best.overlap = t.overlap()
	best.size, least = t.bestSize(unit)
	if picture, ok := k.SmallPicture(); ok && isa.Lanes > 1 {
		best.size = t.patchSize(unit, picture)
	}
	for _, start := range t.windowUnrollings(unit) {
		if size, cost := t.bestSize(start); cost < least {
			best.size = size
			best.streamed = t.windows[0].Operand
			least = cost
		}
	}
	if t.reductions > 0 && best.streamed < 0 {
		best.passing = t.passing(best.size)
		if t.words.hasBlocks() {
			for _, axis := range t.words.blocks.axes {
				best.size[axis] = k.Axes[axis].Size
			}
			return best
		}
		if !t.gathersExamples() {
			accumulators := min(inFlight, isa.Registers/3) // each needs room for its factors too
			best.ways = max(accumulators/(t.results(best.size)*t.reductions), 1)
		}
		t.unrollReduction(&best)
		best.cascade = t.chooseCascade(best)
		best.widens = t.mayWiden(best)
	}
	return best
}

// gathersExamples reports whether each lane sums a few numbers of an example of its own, as in a softmax.
// Gathering the terms takes longer than adding them, so more sums in flight would only lengthen the code.
func (t *tiler) gathersExamples() bool {
	if t.isProduct || t.reductions == 0 || t.Lanes == 1 || t.Vector < 0 {
		return false
	}
	const widestShuffle = 2 // the greatest stride that is loaded without a gather
	isGathered := func(operand int) bool { return t.Operands[operand].Strides[t.Vector] > widestShuffle }
	lanes := t.Axes[t.Vector]
	return lanes.Symbol == ir.BatchSize && !lanes.IsReduced() && slices.ContainsFunc(t.loaded, isGathered)
}

// transposedAxis finds an axis along which an operand is contiguous when it is not along the vector axis.
func (t *tiler) transposedAxis() int {
	if t.reductions > 0 || t.Vector < 0 || t.Lanes == 1 {
		return -1
	}
	for _, operand := range t.loaded {
		strides := t.Operands[operand].Strides
		const leastWorthIt = 3 // rows of a transposed square
		isStrided := strides[t.Vector] != 0 && strides[t.Vector] != 1
		if axis := slices.Index(strides, 1); axis >= 0 && isStrided && t.Axes[axis].Size >= leastWorthIt {
			return axis
		}
	}
	return -1
}

// overlap returns how many results to finish side by side. A function such as tanh is one long chain,
// of which a core sees too little at a time to start the next.
func (t *tiler) overlap() int {
	work := t.finish
	if t.reductions == 0 {
		work = t.work
	}
	if work < t.machine.Function || t.Lanes == 1 || t.Accumulates {
		return 0
	}
	if slices.ContainsFunc(t.Exprs, func(e plan.Expr) bool { return e.Op == ir.Quantise }) {
		return t.Registers / 4 // rounding makes the chain longer, and no wider
	}
	const perFunction = 8 // the registers that one keeps busy
	return max(t.Registers/perFunction/int(work/t.machine.Function), 1)
}

// windowUnrollings returns the ways worth trying to unroll the reduced axes of windows.
func (t *tiler) windowUnrollings(unit []int) (all [][]int) {
	const (
		mostWindows, mostTaps = 2, 11 // that are unrolled whole
		leastSteps, mostSteps = 3, 8  // of an axis that is unrolled in part
	)
	whole := slices.Clone(unit)
	for i, w := range t.windows {
		span := t.Axes[w.Reduced].Span()
		whole[w.Reduced] = span
		if span <= mostTaps && i < mostWindows {
			all = append(all, slices.Clone(whole))
		}
		if i > 0 || w.Taps(t.Kernel) == w.Reduced {
			continue
		}
		for steps := leastSteps; steps <= min(span-1, mostSteps); steps++ {
			all = append(all, slices.Clone(unit))
			all[len(all)-1][w.Reduced] = steps
		}
	}
	return all
}

// mostTiledAxes keeps the search for a tile short.
const mostTiledAxes = 4

// bestSize tries every tile over the innermost axes of the result.
func (t *tiler) bestSize(unit []int) (best []int, least plan.Cycles) {
	var axes []int
	for i, axis := range slices.Backward(t.Axes) {
		if i == t.Vector && t.gathersExamples() {
			continue
		}
		if !axis.IsReduced() && len(axes) < mostTiledAxes && axis.Span() > 1 {
			axes = append(axes, i)
		}
	}
	best = slices.Clone(unit)
	least = plan.Cycles(math.Inf(1))
	size := slices.Clone(unit)
	var try func(axes []int)
	try = func(axes []int) {
		if len(axes) == 0 {
			if cost := t.cost(size); cost < least {
				best, least = slices.Clone(size), cost
			}
			return
		}
		i := axes[0]
		for ; size[i]-unit[i] < t.Axes[i].Span() && t.fits(size); size[i] += unit[i] {
			try(axes[1:])
		}
		size[i] = unit[i]
	}
	if t.fits(size) {
		try(axes)
	}
	return best, least
}

// fits reports whether a tile leaves registers for what it reuses, and keeps the code small.
func (t *tiler) fits(size []int) bool {
	results := t.results(size)
	if t.words.hasBlocks() {
		results *= 2 // an integer and a float
	}
	if !t.isProduct {
		return t.results(size) == 1 || t.reductions == 0 && results <= t.overlap() || t.isSmall(results)
	}
	if t.Lanes == 1 {
		return results <= 4 // Go computes all products before it adds any, and would spill more
	}
	// One factor stays in registers while the other passes by: the smaller, or the one that has no window.
	first, last := t.factors[0], t.factors[1]
	held := min(t.values(first.Factor, size), t.values(last.Factor, size))
	if t.steps(size) > 1 {
		held = t.values(first.Factor, size)
		if slices.Contains(first.Operands, t.windows[0].Operand) {
			held = t.values(last.Factor, size)
		}
	}
	spare := 4 // the most that one instruction needs besides the accumulators
	if t.Vector >= 0 && t.Axes[t.Vector].IsReduced() {
		spare++
	}
	return results+t.offsets(size)+max(held+1+t.temporaries, spare) <= t.Registers
}

// isSmall reports whether a kernel that is no product can take so many results at once, in few registers and little code.
func (t *tiler) isSmall(results int) bool {
	const mostInstructions = 40
	instructions := results * (t.instructions(t.work) + len(t.loaded))
	return t.Lanes > 1 && results <= inFlight && results*t.reductions <= t.Registers/4 && instructions <= mostInstructions
}

// passing returns the factor of which a tile has more, unless both are floats, which can be loaded again for nothing.
func (t *tiler) passing(size []int) *plan.Factor {
	if !t.isProduct || t.words == nil && !t.factors[0].IsDecoded() && !t.factors[1].IsDecoded() {
		return nil
	}
	more := slices.MaxFunc(t.factors, func(a, b factor) int { return t.values(a.Factor, size) - t.values(b.Factor, size) })
	return &more.Factor
}

// longestStride, in elements, is how far a load may move in each turn of a loop for the processor to prefetch it.
const longestStride = 256

// widestStride returns the farthest that whole vectors of a product move in some steps along an axis, and at least 1.
func (t *tiler) widestStride(axis, steps int) int {
	widest := 1
	for _, operand := range t.loaded {
		if strides := t.Operands[operand].Strides; t.isProduct && t.Vector >= 0 && strides[t.Vector] != 0 && strides[axis] <= longestStride {
			widest = max(widest, strides[axis]*steps)
		}
	}
	return widest
}

// unrollReduction unrolls short reduced axes whole, and a long one enough to hide the loop.
func (t *tiler) unrollReduction(tile *tiling) {
	const mostSteps = 32
	wholeBudget, loopBudget := 256, 48 // in instructions
	if t.Lanes == 1 {
		wholeBudget, loopBudget = 16, 8
	}
	body, unrolled := t.results(tile.size)*t.instructions(t.term()), 1
	for i, axis := range slices.Backward(t.Axes) {
		if !axis.IsReduced() {
			break
		}
		unit := tile.size[i]
		steps := ints.CeilDiv(axis.Span(), unit)
		isWhole := !axis.IsOuter() && body*steps <= wholeBudget && unrolled*steps <= mostSteps
		if !isWhole && unrolled == 1 {
			affordable := min(loopBudget/body, inFlight, longestStride/t.widestStride(i, unit))
			steps = min(steps, max(affordable, tile.ways))
		} else if !isWhole {
			break
		}
		tile.size[i] *= steps
		body *= steps
		unrolled *= steps
		if !isWhole {
			break
		}
	}
	tile.ways = min(tile.ways, unrolled)
}
