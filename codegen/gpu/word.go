package gpu

import (
	"strconv"

	"github.com/netc/netc/internal/ints"
)

// word is an index or an offset of 32 bits: a register, if any, plus a constant. Keeping them apart lets
// neighbouring accesses share an address. The assembler itself turns a division by a constant into a product.
type word struct {
	base register
	plus int
}

func constant(n int) word { return word{plus: n} }

func (x word) isConstant() bool { return x.base == "" }

func (x word) shifted(n int) word { return word{x.base, x.plus + n} }

// register returns a word as one.
func (w *writer) register(x word) register {
	switch {
	case x.isConstant():
		return w.pure(narrow, "mov.b32", "%d", x.plus)
	case x.plus != 0:
		return w.pure(narrow, "add.s32", "%s, %d", x.base, x.plus)
	}
	return x.base
}

// operand returns a word as a register or an immediate.
func (w *writer) operand(x word) string {
	if x.isConstant() {
		return strconv.Itoa(x.plus)
	}
	return string(w.register(x))
}

func (w *writer) binary(op string, x, y word) word {
	return word{base: w.pure(narrow, op, "%s, %s", w.register(x), w.operand(y))}
}

// mulAdd returns x·factor + y.
func (w *writer) mulAdd(x word, factor int, y word) word {
	sum := y.shifted(x.plus * factor)
	switch {
	case x.isConstant() || factor == 0:
	case !y.isConstant():
		sum.base = w.pure(narrow, "mad.lo.s32", "%s, %d, %s", x.base, factor, y.base)
	case factor == 1:
		sum.base = x.base
	default:
		sum.base = w.pure(narrow, "mul.lo.s32", "%s, %d", x.base, factor)
	}
	return sum
}

func (w *writer) add(x, y word) word { return w.mulAdd(x, 1, y) }

func (w *writer) scale(x word, factor int) word { return w.mulAdd(x, factor, word{}) }

func (w *writer) mul(x, y word) word {
	switch {
	case x.isConstant():
		return w.scale(y, x.plus)
	case y.isConstant():
		return w.scale(x, y.plus)
	}
	return w.binary("mul.lo.s32", x, y)
}

// divide takes both words to be unsigned.
func (w *writer) divide(x, y word) (quotient, remainder word) {
	switch {
	case y == constant(1):
		return x, word{}
	case x.isConstant() && y.isConstant():
		return constant(x.plus / y.plus), constant(x.plus % y.plus)
	}
	quotient = w.binary("div.u32", x, y)
	return quotient, word{base: w.register(w.mulAdd(w.mul(quotient, y), -1, x))}
}

func (w *writer) ceilDiv(x word, n int) word {
	if x.isConstant() {
		return constant(ints.CeilDiv(x.plus, n))
	}
	quotient, _ := w.divide(x.shifted(n-1), constant(n))
	return quotient
}

func (w *writer) min(x, y word) word {
	if x.isConstant() && y.isConstant() {
		return constant(min(x.plus, y.plus))
	}
	return w.binary("min.s32", x, y)
}

// less takes both words to be unsigned, so a negative x is never less.
func (w *writer) less(x, y word) guard {
	if x.isConstant() && y.isConstant() && 0 <= x.plus && x.plus < y.plus {
		return always
	}
	return guard(w.pure(predicate, "setp.lt.u32", "%s, %s", w.register(x), w.operand(y)))
}

func (w *writer) equal(x, y word) guard {
	if x == y {
		return always
	}
	return guard(w.pure(predicate, "setp.eq.u32", "%s, %s", w.register(x), w.operand(y)))
}

// within returns the guard for x < count, where x counts in whole rounds of a length.
func (w *writer) within(x, count word, round int) guard {
	if count.isConstant() && count.plus%round == 0 {
		return always
	}
	return w.less(x, count)
}

// orZero returns x where a guard holds, and 0 elsewhere.
func (w *writer) orZero(g guard, x word) word {
	if g == always {
		return x
	}
	return word{base: w.pure(narrow, "selp.b32", "%s, 0, %s", w.operand(x), g)}
}
