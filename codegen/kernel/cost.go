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

	factors     []factor     // of a product
	words       *wordProduct // or nil
	temporaries int          // the registers that decoding and multiplying need for a moment
}

func newTiler(k *plan.Kernel, m *plan.Machine, isa vector.ISA) *tiler {
	t := &tiler{Kernel: k, ISA: isa, machine: m, isProduct: k.IsProduct()}
	for t.resultAxes < len(k.Axes) && !k.Axes[t.resultAxes].IsReduced() {
		t.resultAxes++
	}
	inner, reduces, products := k.Inner(), k.Reduces(), wordProducts(k, isa)
	for i, e := range k.Exprs {
		switch {
		case products[i] != nil:
			t.reductions++
			t.words = products[i]
			t.work += m.Arithmetic.Times(t.words.Parts*t.words.AddLength - 1) // its Mul has been counted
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
	factors := k.Factors()
	if t.words.hasBlocks() {
		factors = t.withoutScales()
	}
	for _, f := range factors {
		t.addFactor(f)
	}
	if t.isProduct && isa.Lanes > 1 && !t.words.hasBlocks() && t.factors[0].Exprs[0] != t.factors[1].Exprs[0] {
		t.windows = slices.DeleteFunc(k.Windows(), func(w plan.Window) bool { return !t.canStream(w) })
	}
	return t
}

// withoutScales leaves out of each point what happens only once in a block, and returns the factors that remain.
func (t *tiler) withoutScales() []plan.Factor {
	unsigned, signed := t.words.unsigned, t.words.signed
	t.loaded = slices.DeleteFunc(t.loaded, func(operand int) bool {
		return !slices.Contains(unsigned.Operands, operand) && !slices.Contains(signed.Operands, operand)
	})
	t.work -= t.machine.Cost(ir.Scale).Times(2)
	return []plan.Factor{signed, unsigned}
}

// factor is one side of a product, with what it takes to make a loaded vector ready for multiplying.
type factor struct {
	plan.Factor
	decoding plan.Cycles
}

// addFactor takes a factor's arithmetic out of the work of every point.
func (t *tiler) addFactor(f plan.Factor) {
	var decoding plan.Cycles
	leaves := 0 // besides the first; where there are many registers, they are worth keeping in some
	for _, i := range f.Exprs {
		decoding += t.machine.Cost(t.Exprs[i].Op)
		leaves += max(len(t.Exprs[i].Args)-1, 0)
	}
	t.temporaries = max(t.temporaries, min(leaves, t.Registers/8))
	t.work -= decoding
	if t.words != nil {
		decoding += t.machine.Arithmetic.Times(t.words.Parts * t.words.PrepareLength)
		t.temporaries = max(t.temporaries, t.words.Temporaries)
	}
	t.factors = append(t.factors, factor{f, decoding})
}

// canStream reports whether a factor is the same wherever a window comes back to an element.
func (t *tiler) canStream(w plan.Window) bool {
	differs := func(operand int) bool {
		strides := t.Operands[operand].Strides
		return operand != w.Operand && (strides[w.Reduced] != 0 || strides[w.Parallel] != 0)
	}
	return w.Reduced != t.Vector && w.Parallel != t.Vector && !slices.ContainsFunc(t.factors, func(f factor) bool {
		return slices.Contains(f.Operands, w.Operand) && slices.ContainsFunc(f.Operands, differs)
	})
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
	return t.distinct(size, []int{operand}, func(axis int) bool { return t.Operands[operand].Strides[axis] != 0 })
}

// values is loads for a factor.
func (t *tiler) values(f plan.Factor, size []int) int { return t.distinct(size, f.Operands, f.Moves) }

// offsets returns how many registers a tile needs to correct its sums of words.
func (t *tiler) offsets(size []int) int {
	if t.words == nil || !t.words.IsOffset {
		return 0
	}
	return t.distinct(size, nil, func(axis int) bool { return axis < t.resultAxes && t.words.signed.Moves(axis) })
}

// distinct counts a tile's vectors along some axes, less those that the windows of some operands repeat.
func (t *tiler) distinct(size, operands []int, moves func(axis int) bool) int {
	count := 1
	for i := range size {
		if moves(i) {
			count *= t.vectors(size, i)
		}
	}
	for _, w := range t.windows {
		if r, p := w.Reduced, w.Parallel; slices.Contains(operands, w.Operand) {
			strides := t.Operands[w.Operand].Strides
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
		size[from] = span % tile
		if size[from] > 0 {
			cost += t.sum(size, from+1)
			if span > tile {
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
		loads += count
		if t.Vector >= 0 && t.Operands[operand].Strides[t.Vector] != 0 {
			wide += count
		}
	}
	arithmetic := t.term().Times((t.results(size) + t.offsets(size)) * steps)
	for _, f := range t.factors {
		if f.decoding > 0 {
			arithmetic += f.decoding.Times(t.values(f.Factor, size))
		}
	}
	cycles := max(arithmetic, t.machine.Load.Times(loads*t.words.parts()))
	if steps > 1 {
		const slack = 1.25 // with only just enough sums in flight, any late load stalls them
		cycles = max(cycles, slack*t.machine.Latency.Times(steps))
	}
	// Other things being equal, fewer loads are better, and above all fewer whole vectors from the second-level cache.
	const perLoad, perStep = 1.0 / 8, 0.25
	return cycles + perLoad*plan.Cycles(loads+wide) + perStep
}
