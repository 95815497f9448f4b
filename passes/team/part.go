package team

import (
	"cmp"
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/passes/plan"
)

// part is the points of a step that one member computes, in some turns of the loops around it.
type part struct {
	*plan.Step
	turns []span // along each axis of the loops
	box   []span // along each of the kernel's
}

// partsOf returns what a member does of a node, given the cut of each step.
func partsOf(node plan.Node, cuts cuts, member, members int) (parts []part) {
	blocks := [][]span{nil}
	if loop, isLoop := node.(*plan.Loop); isLoop && !loop.IsRecurrence() {
		blocks = blocksOf(loop, member, members)
	}
	for _, step := range plan.Steps([]plan.Node{node}) {
		for _, block := range blocks {
			p := newPart(step, block)
			if c, isCut := cuts[step]; isCut {
				p.box[c.axis].start, p.box[c.axis].end = c.Part(p.box[c.axis].end, member, members)
			}
			if !slices.ContainsFunc(p.box, func(s span) bool { return s.len() <= 0 }) {
				parts = append(parts, p)
			}
		}
	}
	return parts
}

// blocksOf returns a member's blocks along the parallel axes of a loop, as the runtime shares them out.
func blocksOf(loop *plan.Loop, member, members int) (own [][]span) {
	all := [][]span{nil}
	for _, axis := range loop.Axes {
		if axis.Kind != plan.Parallel {
			break
		}
		var finer [][]span
		for _, block := range all {
			for start := 0; start < axis.Size; start += axis.Span() {
				finer = append(finer, append(slices.Clip(block), span{start, min(start+axis.Span(), axis.Size)}))
			}
		}
		all = finer
	}
	if loop.Band == nil {
		from, to := plan.Cut{Grain: 1}.Part(len(all), member, members)
		for _, block := range all[from:to] {
			own = withBlock(own, block)
		}
		return own
	}
	for i := member; i < len(all); i += members {
		own = append(own, all[i])
	}
	return own
}

// withBlock adds the next block of a loop to some, and joins those that make one.
func withBlock(blocks [][]span, next []span) [][]span {
	if len(blocks) > 0 {
		last := blocks[len(blocks)-1]
		for axis := range next {
			moved := slices.Clone(last)
			moved[axis] = span{last[axis].end, next[axis].end}
			if slices.Equal(moved, next) {
				moved[axis].start = last[axis].start
				return withBlock(blocks[:len(blocks)-1], moved)
			}
		}
	}
	return append(blocks, next)
}

// newPart takes a block along the first axes of the loops around a step, and the whole of every other axis.
func newPart(step *plan.Step, block []span) part {
	p := part{Step: step, turns: slices.Clone(block)}
	for _, axis := range step.In.AllAxes()[len(block):] {
		p.turns = append(p.turns, span{0, axis.Size})
	}
	if step.Kernel == nil {
		return p
	}
	for _, axis := range step.Kernel.Axes {
		along := span{0, axis.Size}
		if axis.Within > 0 {
			turns := p.turns[axis.Within-1]
			along = span{turns.start, min(turns.end, axis.Size)}
		}
		p.box = append(p.box, along)
	}
	return p
}

// walk is one way in which an operand moves.
type walk struct {
	indices span
	stride  int // in bytes
	panel   plan.Panel
}

// walks returns those of an operand, shortest stride first.
func (p part) walks(operand int) (walks []walk) {
	o, at := p.Kernel.Operands[operand], p.Operands[operand]
	for i, axis := range p.Kernel.Axes {
		w := walk{indices: p.box[i], stride: o.Bytes(o.Strides[i])}
		if o.Panel.Width > 0 && o.Panel.Axis == i {
			w.panel = plan.Panel{Width: o.Panel.Width, Stride: o.Bytes(o.Panel.Stride)}
		}
		if axis.Within > 0 && at.Steps[axis.Within-1] == 0 { // each turn starts again
			w.indices = span{0, min(w.indices.len(), p.In.AllAxes()[axis.Within-1].Span())}
		}
		walks = append(walks, w)
	}
	for i, turns := range p.turns {
		if !p.follows(i) {
			walks = append(walks, walk{indices: turns, stride: at.Steps[i]})
		}
	}
	slices.SortStableFunc(walks, func(a, b walk) int { return cmp.Compare(ints.Abs(a.stride), ints.Abs(b.stride)) })
	return walks
}

