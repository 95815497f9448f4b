package shapes

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/budget"
	"github.com/netc/netc/passes/elaborate/internal/fault"
)

// Lengths holds the run-time lengths of a net, and answers what must hold at every one of them.
type Lengths struct {
	Declared ir.Lengths
	budget   *budget.Budget
	counts   [ir.MaxLengths]*ir.Node // of those that the present pass has found

	Multiples ir.Multiples // that this attempt at the net, or an earlier one, has found a need for
	NeedsMore bool         // this one has
}

// NewLengths returns a net's lengths before any is declared.
func NewLengths(b *budget.Budget) *Lengths { return &Lengths{budget: b, Multiples: ir.Multiples{}} }

// Declare returns the axis of a length, which may have been declared alike before.
func (l *Lengths) Declare(length ir.Length) ir.Dim {
	i := slices.IndexFunc(l.Declared, func(known ir.Length) bool { return known.Name == length.Name })
	length.Multiple = cmp.Or(l.Multiples[length.Name], length.Multiple)
	if length.Multiple > length.Bound {
		panic(fault.Newf("%s has the bound %d, so it cannot be a multiple of %d", length.Name, length.Bound, length.Multiple))
	}
	length.Bound -= length.Bound % cmp.Or(length.Multiple, 1)
	switch {
	case i >= 0 && l.Declared[i].Bound != length.Bound:
		panic(fault.Newf("%s has the bound %d already", length.Name, l.Declared[i].Bound))
	case i >= 0 && l.Declared[i].Multiple != length.Multiple:
		panic(fault.Newf("%s is declared already as a multiple of %d; write only its name", length.Name, max(l.Declared[i].Multiple, 1)))
	case i < 0 && len(l.Declared) == ir.MaxLengths:
		panic(tooMany())
	case i < 0:
		i = len(l.Declared)
		l.Declared = append(l.Declared, length)
	}
	return l.Declared.Whole(i)
}

// Reconcile notes the multiples at which two shapes, matched from their last axes, would agree.
func (l *Lengths) Reconcile(a, b ir.Shape) {
	for i := 1; i <= min(len(a), len(b)); i++ {
		x, y := a[len(a)-i], b[len(b)-i]
		period := x.Symbol.Div * y.Symbol.Div
		wouldAgree := period > 0 && x.Symbol.At(0) == y.Symbol.At(0) && x.Symbol.At(period) == y.Symbol.At(period)
		if wouldAgree && l.Multiples.Reconcile(l.Declared, x, y) {
			l.NeedsMore = true
		}
	}
}

func tooMany() fault.Fault {
	return fault.Newf("a net may have at most %d run-time lengths, each different sum or product of them counted as one", ir.MaxLengths)
}

// Sum returns the length of some axes end to end.
func (l *Lengths) Sum(axes ...ir.Dim) ir.Dim {
	for _, axis := range axes {
		l.RefuseFound(axis, "be joined")
	}
	sum, ok := l.Declared.Sum(axes...)
	if !ok {
		panic(tooMany())
	}
	return sum
}

// Context returns the steps that a stream has had, up to a bound, once a call has added those of a piece.
func (l *Lengths) Context(piece ir.Dim, bound int) ir.Dim {
	l.RefuseFound(piece, "grow")
	i := l.Declared.Context()
	if i < 0 {
		return l.Declare(ir.Length{Name: "past+" + l.Declared.Format(piece), Bound: bound, Terms: []ir.Dim{piece}, IsContext: true})
	}
	if known := l.Declared[i]; known.Terms[0] != piece || known.Bound != bound {
		panic(fault.Newf("this history grows by %s steps up to %d, but an earlier one by %s up to %d; all of a stream's must grow alike",
			FormatDim(piece), bound, FormatDim(known.Terms[0]), known.Bound))
	}
	return ir.LengthDim(i, bound)
}

