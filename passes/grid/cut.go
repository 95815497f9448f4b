package grid

import (
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// cut is how the blocks of a chain share each of its parts: by example or not, and in equal runs of its leading axis.
type cut struct {
	byExample bool
	rows      ir.Dim // how many runs
}

// budget is the most that a part of a chain may do. Beyond it, a launch of its own is faster.
type budget struct {
	results, points int // in a block
	products        int // in all blocks, without tensor cores
}

var (
	chainedStep = budget{results: 1 << 12, points: 1 << 14, products: 1 << 21}
	stepOfTime  = budget{results: 1 << 12, points: 1 << 17, products: 1 << 24} // it saves all the launches of the step
)

// findCut returns the cut with the most blocks that keeps each busy, if the parts can be a chain at all.
func (s *scheduler) findCut(parts []*Part, most budget) (best cut, ok bool) {
	const (
		mostOperands = 400 // parameters take 4 KiB at most
		busyPoints   = 256
	)
	operands := 0
	for _, p := range parts {
		operands += len(p.Operands)
		if p.needsOwners() || p.Kernel.IsProduct() && p.points(ir.AllAxes(len(p.Kernel.Axes))) > most.products {
			return best, false
		}
	}
	if operands > mostOperands {
		return best, false
	}
	byExample := !slices.ContainsFunc(parts, func(p *Part) bool { return !p.isByExample() })
	for _, rows := range commonRows(parts) {
		c := cut{byExample, rows}
		results, points := c.shares(parts)
		if ok && points < busyPoints {
			break
		}
		if results <= most.results && points <= most.points && !c.scatters(parts) && c.separates(parts) {
			best, ok = c, true
		}
	}
	return best, ok
}

// isByExample reports whether a part has the batch once, as an axis of its results.
func (p *Part) isByExample() bool {
	batches := slices.DeleteFunc(slices.Clone(p.Kernel.Axes), func(a plan.Axis) bool { return a.Symbol != ir.BatchSize })
	return len(batches) == 1 && isExample(batches[0])
}

// leadingAxis returns the outermost axis of the results within an example, or -1 if there is none that can be cut.
func (p *Part) leadingAxis() int {
	if p.Solved != nil {
		return -1
	}
	for _, axis := range p.inOrderOf(p.Kernel.Stores[0].Access, p.axes(plan.Parallel)) {
		if !isExample(p.Kernel.Axes[axis]) {
			return axis
		}
	}
	return -1
}

// commonRows returns the numbers of runs that every part's leading axis can be cut into, from 1 up.
func commonRows(parts []*Part) []ir.Dim {
	rows := ir.Dims(1)
	var leading ir.Shape
	for _, p := range parts {
		axis := p.leadingAxis()
		if axis < 0 {
			return rows
		}
		leading = append(leading, p.Kernel.Axes[axis].Dim)
	}
	if leading.Varies() {
		if len(slices.Compact(leading)) == 1 {
			rows = append(rows, leading[0])
		}
		return rows
	}
	common := 0
	for _, d := range leading {
		common = ints.GCD(common, d.Size)
	}
	const mostRows = 1 << 14
	for n := 2; n <= min(common, mostRows); n++ {
		if common%n == 0 {
			rows = append(rows, ir.Dim{Size: n})
		}
	}
	return rows
}

// shares returns the most results and points that a block has of any part.
func (c cut) shares(parts []*Part) (results, points int) {
	for _, p := range parts {
		own := p.points(p.axes(plan.Parallel)) / c.rows.Size
		if c.byExample {
			own /= p.Kernel.Axes[slices.IndexFunc(p.Kernel.Axes, isExample)].Size
		}
		results = max(results, own)
		points = max(points, own*p.points(p.axes(plan.Reduced)))
	}
	return results, points
}

// scatters reports whether a block would use only a little of each sector that it fetches from many examples.
func (c cut) scatters(parts []*Part) bool {
	if c.byExample || c.rows.IsUnit() {
		return false
	}
	return slices.ContainsFunc(parts, func(p *Part) bool {
		leading := p.leadingAxis()
		run := p.Kernel.Axes[leading].Size / c.rows.Size
		for i, at := range p.Operands {
			if at.Region == plan.PerExample && p.Kernel.Operands[i].Strides[leading] == 1 && run < sector {
				return true
			}
		}
		return false
	})
}

// territory is how far apart the blocks' shares of a buffer lie, in bytes.
type territory struct{ example, row int }

// separates reports whether each block keeps to its own share of all that the chain writes.
func (c cut) separates(parts []*Part) bool {
	if !c.byExample && c.rows.IsUnit() {
		return true // there is one block
	}
	var written []*plan.Buffer
	for _, p := range parts {
		for _, store := range p.Kernel.Stores {
			written = append(written, p.Operands[store.Operand].Buffer)
		}
	}
	territories := map[*plan.Buffer]territory{}
	for _, p := range parts {
		for _, access := range p.Kernel.Accesses() {
			b := p.Operands[access.Operand].Buffer
			if slices.ContainsFunc(written, func(w *plan.Buffer) bool { return w != b && overlap(w, b) }) {
				return false
			}
			if !slices.Contains(written, b) {
				continue
			}
			t, ok := c.territory(p, access)
			if known, isKnown := territories[b]; !ok || isKnown && known != t {
				return false
			}
			territories[b] = t
		}
	}
	return true
}

// territory returns that of an access, if it stays within one.
func (c cut) territory(p *Part, a plan.Access) (t territory, ok bool) {
	k, at := p.Kernel, p.Operands[a.Operand]
	operand, share := k.Operands[a.Operand], ShapeOf(k, ir.AllAxes(len(k.Axes)))
	if c.byExample {
		t.example = operand.Bytes(operand.Strides[slices.IndexFunc(k.Axes, isExample)])
		if t.example == 0 || at.Region != plan.PerExample {
			return t, false
		}
	}
	if c.rows.IsUnit() {
		return t, true
	}
	leading := p.leadingAxis()
	share[leading].Size /= c.rows.Size
	t.row = operand.Bytes(operand.Strides[leading] * share[leading].Size)
	for axis, d := range share {
		if d.Symbol == ir.BatchSize {
			share[axis].Size = 1 // every example is cut alike
		}
	}
	low, high := ir.Affine{Offset: at.Offset/operand.Bytes(1) + a.Offset, Steps: operand.Strides}.Range(share)
	isSteady := a.Scale == 0 && at.Steps[0] == 0 && at.PerPast == 0
	return t, isSteady && low >= 0 && operand.Bytes(high) < t.row
}
