package passes

import (
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
)

// maxPhases bounds the code that one contraction turns into. Past it, the contraction adds into memory.
const maxPhases = 64

// splitPhases turns each contraction that spreads windows over its result (a transposed convolution,
// or a convolution's gradient) into plain convolutions, which keep their sums in registers.
// With stride s, the elements s·q+r of the result form one convolution for each r.
func splitPhases(p ir.Program) ir.Program {
	uses := p.Uses()
	unsplit := map[*ir.Node]*ir.Node{}
	return p.Rewrite(func(g *ir.Graph, old *ir.Node, args []*ir.Node) *ir.Node {
		switch {
		case old.Op == ir.Contract && !old.ResultMap().Tiles(old.Domain, old.Shape):
			if !old.ResultMap().Overlaps(old.Domain) {
				return withoutGaps(g, g.Like(old, args...))
			}
			unsplit[old] = g.Like(old, args...)
			return phasesOf(g, unsplit[old], old.Shape, ir.Identity(len(old.Shape)))
		case old.Op == ir.View && unsplit[old.Args[0]] != nil && uses[old.Args[0]] == 1 && old.Maps[0].OnlyShifts(old.Shape):
			// The padding that the crop drops need not be computed.
			return phasesOf(g, unsplit[old.Args[0]], old.Shape, old.Maps[0])
		}
		return nil
	})
}

// withoutGaps computes only the elements that a contraction reaches, and places them among zeros.
func withoutGaps(g *ir.Graph, n *ir.Node) *ir.Node {
	reached, at := compact(g, n)
	return g.Place(n.Shape, 0, []*ir.Node{reached}, []ir.Map{at})
}

// compact returns a contraction whose result has just the axes of the domain that n's follows, and where that lies in n's.
func compact(g *ir.Graph, n *ir.Node) (*ir.Node, ir.Map) {
	rank := len(n.Domain)
	used := n.ResultMap().Used(rank)
	reached := g.Contract(n.Domain, n.Operand(0), n.Operand(1), n.Domain.Pick(used), ir.Select(rank, used...))
	return reached, n.ResultMap().After(ir.Embed(rank, used), len(used))
}

// window is an axis of a result that is indexed by offset + stride·position + dilation·tap.
type window struct {
	axis             int // of the result
	position, tap    int // axes of the domain; tap is -1 if there is only one
	stride, dilation int
	phases           []phase
}

// phase computes the elements first + stride·q from the taps firstTap + tapStep·j,
// which read the positions q + firstPosition - positionStep·j.
type phase struct {
	first, count                int
	firstTap, taps, tapStep     int
	firstPosition, positionStep int
}

// phasesOf returns the crop of a contraction as a Place of phases, or nil if it has another form.
func phasesOf(g *ir.Graph, n *ir.Node, shape ir.Shape, crop ir.Map) *ir.Node {
	source, windows := findWindows(n, shape, crop)
	if windows == nil {
		return nil
	}
	padded := padPositions(g, n.Operand(source), windows)
	var parts []*ir.Node
	var places []ir.Map
	counts := make([]int, len(windows))
	for i, w := range windows {
		counts[i] = len(w.phases)
	}
	if slices.Contains(counts, 0) {
		return g.Const(ir.Float, shape, 0)
	}
	for _, chosen := range combin.Cartesian(counts) {
		domain, substitution := slices.Clone(n.Domain), ir.Identity(len(n.Domain)) // from a phase's domain to n's
		size := slices.Clone(shape)
		at := n.ResultMap().Clone()
		place := ir.Identity(len(shape))
		for i, w := range windows {
			ph := w.phases[chosen[i]]
			domain[w.position].Size, size[w.axis].Size = ph.count, ph.count
			substitution[w.position].Offset = ph.firstPosition
			if w.tap >= 0 {
				// Taps run backwards so that the positions run forwards.
				domain[w.tap].Size = ph.taps
				substitution[w.tap].Offset = ph.firstTap + ph.tapStep*(ph.taps-1)
				substitution[w.tap].Steps[w.tap] = -ph.tapStep
				substitution[w.position].Offset -= ph.positionStep * (ph.taps - 1)
				substitution[w.position].Steps[w.tap] = ph.positionStep
			}
			at[w.axis] = ir.Select(len(domain), w.position)[0]
			place[w.axis].Offset, place[w.axis].Steps[w.axis] = ph.first, w.stride
		}
		a := ir.Operand{Node: padded.Node, At: padded.At.After(substitution, len(domain))}
		b := ir.Operand{Node: n.Args[1-source], At: n.Maps[1-source].After(substitution, len(domain))}
		parts = append(parts, g.Contract(domain, a, b, size, at))
		places = append(places, place)
	}
	return g.Place(shape, 0, parts, places)
}

