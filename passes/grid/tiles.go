package grid

import (
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// Tiles is the schedule of a product on tensor cores. Any contraction is a stack of matrix products, once the axes
// that each factor moves along count as one. A block takes one tile of results, and its factors come through shared memory.
type Tiles struct {
	Sides        [2]Side // the rows and the columns
	Stack, Terms []int   // the axes along which both factors move
	Width        int     // how many neighbouring columns a thread finishes at once
	Tile
}

// Side is a factor, with the axes that only it moves along.
type Side struct {
	plan.Access
	factor     int // which of the kernel's it is
	Axes       []int
	AlongTerms bool // its terms are neighbours in memory, and so they are in shared memory
	Width      int  // how many neighbours are copied at once
	HasWindows bool // a block reads its elements again for each tap
}

func (t *Tiles) launch(k *plan.Kernel) ([]Count, int) {
	blocks := []Count{{ShapeOf(k, t.Stack), 1}}
	for i, side := range t.Sides {
		blocks = append(blocks, Count{ShapeOf(k, side.Axes), t.Size[i]})
	}
	return blocks, t.Threads()
}

func (t *Tiles) results() []int { return slices.Concat(t.Stack, t.Sides[0].Axes, t.Sides[1].Axes) }

// tiles returns nil for a part that is no product, or is too thin for tensor cores.
func (s *scheduler) tiles(p *Part) (t *Tiles, splits int) {
	const thinnest = 4
	k := p.Kernel
	factors := k.Factors()
	isPlain := func(f plan.Factor) bool {
		e := k.Exprs[f.Exprs[0]]
		return e.Op == ir.Read && e.Type == ir.Float && e.Scale == 0
	}
	if factors == nil || p.Solved != nil || !isPlain(factors[0]) || !isPlain(factors[1]) {
		return nil, 0
	}
	t = &Tiles{Terms: p.axes(plan.Reduced)}
	for i, f := range factors {
		t.Sides[i] = Side{Access: k.Exprs[f.Exprs[0]].Access, factor: i}
	}
	for _, axis := range p.inOrderOf(k.Stores[0].Access, p.axes(plan.Parallel)) {
		switch first, second := factors[0].Moves(axis), factors[1].Moves(axis); {
		case first == second:
			t.Stack = append(t.Stack, axis)
		case first:
			t.Sides[0].Axes = append(t.Sides[0].Axes, axis)
		default:
			t.Sides[1].Axes = append(t.Sides[1].Axes, axis)
		}
	}
	if min(p.points(t.Sides[0].Axes), p.points(t.Sides[1].Axes), p.points(t.Terms)) < thinnest {
		return nil, 0
	}
	t.orient(p)
	t.Tile, splits = s.bestTile(product{
		stack: p.points(t.Stack), terms: p.points(t.Terms), ending: len(k.Exprs),
		widths: [2]int{t.Sides[0].Width, t.Sides[1].Width},
		size:   [2]int{p.points(t.Sides[0].Axes), p.points(t.Sides[1].Axes)},
	})
	return t, splits
}

// follow updates the schedule of a part that has been split, and so has one more axis and other operands.
func (t *Tiles) follow(p *Part) {
	t.Stack = append(t.Stack, p.Split)
	factors := p.Kernel.Factors()
	for i, side := range t.Sides {
		t.Sides[i].Access = p.Kernel.Exprs[factors[side.factor].Exprs[0]].Access
	}
}

// orient orders the axes so that threads copy and store neighbours.
func (t *Tiles) orient(p *Part) {
	store := p.Kernel.Stores[0].Access
	if ints.Abs(p.strides(store)[last(t.Sides[0].Axes)]) < ints.Abs(p.strides(store)[last(t.Sides[1].Axes)]) {
		t.Sides[0], t.Sides[1] = t.Sides[1], t.Sides[0]
	}
	for i := range t.Sides {
		side := &t.Sides[i]
		own := p.inOrderOf(side.Access, side.Axes)
		side.AlongTerms = p.run(side.Access, t.Terms) >= p.run(side.Access, own)
		side.HasWindows = slices.ContainsFunc(p.Kernel.Windows(), func(w plan.Window) bool { return w.Operand == side.Operand })
		along := t.Terms
		if !side.AlongTerms {
			side.Axes, along = own, own
		}
		side.Width = p.widest(side.Access, along)
	}
	for t.Width = Quad; !p.divides(last(t.Sides[1].Axes), t.Width) && t.Width > 1; {
		t.Width /= 2
	}
}

// run returns how many elements in a row an access reads along the last of some axes; less than 1 if they are apart.
func (p *Part) run(a plan.Access, axes []int) float64 {
	switch stride := ints.Abs(p.strides(a)[last(axes)]); stride {
	case 0:
		return 0
	case 1:
		return float64(p.Kernel.Axes[last(axes)].Size)
	default:
		return 1 / float64(stride)
	}
}
