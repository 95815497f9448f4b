package kernel

import (
	"math"
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// tiling says how much of each axis one pass through the loop body covers.
type tiling struct {
	size       []int
	ways       int // independent accumulators for each result, to hide the latency of adding
	transposed int // the axis along which strided operands are loaded and then transposed, or -1
}

// tiler estimates the cycles of tilings on a core that starts two vector operations and two loads a cycle.
type tiler struct {
	*plan.Kernel
	vector.Machine
	reductions int
	loads      [][]int // the strides of what each point of the innermost loop loads
	work       int     // its other instructions
	finish     int     // the instructions that each result then takes
}

// inFlight is how many independent additions keep such a core busy.
const inFlight = 8

func chooseTiling(k *plan.Kernel, m vector.Machine) tiling {
	t := newTiler(k, m)
	best := tiling{size: slices.Repeat([]int{1}, len(k.Axes)), ways: 1, transposed: t.transposedAxis()}
	if k.Vector >= 0 {
		best.size[k.Vector] = m.Lanes
	}
	if best.transposed >= 0 {
		best.size[best.transposed] = m.Lanes
		return best
	}
	best.size = t.bestSize(best.size)
	if t.reductions > 0 {
		best.ways = max(min(inFlight, m.Registers/3)/(t.results(best.size)*t.reductions), 1)
		t.unrollReduction(&best)
	}
	return best
}

func newTiler(k *plan.Kernel, m vector.Machine) *tiler {
	t := &tiler{Kernel: k, Machine: m}
	inner := k.Inner()
	reduces := slices.Contains(inner, true)
	for i, e := range k.Exprs {
		switch {
		case e.Op.IsReduction():
			t.reductions++
		case reduces && !inner[i]:
			t.finish += max(plan.Work(e.Op), 1)
		case e.Op == ir.Read:
			t.loads = append(t.loads, k.Operands[e.Operand].Strides)
		default:
			t.work += plan.Work(e.Op)
		}
	}
	return t
}

// transposedAxis finds an axis along which an operand is contiguous when it is not along the vector axis.
func (t *tiler) transposedAxis() int {
	if t.reductions > 0 || t.Vector < 0 || t.Lanes == 1 {
		return -1
	}
	for _, strides := range t.loads {
		if axis := slices.Index(strides, 1); axis >= 0 && strides[t.Vector] != 0 && strides[t.Vector] != 1 && t.Axes[axis].Size >= 3 {
			return axis
		}
	}
	return -1
}

// vectors returns how many registers a tile spans along an axis.
func (t *tiler) vectors(size []int, axis int) int {
	if axis == t.Vector {
		return (size[axis] + t.Lanes - 1) / t.Lanes
	}
	return size[axis]
}

// results returns how many registers a tile's results fill.
func (t *tiler) results(size []int) int {
	count := 1
	for i, axis := range t.Axes {
		if axis.Kind != plan.Reduced {
			count *= t.vectors(size, i)
		}
	}
	return count
}

// loadsOf returns how many registers a tile loads of one operand, for one point of the reduction.
func (t *tiler) loadsOf(strides, size []int) int {
	count := 1
	for i, axis := range t.Axes {
		if axis.Kind != plan.Reduced && strides[i] != 0 {
			count *= t.vectors(size, i)
		}
	}
	return count
}

// fits reports whether a tile leaves room for what it reuses, and keeps the code small.
func (t *tiler) fits(size []int) bool {
	results := t.results(size)
	switch {
	case t.IsProduct():
		held := min(t.loadsOf(t.loads[0], size), t.loadsOf(t.loads[len(t.loads)-1], size))
		if t.Lanes == 1 {
			return results <= 8 && results+held+2 <= t.Registers
		}
		spare := 4 // the most that one instruction needs besides the accumulators
		if t.Vector >= 0 && t.Axes[t.Vector].Kind == plan.Reduced {
			spare++
		}
		return results+max(held+1, spare) <= t.Registers
	case t.Lanes == 1:
		return results == 1
	}
	return results*t.reductions <= t.Registers/4 && results*(t.work+len(t.loads)) <= 40 && results <= 8
}

// bestSize tries every tile over the three innermost axes of the result.
func (t *tiler) bestSize(unit []int) []int {
	var axes []int
	for i, axis := range slices.Backward(t.Axes) {
		if axis.Kind != plan.Reduced && len(axes) < 3 {
			axes = append(axes, i)
		}
	}
	best, least, size := slices.Clone(unit), math.Inf(1), slices.Clone(unit)
	var try func(axes []int)
	try = func(axes []int) {
		if len(axes) == 0 {
			if cost := t.cost(size, 0); cost < least {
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
	try(axes)
	return best
}

// cost returns the cycles of a call, given the sizes of the pieces along the axes before from.
func (t *tiler) cost(size []int, from int) float64 {
	if from == len(t.Axes) {
		return t.pieceCost(size)
	}
	if t.Axes[from].Kind == plan.Reduced {
		return t.cost(size, from+1)
	}
	const extraCode = 1.01 // a remainder makes the function longer
	tile, span := size[from], t.Axes[from].Span()
	cost := float64(span/tile) * t.cost(size, from+1)
	if size[from] = span % tile; size[from] > 0 {
		if cost += t.cost(size, from+1); span > tile {
			cost *= extraCode
		}
	}
	size[from] = tile
	return cost
}

func (t *tiler) pieceCost(size []int) float64 {
	const loopOverhead = 8
	results, depth := t.results(size), 1
	for _, axis := range t.Axes {
		if axis.Kind == plan.Reduced {
			depth *= axis.Span()
		}
	}
	loads, traffic := 0, 0
	for _, strides := range t.loads {
		count := t.loadsOf(strides, size)
		if loads += count; t.Vector >= 0 && strides[t.Vector] != 0 {
			traffic += count
		}
	}
	step := float64(max(results*max(t.work, t.reductions), loads))/2 + float64(loads+traffic)/8 + 0.25
	return float64(depth)*step + float64(results*(t.finish+1))/2 + loopOverhead
}

// unrollReduction unrolls short reduced axes whole, and a long one enough to hide the loop.
func (t *tiler) unrollReduction(tile *tiling) {
	wholeBudget, loopBudget := 256, 48
	if t.Lanes == 1 {
		wholeBudget, loopBudget = 16, 8
	}
	body, unrolled := t.results(tile.size)*max(t.work, t.reductions), 1
	for i, axis := range slices.Backward(t.Axes) {
		if axis.Kind != plan.Reduced {
			break
		}
		unit := tile.size[i]
		steps := (axis.Span() + unit - 1) / unit
		isWhole := !axis.IsOuter() && body*steps <= wholeBudget && unrolled*steps <= 32
		if !isWhole && unrolled == 1 {
			steps = min(steps, max(min(loopBudget/body, inFlight), tile.ways))
		} else if !isWhole {
			break
		}
		tile.size[i], body, unrolled = unit*steps, body*steps, unrolled*steps
		if !isWhole {
			break
		}
	}
	tile.ways = min(tile.ways, unrolled)
}
