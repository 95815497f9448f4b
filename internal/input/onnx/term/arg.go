package term

import (
	"slices"
	"strconv"
	"strings"

	"github.com/netc/netc/ir"
)

// Arg is an argument of a call, given by position if its name is empty, or one of the layer's weights.
// A call leaves the zero Arg out.
type Arg struct {
	name, text string
	term       *Term
	isWeight   bool
}

// Unless returns a, or the zero Arg if the layer's default will do.
func (a Arg) Unless(isDefault bool) Arg {
	if isDefault {
		return Arg{}
	}
	return a
}

// Operand passes a tensor, if there is one.
func Operand(name string, x *Term) Arg { return Arg{name: name, term: x}.Unless(x == nil) }

// Weight gives a constant, if there is one, as the value of the layer's weight of that name.
func Weight(name string, x *Term) Arg {
	return Arg{name: name, term: x, isWeight: true}.Unless(x == nil)
}

// Source passes an expression as it is written, such as the name of a layer.
func Source(name, text string) Arg { return Arg{name: name, text: text} }

// Int passes a whole number.
func Int(name string, n int) Arg { return Source(name, strconv.Itoa(n)) }

// Number passes a number.
func Number(name string, x float64) Arg { return Source(name, FormatNumber(x)) }

// Flag passes true if it holds, and otherwise nothing.
func Flag(name string, holds bool) Arg { return Source(name, "true").Unless(!holds) }

// Text passes a string that needs no escapes.
func Text(name, text string) Arg { return Source(name, strconv.Quote(text)) }

// Ints passes a list of whole numbers.
func Ints(name string, list []int) Arg { return Source(name, "["+joinInts(list)+"]") }

// PerAxis passes a list of whole numbers, or one for all if they are equal.
func PerAxis(name string, list []int) Arg {
	if len(list) > 0 && slices.Min(list) == slices.Max(list) {
		return Int(name, list[0])
	}
	return Ints(name, list)
}

// Margins passes what goes before and after each axis, as conv takes it.
func Margins(name string, before, after []int) Arg {
	if slices.Equal(before, after) {
		return PerAxis(name, before)
	}
	pairs := make([]string, len(before))
	for i := range pairs {
		pairs[i] = strconv.Itoa(before[i])
		if before[i] != after[i] {
			pairs[i] = Ints("", []int{before[i], after[i]}).text
		}
	}
	return Source(name, "["+strings.Join(pairs, ", ")+"]")
}

// Sizes passes each size of a shape as an argument of its own.
func (b *Builder) Sizes(shape ir.Shape) Arg {
	return Source("", strings.Join(b.formatDims(shape), ", "))
}

// SizeList passes the sizes of a shape as one list.
func (b *Builder) SizeList(shape ir.Shape) Arg { return Source("", "["+b.Sizes(shape).text+"]") }

// named returns the argument or weight with a name, or the zero Arg.
func (x *Term) named(name string) Arg {
	if i := slices.IndexFunc(x.args, func(a Arg) bool { return a.name == name && a.isWeight }); i >= 0 {
		return x.args[i]
	}
	if i := slices.IndexFunc(x.args, func(a Arg) bool { return a.name == name }); i >= 0 {
		return x.args[i]
	}
	return Arg{}
}

// weight returns the value of one of a call's weights, or nil.
func (x *Term) weight(name string) *Term {
	if a := x.named(name); a.isWeight {
		return a.term
	}
	return nil
}
