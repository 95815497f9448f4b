package term

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// Size is a whole number that may depend on a run-time length, and may be multiplied by the size of the batch.
type Size struct {
	ir.Dim
	Batched bool
}

// Fixed returns a size that is known.
func Fixed(n int) Size { return Size{Dim: ir.Dim{Size: n}} }

// IsFixed reports whether the size is known.
func (s Size) IsFixed() bool { return !s.Batched && !s.Varies() }

// Product returns s·t, if a Size can hold it.
func (s Size) Product(t Size) (Size, bool) {
	if t.Varies() {
		s, t = t, s
	}
	switch {
	case s == Fixed(0) || t == Fixed(0):
		return Fixed(0), true
	case t.Varies() || s.Batched && t.Batched || t.Size < 0 && !s.IsFixed():
		return s, false
	}
	return Size{s.Times(t.Size), s.Batched || t.Batched}, math.Abs(float64(s.Size)*float64(t.Size)) <= ir.MaxElements
}

// Quotient returns s/t, if that is a whole number at every length.
func (s Size) Quotient(t Size) (Size, bool) {
	if t.Size < 1 || t.Batched && !s.Batched {
		return s, false
	}
	q := Size{ir.Dim{Size: s.Size / t.Size}, s.Batched && !t.Batched}
	if !t.Varies() {
		q.Dim, _ = s.Over(t.Size)
	}
	back, ok := q.Product(t)
	return q, ok && back == s
}

// Product is Size.Product, but also multiplies two run-time lengths.
func (b *Builder) Product(s, t Size) (Size, bool) {
	if !s.Varies() || !t.Varies() || s.Batched && t.Batched {
		return s.Product(t)
	}
	product, ok := b.Lengths.Product(s.Dim, t.Dim)
	return Size{product, s.Batched || t.Batched}, ok
}

// Quotient is Size.Quotient, but also takes such a product apart again.
func (b *Builder) Quotient(s, t Size) (Size, bool) {
	factors := b.Lengths.Factors(s.Dim)
	if q, ok := s.Quotient(t); ok || factors == nil || !t.Varies() {
		return q, ok
	}
	q := Size{ir.Dim{Size: 1}, s.Batched && !t.Batched}
	for i, factor := range factors {
		if factor.Symbol.Base != t.Symbol.Base {
			continue
		}
		// Both sides are scaled until the factor cancels.
		ratio, isMultiple := Size{Dim: factor.Times(t.Symbol.Scale)}.Quotient(Size{Dim: t.Dim})
		if isMultiple && ratio.IsFixed() && (s.Batched || !t.Batched) {
			q.Dim = factors[1-i].Times(ratio.Size)
			return q.Quotient(Fixed(t.Symbol.Scale))
		}
	}
	return s, false
}

// Sum returns s + sign·t, if a Size can hold it.
func (s Size) Sum(t Size, sign int) (Size, bool) {
	u, v := s.Symbol, t.Symbol
	switch {
	case t == Fixed(0):
		return s, true
	case s == Fixed(0) && sign > 0:
		return t, true
	case s == t && sign < 0:
		return Fixed(0), true
	case s.Batched != t.Batched:
		return s, false
	case !t.Varies():
		return Size{s.Plus(sign * t.Size), s.Batched}, true
	case !s.Varies():
		return Size{t.Plus(s.Size), s.Batched}, sign > 0
	case u.Base != v.Base || u.Add != v.Add || u.Div != v.Div:
		return s, false
	}
	u.Scale, u.Plus = u.Scale+sign*v.Scale, u.Plus+sign*v.Plus
	if u.Scale == 0 {
		u = ir.Static
	}
	return Size{ir.Dim{Size: s.Size + sign*t.Size, Symbol: u}, s.Batched}, u.Scale >= 0
}

// Sum is Size.Sum, but also adds different run-time lengths, and takes such a sum apart again.
func (b *Builder) Sum(s, t Size, sign int) (Size, bool) {
	if sum, ok := s.Sum(t, sign); ok || s.Batched != t.Batched {
		return sum, ok
	}
	sum, ok := b.Lengths.Sum(s.Dim, t.Times(sign))
	return Size{sum, s.Batched}, ok
}

// Difference returns s - t, if a Size can hold it and it is never negative.
func (b *Builder) Difference(s, t Size) (Size, bool) {
	difference, ok := b.Sum(s, t, -1)
	return difference, ok && difference.Size >= 0 && difference.Symbol.Plus >= 0
}

