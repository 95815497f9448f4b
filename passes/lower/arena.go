package lower

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// lifetimes holds the steps, by their numbers, from the first that uses each buffer up to the last.
type lifetimes map[*plan.Buffer]span

func (l lifetimes) extend(b *plan.Buffer, to span) {
	if known, ok := l[b]; ok {
		to = known.hull(to)
	}
	l[b] = to
}

// findLifetimes also counts the steps. What a loop uses lives through all of it, unless each turn writes it anew.
func findLifetimes(p *plan.Program, buffers []*buffer) (lifetimes, int) {
	var steps []*plan.Step
	for _, stage := range p.Stages {
		steps = append(steps, plan.Steps(stage.Body)...)
	}
	loops := map[*plan.Loop]span{}
	for i, step := range steps {
		for loop := step.In; loop != nil; loop = loop.In {
			whole, isOpen := loops[loop]
			if !isOpen {
				whole.start = i
			}
			loops[loop] = span{whole.start, i + 1}
		}
	}
	owners := map[*plan.Buffer]*plan.Loop{}
	for _, b := range buffers {
		owners[&b.Buffer] = b.owner
	}

	lives := lifetimes{}
	for i, step := range steps {
		for _, operand := range step.Operands {
			use := span{i, i + 1}
			for loop := step.In; loop != owners[operand.Buffer]; loop = loop.In {
				use = loops[loop]
			}
			lives.extend(operand.Buffer, use)
		}
	}
	for _, v := range p.Variables {
		if v.Role == ir.Output {
			lives.extend(v.Buffer, span{len(steps), len(steps) + 1})
		} else {
			lives.extend(v.Buffer, span{0, 1})
		}
	}
	return lives, len(steps)
}

// allocate gives each buffer a start, and each region a size.
func allocate(p *plan.Program, m *plan.Machine, buffers []*buffer) {
	lives, steps := findLifetimes(p, buffers)
	born, dead := make([][]*buffer, steps+2), make([][]*buffer, steps+2)
	for _, b := range buffers {
		life := lives[&b.Buffer]
		if m.IsGPU {
			life.end = min(life.end+grace(p, b), steps+1)
		}
		if b.Region < plan.Scratch {
			life = span{0, steps + 1}
		}
		born[life.start] = append(born[life.start], b)
		dead[life.end] = append(dead[life.end], b)
	}
	var arenas [plan.Regions]arena
	for step := range steps + 1 {
		for _, b := range dead[step] {
			arenas[b.Region].release(b.Start, b.Size)
		}
		for _, b := range born[step] {
			b.Start = arenas[b.Region].take(b.Size)
			p.Sizes[b.Region] = max(p.Sizes[b.Region], b.Start+b.Size)
		}
	}
}

// grace returns for how many steps a GPU leaves a dead buffer alone. Small steps run side by side or in one launch,
// unless one takes the memory of another.
func grace(p *plan.Program, b *buffer) int {
	const small, steps = 16 << 20, 16
	if b.Size > small || b.Region == plan.PerExample && b.Size*p.Batch > small {
		return 0
	}
	return steps
}

// arena is a first-fit allocator.
type arena struct {
	holes []span // in order, and never touching each other or the top
	top   int
}

// span runs from start up to end.
type span struct{ start, end int }

func (s span) hull(other span) span { return span{min(s.start, other.start), max(s.end, other.end)} }

func (a *arena) take(size int) (start int) {
	i := slices.IndexFunc(a.holes, func(hole span) bool { return hole.end-hole.start >= size })
	if i < 0 {
		a.top += size
		return a.top - size
	}
	start = a.holes[i].start
	a.holes[i].start += size
	if a.holes[i].start == a.holes[i].end {
		a.holes = slices.Delete(a.holes, i, i+1)
	}
	return start
}

func (a *arena) release(start, size int) {
	freed := span{start, start + size}
	from, _ := slices.BinarySearchFunc(a.holes, start, func(hole span, at int) int { return hole.end - at })
	to := from
	for ; to < len(a.holes) && a.holes[to].start <= freed.end; to++ {
		freed = freed.hull(a.holes[to])
	}
	if freed.end == a.top {
		a.holes, a.top = a.holes[:from], freed.start
		return
	}
	a.holes = slices.Replace(a.holes, from, to, freed)
}
