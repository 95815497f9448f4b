package ir

import (
	"fmt"
	"strings"

	"github.com/netc/netc/internal/ints"
)

// Symbol is a size that is known only at run time: Scale·⌊(Base + Add) / Div⌋ + Plus, with 0 ≤ Add < Div.
// That form is closed under padding and sliding windows, so equal sizes have equal symbols.
type Symbol struct {
	Base                  Base
	Add, Div, Scale, Plus int
}

// Base is a size that the runtime supplies.
type Base uint8

// The bases.
const (
	BatchBase   Base = iota + 1
	NonzeroBase      // how many of a layer's inputs are not zero
	FirstLength      // Model.Lengths[i] is FirstLength + i

	// FirstRows and those after it are how many rows of each table of embeddings a batch uses.
	FirstRows = FirstLength + MaxLengths
)

// MaxLengths is how many run-time lengths a net may have, with those that follow from others.
const MaxLengths = 8

// Static is the absence of a symbol. The others are their bases as they are.
var (
	Static       Symbol
	BatchSize    = BatchBase.Symbol()
	NonzeroCount = NonzeroBase.Symbol()
)

// Symbol returns the base itself as a symbol.
func (b Base) Symbol() Symbol { return Symbol{Base: b, Div: 1, Scale: 1} }

// At returns the symbol's value for a value of its base.
func (s Symbol) At(base int) int { return s.Scale*((base+s.Add)/s.Div) + s.Plus }

// Dim is the length of one axis. With a Symbol, Size is its bound or, for the batch, the length to plan for.
type Dim struct {
	Size   int
	Symbol Symbol
}

// Batch is the leading axis of every value that differs between examples.
var Batch = Dim{Size: 1, Symbol: BatchSize}

// LengthDim returns the axis whose length is Model.Lengths[i].
func LengthDim(i, bound int) Dim { return Dim{bound, (FirstLength + Base(i)).Symbol()} }

// IsUnit reports whether the axis always has length one.
func (d Dim) IsUnit() bool { return d.Size == 1 && d.Symbol.Base == 0 }

// Varies reports whether the axis has a run-time length other than the batch's.
func (d Dim) Varies() bool { return d.Symbol.Base > BatchBase }

// Plus returns the length d + n.
func (d Dim) Plus(n int) Dim {
	d.Size += n
	if d.Varies() {
		d.Symbol.Plus += n
	}
	return d
}

// Times returns the length d·n, for a positive n.
func (d Dim) Times(n int) Dim {
	d.Size *= n
	d.Symbol.Scale *= n
	d.Symbol.Plus *= n
	return d
}

// Over returns the length ⌊d / n⌋ for a positive n, if a Symbol can express it.
func (d Dim) Over(n int) (Dim, bool) {
	s := &d.Symbol
	d.Size = ints.FloorDiv(d.Size, n)
	switch {
	case !d.Varies():
	case s.Scale%n == 0:
		s.Scale, s.Plus = s.Scale/n, ints.FloorDiv(s.Plus, n)
	case n%s.Scale == 0:
		add, div := s.Add+ints.FloorDiv(s.Plus, s.Scale)*s.Div, s.Div*(n/s.Scale)
		s.Plus = ints.FloorDiv(add, div)
		s.Add, s.Div, s.Scale = add-s.Plus*div, div, 1
	default:
		return d, false
	}
	return d, true
}

// String spells the size, or the symbol if there is one.
func (d Dim) String() string {
	s := d.Symbol
	if s == Static {
		return fmt.Sprint(d.Size)
	}
	text := fmt.Sprint("length", s.Base-FirstLength)
	if s.Base < FirstLength {
		text = [...]string{BatchBase: "batch", NonzeroBase: "nonzero"}[s.Base]
	} else if s.Base >= FirstRows {
		text = fmt.Sprint("rows", s.Base-FirstRows)
	}
	return s.Format(text)
}

// Format spells the symbol, given the name of its base.
func (s Symbol) Format(base string) string {
	if s.Add > 0 {
		base = fmt.Sprintf("%s+%d", base, s.Add)
	}
	if (s.Div > 1 || s.Scale > 1) && strings.Contains(base, "+") {
		base = "(" + base + ")"
	}
	if s.Div > 1 {
		base = fmt.Sprintf("%s/%d", base, s.Div)
	}
	if s.Scale > 1 {
		base = fmt.Sprintf("%s*%d", base, s.Scale)
	}
	if s.Plus != 0 {
		base = fmt.Sprintf("%s%+d", base, s.Plus)
	}
	return base
}
