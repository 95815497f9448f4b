package kernel

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// tiler estimates the cycles of a kernel's possible tiles.
type tiler struct {
	*plan.Kernel
	vector.ISA
	machine    *plan.Machine
	isProduct  bool
	windows    []plan.Window
	reductions int
	resultAxes int         // how many there are; the reduced axes follow them
	loaded     []int       // the operands that each point of the innermost loop loads
	work       plan.Cycles // its arithmetic
	finish     plan.Cycles // what each result then takes
}

func newTiler(k *plan.Kernel, m *plan.Machine, isa vector.ISA) *tiler {
	t := &tiler{Kernel: k, ISA: isa, machine: m, isProduct: k.IsProduct()}
	for t.resultAxes < len(k.Axes) && !k.Axes[t.resultAxes].IsReduced() {
		t.resultAxes++
	}
	inner, reduces := k.Inner(), k.Reduces()
	for i, e := range k.Exprs {
		switch {
		case e.Op.IsReduction():
			t.reductions++
		case reduces && !inner[i]:
			t.finish += max(m.Cost(e.Op), m.Arithmetic)
		case e.Op == ir.Read:
			t.loaded = append(t.loaded, e.Operand)
		default:
			t.work += m.Cost(e.Op)
		}
	}
	if t.isProduct && isa.Lanes > 1 && len(t.loaded) == 2 {
		t.windows = slices.DeleteFunc(k.Windows(), func(w plan.Window) bool { return w.Reduced == k.Vector || w.Parallel == k.Vector })
	}
	return t
}

// term returns the arithmetic of one vector in the innermost loop.
func (t *tiler) term() plan.Cycles { return max(t.work, t.machine.Arithmetic.Times(t.reductions)) }

// instructions returns the length of the code for some arithmetic.
func (t *tiler) instructions(work plan.Cycles) int { return int(work / t.machine.Arithmetic) }

// vectors returns how many registers a tile spans along an axis.
func (t *tiler) vectors(size []int, axis int) int {
	if axis == t.Vector {
		return ints.CeilDiv(size[axis], t.Lanes)
	}
	return size[axis]
}

func (t *tiler) count(size []int, reduced bool) int {
	count := 1
	for i := range t.Axes {
		if t.Axes[i].IsReduced() == reduced {
			count *= t.vectors(size, i)
		}
	}
	return count
}

// results returns how many registers a tile's results fill.
func (t *tiler) results(size []int) int { return t.count(size, false) }

// steps returns how many terms a tile adds to each result.
func (t *tiler) steps(size []int) int { return t.count(size, true) }

// loads returns how many different vectors of an operand a tile reads.
func (t *tiler) loads(operand int, size []int) int {
	strides, count := t.Operands[operand].Strides, 1
	for i, stride := range strides {
		if stride != 0 {
			count *= t.vectors(size, i)
		}
	}
	for _, w := range t.windows {
		if r, p := w.Reduced, w.Parallel; w.Operand == operand {
			spanned := ((size[r]-1)*strides[r]+(size[p]-1)*strides[p])/min(strides[r], strides[p]) + 1
			count = count * min(spanned, size[r]*size[p]) / (size[r] * size[p])
		}
	}
	return count
}

// cost returns the cycles of one call.
func (t *tiler) cost(size []int) plan.Cycles { return t.sum(size, 0) }

// sum adds up the pieces that a tile cuts a call into, given their sizes along the axes before from.
func (t *tiler) sum(size []int, from int) (cost plan.Cycles) {
	if from == len(t.Axes) {
		cost = t.stepCost(size)
	} else {
		const extraCode = 1.01 // a remainder makes the function longer
		tile, span := size[from], t.Axes[from].Span()
		if span >= tile {
			cost = t.sum(size, from+1).Times(span / tile)
		}
		if size[from] = span % tile; size[from] > 0 {
			if cost += t.sum(size, from+1); span > tile {
				cost *= extraCode
			}
		}
		size[from] = tile
	}
	if from == t.resultAxes {
		cost += (t.finish + t.machine.Arithmetic).Times(t.results(size)) + t.machine.TileOverhead
	}
	return cost
}

func (t *tiler) stepCost(size []int) plan.Cycles {
	steps, loads, wide := t.steps(size), 0, 0
	for _, operand := range t.loaded {
		count := t.loads(operand, size)
		if loads += count; t.Vector >= 0 && t.Operands[operand].Strides[t.Vector] != 0 {
			wide += count
		}
	}
	cycles := max(t.term().Times(t.results(size)*steps), t.machine.Load.Times(loads))
	if steps > 1 {
		cycles = max(cycles, t.machine.Latency.Times(steps))
	}
	// Other things being equal, fewer loads are better, and above all fewer whole vectors from the second-level cache.
	return cycles + plan.Cycles(loads+wide)/8 + 0.25
}
