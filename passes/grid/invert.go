package grid

import (
	"maps"
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// This file deals with points that add to the same element. Where it can, it has each element collect its own terms.

// Solved is an axis that nothing loops over. It is at From / Step, and a point counts only if that is whole and on the axis.
type Solved struct {
	Axis int
	From ir.Affine
	Step int
}

// Owners is the schedule of a scatter with many choices. Each warp owns the choices that have one remainder.
// It looks through all the indices, and adds the terms of its own in their order.
type Owners struct {
	Rows    []int // a warp takes one point of these; the first is the remainder
	Columns []int // and a lane one of these, along which the indices do not change
	Terms   []int

	HasWindows bool // terms with the same index may add to different elements
}

func (o *Owners) launch(k *plan.Kernel) ([]Count, int) {
	return []Count{{ShapeOf(k, o.Rows), 1}, {ShapeOf(k, o.Columns), Warp}}, Warp
}

// maxComparisons is the most work for which every choice of a scatter looks at every term. Unlike Owners,
// that takes no longer if many terms make one choice.
const maxComparisons = 1 << 28

func (s *scheduler) invert(p *Part) {
	k := p.Kernel
	byWindow := map[int][]int{} // the axes, with 0 for those along which a scatter's indices change
	for _, axis := range p.axes(plan.Overlapping) {
		byWindow[k.Axes[axis].Window] = append(byWindow[k.Axes[axis].Window], axis)
	}
	indexed, choices := byWindow[0], s.limited(k.Choices)
	delete(byWindow, 0)
	switch {
	case k.Stores[0].Scale == 0:
		p.reduce(indexed...) // there is only one choice
		for _, window := range slices.Sorted(maps.Keys(byWindow)) {
			p.invertWindow(byWindow[window])
		}
	case indexed != nil && len(byWindow) == 0 && choices.Size*p.points(ir.AllAxes(len(k.Axes))) <= maxComparisons:
		p.reduce(indexed...)
		p.invertScatter(choices)
	}
}

func (p *Part) reduce(axes ...int) {
	for _, axis := range axes {
		p.Kernel.Axes[axis].Kind = plan.Reduced
	}
}

// invertWindow replaces the position of a window by the cell that it adds to, which then sums over the taps.
func (p *Part) invertWindow(axes []int) {
	k := p.Kernel
	strides, unit := slices.Clone(p.strides(k.Stores[0].Access)), 0
	for _, axis := range axes {
		unit = ints.GCD(unit, strides[axis])
	}
	position := slices.MaxFunc(axes, func(i, j int) int { return k.Axes[i].Size - k.Axes[j].Size })
	if strides[position] < 0 {
		unit = -unit
	}
	index := ir.Affine{Steps: make([]int, len(k.Axes))}
	for _, axis := range axes {
		index.Steps[axis] = strides[axis] / unit
	}
	low, high := index.Range(ShapeOf(k, ir.AllAxes(len(k.Axes))))
	step, positions := index.Steps[position], k.Axes[position].Dim
	cells := ir.Dim{Size: high - low + 1}
	if positions.Varies() {
		cells = positions.Times(step).Plus(cells.Size - step*positions.Size)
	}
	cell := p.addAxis(cells, plan.Parallel)

	from := ir.Affine{Offset: low, Steps: make([]int, len(k.Axes))}
	from.Steps[cell] = 1
	for _, tap := range axes {
		if tap != position {
			from.Steps[tap] = -index.Steps[tap]
			p.reduce(tap)
		}
	}
	p.Solved = append(p.Solved, Solved{Axis: position, From: from, Step: step})
	for i, store := range k.Stores {
		stored := p.strides(store.Access)
		stored[cell] = stored[position] / step
		k.Stores[i].Offset += low * stored[cell]
		for _, axis := range axes {
			stored[axis] = 0
		}
	}
}

// invertScatter has each choice sum the terms whose index it equals.
func (p *Part) invertScatter(choices ir.Dim) {
	k := p.Kernel
	choice, store := p.addAxis(choices, plan.Parallel), &k.Stores[0]
	counter := p.addOperand(plan.Address{Buffer: &plan.Buffer{Region: plan.Settings}}, ir.Int, ir.Select(len(k.Axes), choice)[0].Steps)
	index := p.read(plan.Access{Operand: store.Via}, ir.Int)
	isChosen := p.apply(ir.Equal, ir.Bool, index, p.addExpr(plan.Expr{Op: ir.Index, Type: ir.Int, Access: counter}))
	sum := k.Exprs[store.Expr]
	store.Expr = p.apply(ir.Sum, sum.Type, p.apply(ir.Where, sum.Type, isChosen, sum.Args[0], p.apply(ir.Const, sum.Type)))
	p.strides(store.Access)[choice] = store.Scale
	store.Access = plan.Access{Operand: store.Operand, Offset: store.Offset}
}

func (p *Part) needsOwners() bool {
	return p.Kernel.Stores[0].Scale != 0 && p.axes(plan.Overlapping) != nil
}

// owners returns nil for a part that needs none.
func (s *scheduler) owners(p *Part) *Owners {
	if !p.needsOwners() {
		return nil
	}
	k := p.Kernel
	o := &Owners{Terms: slices.Concat(p.axes(plan.Overlapping), p.axes(plan.Reduced))}
	o.HasWindows = slices.ContainsFunc(o.Terms, func(axis int) bool { return k.Axes[axis].Window > 0 })
	for _, axis := range p.axes(plan.Parallel) {
		if k.Operands[k.Stores[0].Via].Strides[axis] != 0 {
			o.Rows = append(o.Rows, axis)
		} else {
			o.Columns = append(o.Columns, axis)
		}
	}
	threads := p.points(o.Rows) * ints.RoundUp(p.points(o.Columns), Warp)
	owners := ints.FloorPowerOfTwo(min(s.busyThreads()/threads, p.points(o.Terms), k.Choices.Size))
	o.Rows = slices.Insert(o.Rows, 0, p.addAxis(ir.Dim{Size: owners}, plan.Parallel))
	return o
}
