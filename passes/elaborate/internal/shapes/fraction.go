package shapes

import (
	"strconv"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
)

// Fraction is a number that may depend on one run-time length: Dim / Divisor, in lowest terms.
// On the way to a size it may be negative or not whole, as in -floor(-n / 2).
type Fraction struct {
	ir.Dim
	Divisor int
}

// String leaves the name of the length for Lengths.Spell to fill in.
func (x Fraction) String() string {
	text := x.Symbol.Format(lengthMark(int(x.Symbol.Base - ir.FirstLength)))
	if x.Symbol.Scale < 0 {
		text = "-(" + Fraction{x.Times(-1), 1}.String() + ")"
	}
	if x.Divisor > 1 {
		return "(" + text + ")/" + strconv.Itoa(x.Divisor)
	}
	return text
}

// IsConstant reports whether x is the same at every length.
func (x Fraction) IsConstant() bool { return x.Symbol.Scale == 0 }

// Combine performs an elementwise operation, if a Fraction can hold the result.
func Combine(op ir.Op, x, y Fraction) (Fraction, bool) {
	if op == ir.Mul && !x.Varies() {
		x, y = y, x
	}
	ok := true
	switch {
	case op == ir.Add:
		x.Dim, ok = Add(x.Times(y.Divisor), y.Times(x.Divisor))
		x.Divisor *= y.Divisor
	case op == ir.Sub:
		return Combine(ir.Add, x, Fraction{y.Times(-1), y.Divisor})
	case op == ir.Mul && !y.Varies():
		x.Dim = x.Times(y.Size)
	case op == ir.Div && !y.Varies() && y.Size > 0:
		x.Divisor *= y.Size
	case op == ir.Floor && x.Symbol.Scale > 0:
		x.Dim, ok = x.Over(x.Divisor)
		x.Divisor = 1
	case op == ir.Floor:
		x.Dim, ok = x.Times(-1).Plus(x.Divisor - 1).Over(x.Divisor)
		x.Dim, x.Divisor = x.Times(-1), 1
	default:
		ok = false
	}
	if !ok || max(ints.Abs(x.Size), ints.Abs(x.Symbol.Scale), ints.Abs(x.Symbol.Plus), x.Symbol.Div, x.Divisor) > ir.MaxElements {
		return x, false
	}
	return x.reduced(), true
}

func (x Fraction) reduced() Fraction {
	if x.IsConstant() {
		return x
	}
	common := ints.GCD(ints.GCD(x.Symbol.Scale, x.Symbol.Plus), x.Divisor)
	x.Size /= common
	x.Symbol.Scale /= common
	x.Symbol.Plus /= common
	x.Divisor /= common
	return x
}

// Add returns a + b, unless they vary in different ways.
func Add(a, b ir.Dim) (ir.Dim, bool) {
	s, t := a.Symbol, b.Symbol
	switch {
	case !b.Varies():
		return a.Plus(b.Size), true
	case !a.Varies():
		return b.Plus(a.Size), true
	case s.Base != t.Base || s.Add != t.Add || s.Div != t.Div:
		return a, false
	case s.Scale+t.Scale == 0:
		return ir.Dim{Size: a.Size + b.Size}, true
	}
	s.Scale, s.Plus = s.Scale+t.Scale, s.Plus+t.Plus
	return ir.Dim{Size: a.Size + b.Size, Symbol: s}, true
}