// follows reports whether the kernel has an axis for one of the loops'.
func (p part) follows(loopAxis int) bool {
	return slices.ContainsFunc(p.Kernel.Axes, func(a plan.Axis) bool { return a.Within == loopAxis+1 })
}

// touched returns the bytes of an operand's buffer that some accesses reach, and gaps of up to slack bytes between them.
func (p part) touched(operand int, accesses []plan.Access, slack int) spans {
	o, at := p.Kernel.Operands[operand], p.Operands[operand]
	var first []span
	for _, access := range accesses {
		switch start := at.Offset + o.Bytes(access.Offset); {
		case access.Operand != operand:
		case access.Scale != 0:
			return whole(at.Buffer)
		default:
			first = append(first, span{start, start + o.Bytes(1)})
		}
	}
	set := merged(first)
	for _, w := range p.walks(operand) {
		set = w.sweep(set, slack)
	}
	return set.intersection(whole(at.Buffer))
}

func whole(b *plan.Buffer) spans { return spans{{0, b.Size}} }

func (w walk) sweep(set spans, slack int) spans {
	width := w.panel.Width
	if width == 0 {
		return set.swept(w.indices, w.stride, slack)
	}
	var all []span
	for panel := w.indices.start / width; panel*width < w.indices.end; panel++ {
		inside := span{max(w.indices.start-panel*width, 0), min(w.indices.end-panel*width, width)}
		all = append(all, set.swept(inside, w.stride, slack).swept(span{panel, panel + 1}, w.panel.Stride, 0)...)
	}
	return merged(all)
}

// reads returns what a part must hold beforehand of an operand's buffer. That includes what it may not store to after all.
func (p part) reads(operand, slack int) spans {
	k := p.Kernel
	switch {
	case k == nil:
		return whole(p.Operands[operand].Buffer)
	case k.Accumulates, scatters(p.Step), p.In != nil && p.In.Band != nil:
		return p.touched(operand, k.Accesses(), slack)
	}
	return p.touched(operand, k.Loads(), slack)
}

func (p part) writes(operand int) spans {
	if p.Kernel == nil || !p.Kernel.StoresTo(operand) {
		return nil // every member does a routine, and has read all that it writes
	}
	return p.touched(operand, p.Kernel.Writes(), 0)
}

func scatters(step *plan.Step) bool {
	return step.Kernel != nil && slices.ContainsFunc(step.Kernel.Stores, func(s plan.Store) bool { return s.Scale != 0 })
}

// time estimates a part, given what a line of weights costs.
func (p part) time(m *plan.Machine, weightLine plan.Cycles) plan.Cycles {
	k := p.Kernel
	if k == nil {
		return m.StepOverhead
	}
	time := k.Cost
	for _, along := range p.box {
		time = time.Times(along.len())
	}
	for _, operand := range k.InnerReads() {
		if p.Operands[operand].Region == plan.Prepared && (p.In == nil || p.In.IsRecurrence()) {
			time += weightLine.Times(p.reach(operand) / m.CacheLine)
		}
	}
	time += m.StepOverhead
	if p.In.IsRecurrence() && !p.follows(0) {
		time = time.Times(p.turns[0].len())
	}
	return time
}

// reach counts the bytes along the axes that an operand moves on.
func (p part) reach(operand int) int {
	o, elements := p.Kernel.Operands[operand], 1
	for i, along := range p.box {
		if o.Strides[i] != 0 {
			elements *= along.len()
		}
	}
	return min(o.Bytes(elements), p.Operands[operand].Size)
}

// inFirstTurn narrows a part of a recurrence.
func (p part) inFirstTurn() part {
	first := newPart(p.Step, []span{{0, 1}})
	for i, axis := range p.Kernel.Axes {
		if axis.Within == 0 {
			first.box[i] = p.box[i]
		}
	}
	return first
}
