package ir

import (
	"slices"

	"github.com/netc/netc/internal/ints"
)

// Periodic is a number that follows from one run-time length, and changes by the same amount in each period of that.
// Unlike a Symbol it is closed under differences and remainders, so it holds a margin such as -n % 32.
type Periodic struct {
	base    Base  // 0 for a constant
	values  []int // at the lengths from 0 up to the period
	growth  int   // from one period to the next
	Divisor int   // of the values and the growth
}

// maxPeriod limits the work of each operation.
const maxPeriod = 1 << 14

// PeriodicOf returns a size as a Periodic, unless its period is too long.
func PeriodicOf(d Dim) (Periodic, bool) {
	if !d.Varies() {
		return Periodic{values: []int{d.Size}, Divisor: 1}, true
	}
	return tabulate(d.Symbol.Base, d.Symbol.Div, 1, d.Symbol.At)
}

// tabulate returns f / divisor, in lowest terms and with its shortest period.
func tabulate(base Base, period, divisor int, f func(length int) int) (Periodic, bool) {
	if period > maxPeriod || divisor > MaxElements {
		return Periodic{}, false
	}
	values, rises, common := make([]int, period+1), make([]int, period), divisor
	for n := range values {
		values[n] = f(n)
		common = ints.GCD(common, values[n])
	}
	for n := range values {
		values[n] /= common
	}
	for n := range rises {
		rises[n] = values[n+1] - values[n]
	}
	shortest := 1
	for period%shortest != 0 || !slices.Equal(rises[shortest:], rises[:period-shortest]) {
		shortest++
	}
	p := Periodic{base, values[:shortest], values[shortest] - values[0], divisor / common}
	if shortest == 1 && p.growth == 0 {
		p.base = 0
	}
	return p, max(slices.Max(values), -slices.Min(values)) <= MaxElements
}

// Period returns the step in the length after which the changes repeat.
func (p Periodic) Period() int { return len(p.values) }

func (p Periodic) at(length int) int {
	return p.values[length%len(p.values)] + length/len(p.values)*p.growth
}

// Combine performs an elementwise operation, if a Periodic can hold the result. One of a single operand ignores q.
func (p Periodic) Combine(op Op, q Periodic) (Periodic, bool) {
	base, period := max(p.base, q.base), leastCommonMultiple(len(p.values), len(q.values))
	switch {
	case p.base != 0 && q.base != 0 && p.base != q.base:
		return p, false
	case op == Neg:
		return tabulate(p.base, len(p.values), p.Divisor, func(n int) int { return -p.at(n) })
	case op == Floor:
		periods := p.Divisor / ints.GCD(p.Divisor, p.growth) // after which it has grown by a whole number
		return tabulate(p.base, periods*len(p.values), 1, func(n int) int { return ints.FloorDiv(p.at(n), p.Divisor) })
	case op == Add:
		return tabulate(base, period, p.Divisor*q.Divisor, func(n int) int { return p.at(n)*q.Divisor + q.at(n)*p.Divisor })
	case op == Sub:
		return tabulate(base, period, p.Divisor*q.Divisor, func(n int) int { return p.at(n)*q.Divisor - q.at(n)*p.Divisor })
	case op == Mul && (p.base == 0 || q.base == 0):
		return tabulate(base, period, p.Divisor*q.Divisor, func(n int) int { return p.at(n) * q.at(n) })
	case op == Div && q.base == 0 && q.at(0) > 0:
		return tabulate(base, period, p.Divisor*q.at(0), func(n int) int { return p.at(n) * q.Divisor })
	case slices.Contains([]Op{Mul, Max, Min, Abs, Sign, Less, LessEqual, Equal}, op) || op == Rem && !slices.Contains(q.values, 0):
		evaluate := func(n int) int { return int(op.Evaluate(Float, float64(p.at(n)), float64(q.at(n)))) }
		if p.growth == 0 && q.growth == 0 && p.Divisor == 1 && q.Divisor == 1 {
			return tabulate(base, period, 1, evaluate)
		}
	}
	return p, false
}

// Range returns the least and the greatest value, times the divisor, at any of the lengths.
func (p Periodic) Range(l Lengths) (low, high int) {
	bound := p.bound(l)
	low, high = p.at(bound), p.at(bound)
	for i := range min(len(p.values), bound) {
		low = min(low, p.at(1+i), p.at(bound-i))
		high = max(high, p.at(1+i), p.at(bound-i))
	}
	return low, high
}

func (p Periodic) bound(l Lengths) int {
	if p.base == 0 {
		return 1
	}
	return l[p.base-FirstLength].Bound
}

// Terms returns p, times the divisor, as a constant and some sizes that add up to it. Their scales may be negative.
func (p Periodic) Terms(l Lengths) (constant int, terms []Dim) {
	period := len(p.values)
	add := func(s Symbol) {
		if s.Scale != 0 {
			terms = append(terms, Dim{s.At(p.bound(l)), s})
		}
	}
	counts, usual := map[int]int{}, 0 // of the rises from one length to the next
	for n := range period {
		counts[p.at(n+1)-p.at(n)]++
	}
	for n := range period {
		if rise := p.at(n+1) - p.at(n); counts[rise] > counts[usual] {
			usual = rise
		}
	}
	for n := range period {
		add(Symbol{Base: p.base, Add: period - 1 - n, Div: period, Scale: p.at(n+1) - p.at(n) - usual})
	}
	add(Symbol{Base: p.base, Div: 1, Scale: usual})
	return p.at(0), terms
}

// Dim returns p as a size, if a Symbol can express it.
func (p Periodic) Dim(l Lengths) (Dim, bool) {
	constant, terms := p.Terms(l)
	if len(terms) == 0 {
		return Dim{Size: constant}, p.Divisor == 1
	}
	return terms[0].Plus(constant), p.Divisor == 1 && len(terms) == 1 && terms[0].Symbol.Scale > 0
}
