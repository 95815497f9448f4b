package ir

import (
	"cmp"

	"github.com/netc/netc/internal/ints"
)

// A length n that is a multiple of 32 gives its axis the size 32·⌊n / 32⌋. Halving that and doubling it again
// then leads to the same Symbol, as a feature pyramid needs, and the base is still the size that the user knows.

// Whole returns the size of an axis that has the i'th length.
func (l Lengths) Whole(i int) Dim {
	multiple := cmp.Or(l[i].Multiple, 1)
	parts, _ := LengthDim(i, l[i].Bound).Over(multiple)
	return parts.Times(multiple)
}

// IsWhole reports whether a size is one of the lengths itself.
func (l Lengths) IsWhole(s Symbol) bool {
	return FirstLength <= s.Base && s.Base < FirstRows && s == l.Whole(int(s.Base-FirstLength)).Symbol
}

// Multiples says what some lengths, by name, must be multiples of.
type Multiples map[string]int

// Reconcile asks for multiples at which two sizes of one length round nothing off. It reports whether that asks for more than before.
func (m Multiples) Reconcile(lengths Lengths, a, b Dim) bool {
	if a == b || !a.Varies() || a.Symbol.Base != b.Symbol.Base || lengths.of(a).Terms != nil {
		return false
	}
	length := lengths.of(a)
	known := cmp.Or(m[length.Name], length.Multiple, 1)
	needed := leastCommonMultiple(known, leastCommonMultiple(a.Symbol.Div, b.Symbol.Div))
	if needed == known || needed > length.Bound {
		return false
	}
	m[length.Name] = needed
	return true
}

func leastCommonMultiple(a, b int) int { return a / ints.GCD(a, b) * b }

// IsExact reports whether the symbol rounds nothing off, given what its base is a multiple of.
func (s Symbol) IsExact(multiple int) bool { return s.Add == 0 && max(multiple, 1)%s.Div == 0 }

// Plain returns a symbol as a person would write it, given what its base is a multiple of: n/2 for 16·⌊n / 32⌋.
func (s Symbol) Plain(multiple int) Symbol {
	if s.IsExact(multiple) && s.Scale > 0 {
		common := ints.GCD(s.Scale, s.Div)
		s.Scale, s.Div = s.Scale/common, s.Div/common
	}
	return s
}