// Combine is the function Combine, but also adds and subtracts whole sizes of different lengths.
func (l *Lengths) Combine(op ir.Op, x, y Fraction) (Fraction, bool) {
	result, ok := Combine(op, x, y)
	areWhole := x.Divisor <= 1 && y.Divisor <= 1
	sumFits := ints.Abs(x.Size)+ints.Abs(y.Size) <= ir.MaxElements
	if ok || op != ir.Add && op != ir.Sub || !areWhole || !sumFits {
		return result, ok
	}
	if op == ir.Sub {
		y.Dim = y.Times(-1)
	}
	sum, ok := l.Declared.Sum(x.Dim, y.Dim)
	return Fraction{sum, 1}, ok
}

// lengthMark stands for the name of a length, which a size does not know.
// Unicode sets these characters aside for a program's own use.
func lengthMark(i int) string { return string('\ufdd0' + rune(i)) }

// Spell puts the names of the lengths into a message.
func (l *Lengths) Spell(message string) string {
	for i, length := range l.Declared {
		if length.Multiple > 1 {
			message = withPlainParts(message, i, length.Multiple)
		}
		if length.Terms != nil && !length.IsFound {
			message = strings.NewReplacer(lengthMark(i)+"/", "("+length.Name+")/", lengthMark(i)+"*", "("+length.Name+")*").Replace(message)
		}
		message = strings.ReplaceAll(message, lengthMark(i), length.Name)
	}
	return message
}

// withPlainParts respells n/32*16 as n/2, for the i'th length, which is a multiple of 32.
func withPlainParts(message string, i, multiple int) string {
	part := regexp.MustCompile(lengthMark(i) + `/\d+\*\d+`)
	return part.ReplaceAllStringFunc(message, func(text string) string {
		var s ir.Symbol
		_, _ = fmt.Sscanf(text, lengthMark(i)+"/%d*%d", &s.Div, &s.Scale) // it has matched
		return s.Plain(multiple).Format(lengthMark(i))
	})
}

// Overrun returns how an index leaves an axis, or "" if it stays within it at every length.
func (l *Lengths) Overrun(index ir.Affine, points ir.Shape, axis ir.Dim) string {
	if low, high := index.Range(points); low < 0 || high >= axis.Size {
		return fmt.Sprintf("from %d to %d%s", low, high, atTheBound(append(points.Pick(index.Axes()), axis)...))
	}
	if !l.staysWithin(index, points, axis) {
		return "beyond its end at some run-time lengths"
	}
	return ""
}

// Extent returns one more than the greatest value of an index, if a size can express that.
func (l *Lengths) Extent(index ir.Affine, points ir.Shape) (size ir.Dim, ok bool) {
	size, ok = ir.Dim{Size: index.Offset + 1}, true
	for axis, step := range index.Steps {
		if ok && step > 0 {
			size, ok = Add(size, points[axis].Plus(-1).Times(step))
		}
	}
	return size, ok && l.staysWithin(index, points, size)
}

// staysWithin reports whether an index that is in range at the bounds is so at every length from some least one on,
// which is how the generated code tells the lengths that it may run.
func (l *Lengths) staysWithin(index ir.Affine, points ir.Shape, axis ir.Dim) bool {
	if !axis.Varies() {
		return true // shorter lengths reach less far
	}
	base := axis.Symbol.Base
	bound, period := l.Declared[base-ir.FirstLength].Bound, axis.Symbol.Div
	used := points.Pick(index.Axes())
	for _, d := range used {
		if d.Varies() && d.Symbol.Base != base {
			return false
		}
		div := cmp.Or(d.Symbol.Div, 1)
		period = min(period/ints.GCD(period, div)*div, bound)
	}
	fits := func(n int) bool {
		l.budget.Spend(1)
		_, high := index.Range(points.At(base, n))
		return high < axis.Symbol.At(n) && !IsEmpty(used.At(base, n))
	}
	least := 1
	for least < bound && !fits(least) {
		least++
	}
	// The room to spare is linear in lengths a period apart, so the two ends decide.
	for i := range min(period, bound-least+1) {
		if !fits(least+i) || !fits(bound-i) {
			return false
		}
	}
	return true
}

// atTheBound qualifies a message about sizes that may depend on run-time lengths.
func atTheBound(dims ...ir.Dim) string {
	if ir.Shape(dims).Varies() {
		return ", at the bound"
	}
	return ""
}
