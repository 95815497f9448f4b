package term

import (
	"slices"

	"github.com/netc/netc/ir"
)

// finding is a call whose first axis has a length that depends on values.
type finding struct {
	key  string
	call *Term
}

// Find is Call for a layer that gives integers, with a first axis that is at most as long as that of most.
func (x *Term) Find(layer string, most ir.Shape, args ...Arg) *Term {
	b := x.b
	t := Term{op: layer, Shape: most, args: append([]Arg{Operand("", x)}, args...)}
	key := t.key()
	i := slices.IndexFunc(b.findings, func(known finding) bool { return known.key == key })
	if i < 0 {
		if len(b.Lengths) == ir.MaxLengths {
			panic(Refusef("a net may have at most %d run-time lengths, those that depend on values among them", ir.MaxLengths))
		}
		b.Lengths = append(b.Lengths, ir.FoundLength(b.NameLength(), most[0].Size))
		t.Shape = append(ir.Shape{b.Lengths.Whole(len(b.Lengths) - 1)}, most[1:]...)
		i = len(b.findings)
		b.findings = append(b.findings, finding{key, b.add(t, nil)})
	}
	return b.findings[i].call.Read(ir.Int64)
}

// finders returns the calls that give lengths. Any size may name those, so they come before all else.
func (b *Builder) finders() (calls []*Term) {
	for _, f := range b.findings {
		calls = append(calls, f.call)
	}
	return calls
}

// nameFound names the length that a term gives, if it gives one.
func (p *printer) nameFound(t *Term) {
	if slices.ContainsFunc(p.findings, func(f finding) bool { return f.call == t }) {
		p.line(t.origin, "\t%s = shape(%s)[0]", p.formatDim(t.Shape[0]), p.name(t).text)
	}
}

// Cap reports whether x is the lesser of a size and a number, and which number. A size alone has its bound.
func (x *Term) Cap(size ir.Dim) (most int, ok bool) {
	switch {
	case x.Shape.Len() != 1:
		return 0, false
	case x.op == "reshape", x.holdsIndices():
		return x.operand(0).Cap(size)
	}
	candidates := []*Term{x}
	if x.op == "minimum" || x.op == "min" {
		candidates = x.operands()
	}
	most = size.Size
	for _, candidate := range candidates {
		if candidate.isComputed() {
			return 0, false
		}
		for _, element := range candidate.Values() {
			switch s, isWhole := x.b.Size(element); {
			case s == Size{Dim: size}:
				ok = true
			case isWhole && s.IsFixed():
				most = min(most, s.Size)
			default:
				return 0, false
			}
		}
	}
	return most, ok
}

// AtBound lengthens a run-time axis to its bound, with elements of no meaning.
func (x *Term) AtBound(axis int) *Term {
	if !x.Shape[axis].Varies() {
		return x
	}
	bound := x.Shape[axis].Size
	return x.take(axis, x.b.Positions(ir.Dim{Size: bound}), x.Shape.With(axis, bound))
}
