package grid

import (
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// Teams is the schedule that serves any kernel. Each result has a team of threads, which take its terms in turn.
type Teams struct {
	Results, Terms []int // the axes, outermost first
	Size           int   // of a team: a power of two
	Threads        int   // of a block

	// Neighbouring threads take neighbouring terms or else neighbouring results, whichever are neighbours in memory.
	// Each takes Width of those at once.
	AlongTerms bool
	Width      int
}

// Widths returns how many results a thread takes at once, and how many terms of each.
func (t *Teams) Widths() (results, terms int) {
	if t.AlongTerms {
		return 1, t.Width
	}
	return t.Width, 1
}

func (t *Teams) launch(k *plan.Kernel) ([]Count, int) {
	width, _ := t.Widths()
	return []Count{{ShapeOf(k, t.Results), t.Threads / t.Size * width}}, t.Threads
}

const (
	usualThreads = 256
	mostThreads  = 512 // each may still have 128 registers

	fewTerms     = 4    // for a thread, whose loads of them overlap
	worthALaunch = 48   // elements for a thread: with more, a second launch costs less than the wait
	mostTerms    = 1024 // for a thread, since a long sum rounds more
)

// teams spreads a part over the device, and says into how many parts its sums are best split.
func (s *scheduler) teams(p *Part) (t *Teams, splits int) {
	t, wanted := newTeams(p, s.busyThreads())
	items, terms := t.counts(p)
	splits = 1
	if terms*t.Width > worthALaunch*t.Size {
		splits = max(wanted/t.Size, 1)
	}
	t.Threads = min(t.Threads, max(ceilPowerOfTwo(items*splits)*t.Size, Warp))
	if t.Size == 1 || t.AlongTerms {
		t.Threads = max(min(t.Threads, usualThreads), t.Size)
	}
	return t, splits
}

// newTeams shares a part among some threads. It also returns the size that it would give a team if blocks had no limit.
func newTeams(p *Part, threads int) (t *Teams, wanted int) {
	results := p.inOrderOf(p.Kernel.Stores[0].Access, p.axes(plan.Parallel))
	t = &Teams{Results: results, Terms: p.axes(plan.Reduced), Threads: mostThreads, Width: 1}
	lead := p.leadingAccess()
	if p.points(t.Terms) >= Warp { // the reads then matter more than the stores
		t.Results = p.inOrderOf(lead, t.Results)
	}
	t.AlongTerms = t.readsAlongTerms(p, lead)
	along := t.Results
	if t.AlongTerms {
		along = t.Terms
	}
	const mostRepeated = 100 // expressions
	if p.points(t.Results)*p.points(t.Terms) >= 2*threads && len(p.Kernel.Exprs) <= mostRepeated {
		t.Width = p.widest(lead, along)
	}

	items, terms := t.counts(p)
	wanted = max(min(threads/items, ints.CeilDiv(terms, fewTerms)), terms/mostTerms)
	most := mostThreads
	switch {
	case t.AlongTerms:
		wanted = max(wanted, min(line/Quad, terms))
	case terms > worthALaunch*mostThreads/sector: // it will be split, so there is no need for many blocks of results
		most /= min(line/t.Width, ceilPowerOfTwo(items))
	default:
		most /= min(sector/t.Width, ceilPowerOfTwo(items))
	}
	if slices.ContainsFunc(p.Reductions(), func(e int) bool { return p.Kernel.Exprs[e].Type.Size() > ir.Float.Size() }) {
		wanted = 1 // lanes exchange only 32 bits
	}
	t.Size = min(ints.FloorPowerOfTwo(wanted), most)
	return t, wanted
}

// counts returns how many teams the part takes, and how many times each takes terms.
func (t *Teams) counts(p *Part) (items, terms int) {
	resultWidth, termWidth := t.Widths()
	return p.points(t.Results) / resultWidth, p.points(t.Terms) / termWidth
}

func (t *Teams) readsAlongTerms(p *Part, lead plan.Access) bool {
	if t.Terms == nil || p.Solved != nil {
		return false
	}
	if t.Results == nil {
		return true
	}
	alongTerms := ints.Abs(p.strides(lead)[last(t.Terms)])
	alongResults := ints.Abs(p.strides(lead)[last(t.Results)])
	isRun := alongTerms == 1 && p.Kernel.Axes[last(t.Terms)].Size >= sector
	return isRun && alongResults != 1
}

// leadingAccess returns the read of a reduction that reaches most elements, or else the first store.
func (p *Part) leadingAccess() plan.Access {
	k := p.Kernel
	lead, most := k.Stores[0].Access, 0
	for i, isInner := range k.Inner() {
		if e := k.Exprs[i]; isInner && e.Op == ir.Read {
			isOfBlock := func(axis int) bool { return slices.Contains(p.Block, axis) }
			moving := slices.DeleteFunc(ir.Affine{Steps: p.strides(e.Access)}.Axes(), isOfBlock)
			if reach := p.points(moving); reach > most {
				lead, most = e.Access, reach
			}
		}
	}
	return lead
}