// findWindows returns the windows of a cropped contraction, and the operand that their positions index.
func findWindows(n *ir.Node, shape ir.Shape, crop ir.Map) (source int, windows []window) {
	if n.Args[1].Shape.HasBatch() && !n.Args[0].Shape.HasBatch() {
		source = 1
	}
	count := 1
	for axis, index := range n.ResultMap() {
		if shape[axis] == n.Shape[axis] && (ir.Map{index}).Tiles(n.Domain, shape[axis:axis+1]) {
			continue
		}
		w := window{axis: axis, position: -1, tap: -1}
		for _, i := range index.Axes() {
			switch inSource, inOther := n.Maps[source].Uses(i), n.Maps[1-source].Uses(i); {
			case index.Steps[i] > 0 && w.position < 0 && !inOther && n.Operand(source).WholeAxis(n.Domain, i) >= 0:
				w.position, w.stride = i, index.Steps[i]
			case index.Steps[i] > 0 && w.tap < 0 && !inSource:
				w.tap, w.dilation = i, index.Steps[i]
			default:
				return 0, nil
			}
		}
		if w.position < 0 {
			return 0, nil
		}
		w.findPhases(n.Domain, shape[axis].Size, crop[axis].Offset-index.Offset)
		count *= len(w.phases)
		if count > maxPhases {
			return 0, nil
		}
		windows = append(windows, w)
	}
	return source, windows
}

// findPhases covers length elements, the first of which has stride·position + dilation·tap = start.
func (w *window) findPhases(domain ir.Shape, length, start int) {
	taps, tapStep := 1, 1
	if w.tap >= 0 {
		taps = domain[w.tap].Size
	}
	for w.dilation*tapStep%w.stride != 0 {
		tapStep++
	}
	for first := range min(w.stride, length) {
		for tap := range min(taps, tapStep) {
			if rest := first + start - w.dilation*tap; rest%w.stride == 0 {
				w.phases = append(w.phases, phase{
					first: first, count: ints.CeilDiv(length-first, w.stride),
					firstTap: tap, taps: ints.CeilDiv(taps-tap, tapStep), tapStep: tapStep,
					firstPosition: rest / w.stride, positionStep: w.dilation * tapStep / w.stride,
				})
			}
		}
	}
}

// padPositions surrounds the source with the zeros that any phase reads.
func padPositions(g *ir.Graph, source ir.Operand, windows []window) ir.Operand {
	before := make([]int, len(source.Shape))
	after := make([]int, len(source.Shape))
	at := source.At.Clone()
	for _, w := range windows {
		axis := slices.IndexFunc(at, func(index ir.Affine) bool { return index.Steps[w.position] != 0 })
		for _, ph := range w.phases {
			before[axis] = max(before[axis], ph.positionStep*(ph.taps-1)-ph.firstPosition)
			after[axis] = max(after[axis], ph.firstPosition+ph.count-source.Shape[axis].Size)
		}
		at[axis].Offset = before[axis]
	}
	return ir.Operand{Node: g.Pad(source.Node, before, after, 0), At: at}
}