// span returns the least and the greatest value. It takes an open size to be positive, as the length of an axis is.
func (b *Builder) span(s Size) (low, high float64) {
	low, high = float64(s.Size), float64(s.Size)
	if s.Varies() {
		low = float64(max(s.Symbol.At(1), 1))
	}
	if g := b.growth; g.countsSteps(s.Dim) {
		low = float64(s.Symbol.At(g.least(s.Symbol.Base)))
	}
	if b.Lengths.IsFound(s.Dim) {
		low = float64(s.Symbol.At(0))
	}
	if s.Batched {
		high = ir.MaxElements
	}
	return low, high
}

// A constant holds an open size as a NaN whose payload is an index into Builder.sizes.
// So whatever moves the elements of constants moves sizes too.
const (
	sizeTag     = 0x7ff9 << 48
	payloadMask = 1<<48 - 1
)

// Element returns the element of a constant that stands for a size.
func (b *Builder) Element(s Size) float64 {
	if s.IsFixed() {
		return float64(s.Size)
	}
	i, known := b.sizeNumbers[s]
	if !known {
		i = len(b.sizes)
		b.sizes = append(b.sizes, s)
		b.sizeNumbers[s] = i
	}
	return math.Float64frombits(sizeTag | uint64(i))
}

// Size returns what an element of a constant stands for. It holds whole numbers to the range of sizes.
func (b *Builder) Size(element float64) (Size, bool) {
	if isPeriodic(element) {
		return Size{}, false
	}
	if isOpen(element) {
		return b.sizes[math.Float64bits(element)&payloadMask], true
	}
	element = b.Number(element)
	return Fixed(int(max(min(element, ir.MaxElements), -ir.MaxElements))), element == math.Trunc(element)
}

func isOpen(element float64) bool { return math.Float64bits(element)&^payloadMask == sizeTag }

// foldSizes performs an elementwise operation on elements of which some are open sizes, if the result is known.
func (b *Builder) foldSizes(op string, elements []float64) (float64, bool) {
	if op == "where" {
		condition, _ := b.Size(elements[0])
		return functions[op](elements), !b.growth.countsSteps(condition.Dim) && !b.Lengths.IsFound(condition.Dim) // any other open size is true, as NaN is
	}
	s, sIsWhole := b.Size(elements[0])
	t, tIsWhole := b.Size(elements[len(elements)-1])
	if op == "*" && sIsWhole != tIsWhole { // by a half, say
		if sIsWhole {
			return b.foldSizes("/", []float64{elements[0], 1 / elements[1]})
		}
		return b.foldSizes("/", []float64{elements[1], 1 / elements[0]})
	}
	result := s
	ok := sIsWhole && tIsWhole
	isClamped := func(element float64) bool { return math.Abs(b.Number(element)) >= ir.MaxElements }
	switch {
	case (op == "+" || op == "-" || op == "*") && slices.ContainsFunc(elements, isClamped):
		ok = false
	case !ok, op == "floor", op == "ceil", op == "trunc", op == "round", op == "abs":
	case op == "+":
		result, ok = b.Sum(s, t, 1)
	case op == "-":
		result, ok = b.Sum(s, t, -1)
	case op == "*":
		result, ok = b.Product(s, t)
	case op == "quotient" && !s.Batched && t.IsFixed() && t.Size > 0:
		result.Dim, ok = s.Over(t.Size)
	case op == "quotient", op == "/":
		result, ok = b.Quotient(s, t)
	default:
		return b.compareSizes(op, s, t, elements)
	}
	if !ok {
		return 0, false
	}
	return b.Element(result), true
}

// compareSizes performs an operation that depends only on which size is greater, if that is the same at every length.
func (b *Builder) compareSizes(op string, s, t Size, elements []float64) (float64, bool) {
	sLow, sHigh := b.span(s)
	tLow, tHigh := b.span(t)
	switch op {
	case "maximum", "minimum":
		if (sLow >= tHigh) == (op == "maximum") {
			return elements[0], s == t || sLow >= tHigh || sHigh <= tLow
		}
		return elements[1], s == t || sLow >= tHigh || sHigh <= tLow
	case "==", "!=", "<", "<=", ">", ">=":
		if s == t {
			return functions[op]([]float64{0, 0}), true
		}
		low := functions[op]([]float64{sLow, tHigh})
		high := functions[op]([]float64{sHigh, tLow})
		return low, low == high && (op != "==" && op != "!=" || sLow > tHigh || sHigh < tLow)
	}
	return 0, false
}
