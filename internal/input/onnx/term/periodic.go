package term

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
)

// A number that follows from a run-time length but is no size, such as -n % 32, is held as open sizes are.
// The payload then has periodicFlag, and is an index into Builder.periodics.
const periodicFlag = 1 << 47

func isPeriodic(element float64) bool {
	return isOpen(element) && math.Float64bits(element)&periodicFlag != 0
}

// Periodic returns what an element of a constant stands for, if that is the same for all examples of one length.
func (b *Builder) Periodic(element float64) (ir.Periodic, bool) {
	if isPeriodic(element) {
		return b.periodics[math.Float64bits(element)&(periodicFlag-1)], true
	}
	s, isWhole := b.Size(element)
	p, ok := ir.PeriodicOf(s.Dim)
	isClamped := ints.Abs(s.Size) >= ir.MaxElements
	return p, ok && isWhole && !isClamped && !s.Batched && !b.Lengths.IsFound(s.Dim) && !b.growth.countsSteps(s.Dim)
}

func (b *Builder) periodicElement(p ir.Periodic) float64 {
	if d, ok := p.Dim(b.Lengths); ok {
		return b.Element(Size{Dim: d})
	}
	b.periodics = append(b.periodics, p)
	return math.Float64frombits(sizeTag | periodicFlag | uint64(len(b.periodics)-1))
}

// foldOpen performs an elementwise operation on elements of which some are open, if the result is known.
func (b *Builder) foldOpen(op string, elements []float64) (float64, bool) {
	first, last := elements[0], elements[len(elements)-1]
	if !isPeriodic(first) && (op == "where" || !isPeriodic(last)) {
		if result, ok := b.foldSizes(op, elements); ok {
			return result, true
		}
	}
	if op == "*" && math.Abs(last) < 1 && last != 0 { // by a half, say
		op = "/"
		last = 1 / last
	}
	p, pFits := b.Periodic(first)
	q, qFits := b.Periodic(last)
	if !pFits || !qFits {
		return 0, false
	}
	result, ok := b.foldPeriodic(op, p, q)
	if !ok || !b.afford(result.Period()) {
		return 0, false
	}
	low, high := result.Range(b.Lengths)
	return b.periodicElement(result), max(-low, high) <= ir.ExactIntegers // the net computes it in floats
}

func (b *Builder) foldPeriodic(op string, p, q ir.Periodic) (result ir.Periodic, ok bool) {
	ok = true
	do := func(op ir.Op, p, q ir.Periodic) ir.Periodic {
		if ok {
			p, ok = p.Combine(op, q)
		}
		return p
	}
	unary := func(op ir.Op, p ir.Periodic) ir.Periodic { return do(op, p, p) }
	ceil := func(p ir.Periodic) ir.Periodic { return unary(ir.Neg, unary(ir.Floor, unary(ir.Neg, p))) }
	trunc := func(p ir.Periodic) ir.Periodic {
		low, high := p.Range(b.Lengths)
		if high <= 0 {
			return ceil(p)
		}
		ok = ok && (low >= 0 || p.Divisor == 1)
		return unary(ir.Floor, p)
	}
	switch op {
	case "ceil":
		result = ceil(p)
	case "trunc":
		result = trunc(p)
	case "quotient":
		result = do(ir.Div, p, q)
		if ok {
			result = trunc(result)
		}
	case "%":
		result = do(ir.Sub, p, do(ir.Mul, q, unary(ir.Floor, do(ir.Div, p, q))))
	default:
		primitive, isPrimitive := primitives[op]
		ok = isPrimitive
		result = do(primitive, p, q)
	}
	return result, ok
}

// formatPeriodic spells a number as an expression of the language. Its terms are floats, since a sum of sizes is a further length.
func (b *Builder) formatPeriodic(p ir.Periodic) string {
	constant, terms := p.Terms(b.Lengths)
	var parts []string
	for _, term := range terms {
		if term.Symbol.Scale < 0 {
			parts = append(parts, "-float("+b.formatDim(term.Times(-1))+")")
		} else {
			parts = append(parts, "float("+b.formatDim(term)+")")
		}
	}
	if constant != 0 || parts == nil {
		parts = append(parts, fmt.Sprint(constant))
	}
	text := strings.ReplaceAll(strings.Join(parts, " + "), "+ -", "- ")
	if p.Divisor > 1 {
		return fmt.Sprintf("(%s) / %d", text, p.Divisor)
	}
	return text
}

// PadByLength pads each axis after the first by a pair of amounts, or leaves it for nil.
func (x *Term) PadByLength(pairs [][]ir.Periodic, option Arg) *Term {
	b := x.b
	shape := slices.Clone(x.Shape)
	texts := slices.Repeat([]string{"0"}, len(pairs))
	for i, pair := range pairs {
		if pair != nil {
			shape[i+1] = b.paddedSize(shape[i+1], pair)
			texts[i] = "[" + b.formatPeriodic(pair[0]) + ", " + b.formatPeriodic(pair[1]) + "]"
		}
	}
	return x.Call("pad", shape, Source("", "["+strings.Join(texts, ", ")+"]"), option)
}

func (b *Builder) paddedSize(d ir.Dim, amounts []ir.Periodic) ir.Dim {
	total, ok := b.Periodic(b.Element(Size{Dim: d}))
	for _, amount := range amounts {
		if least, _ := amount.Range(b.Lengths); least < 0 {
			panic(Refusef("the pad %s is negative at some lengths", b.formatPeriodic(amount)))
		}
		if ok {
			total, ok = total.Combine(ir.Add, amount)
		}
	}
	if ok {
		if size, isSize := total.Dim(b.Lengths); isSize {
			return size
		}
	}
	panic(Refusef("padded, an axis of %s has a size that does not follow from one run-time length as a window's does", b.formatDim(d)))
}
