package emulator

import (
	"slices"
	"strings"
	"unsafe"
)

// A form is a mnemonic without its hints, and how many operands it has once they are flattened.
type form struct {
	mnemonic         string
	results, sources int
}

// semantics run the warp's current instruction on its enabled lanes.
type semantics func(w *warp)

var table = map[form]semantics{}

func init() {
	defineControl()
	defineIntegers()
	defineFloats()
	defineConversions()
	defineMemory()
	defineCollectives()
}

// withoutResults are the opcodes whose first operand is a source.
var withoutResults = []string{"st", "cp", "bar", "barrier"}

// hints are the modifiers that change only speed, or that spell out a default.
var hints = []string{"uni", "weak", "ca", "cg", "cs", "lu", "wb", "wt"}

func withoutHints(mnemonic string) string {
	parts := strings.Split(strings.ReplaceAll(mnemonic, "shared::cta", "shared"), ".")
	parts = slices.DeleteFunc(parts, func(part string) bool {
		return slices.Contains(hints, part) || strings.HasPrefix(part, "L1::") || strings.HasPrefix(part, "L2::")
	})
	return strings.Join(parts, ".")
}

// define adds a row for each spelling of a pattern, in which {a,b} is a choice as in the shell.
func define(pattern string, results, sources int, run semantics) {
	before, rest, ok := strings.Cut(pattern, "{")
	if !ok {
		table[form{pattern, results, sources}] = run
		return
	}
	choices, after, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		define(before+choice+after, results, sources, run)
	}
}

type (
	integer interface {
		int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64
	}
	float  interface{ float32 | float64 }
	scalar interface{ integer | float | bool }
)

// at views a lane of a register as a T. Narrow values lie in the low bytes, as on any little-endian host.
func at[T scalar](r *register, lane int) *T { return (*T)(unsafe.Pointer(&r[lane%warpSize])) }

func bitsIn[T scalar]() int { return 8 * int(unsafe.Sizeof(*new(T))) }

// Functions that make semantics are kept out of line, since Go inlines nothing into a closure that it has copied.

//go:noinline
func unary[A, D scalar](pattern string, f func(A) D) {
	define(pattern, 1, 1, func(w *warp) {
		d, a := w.result(0), w.source(0)
		for lane := range w.enabled.all {
			*at[D](d, lane) = f(*at[A](a, lane))
		}
	})
}

//go:noinline
func binary[A, B, D scalar](pattern string, f func(A, B) D) {
	define(pattern, 1, 2, func(w *warp) {
		d, a, b := w.result(0), w.source(0), w.source(1)
		for lane := range w.enabled.all {
			*at[D](d, lane) = f(*at[A](a, lane), *at[B](b, lane))
		}
	})
}

//go:noinline
func ternary[A, B, C, D scalar](pattern string, f func(A, B, C) D) {
	define(pattern, 1, 3, func(w *warp) {
		d, a, b, c := w.result(0), w.source(0), w.source(1), w.source(2)
		for lane := range w.enabled.all {
			*at[D](d, lane) = f(*at[A](a, lane), *at[B](b, lane), *at[C](c, lane))
		}
	})
}

// comparison defines a setp, alone and combined with another predicate.
func comparison[T scalar](relation, types string, holds func(a, b T) bool) {
	binary("setp."+relation+"."+types, holds)
	ternary("setp."+relation+".and."+types, func(a, b T, c bool) bool { return holds(a, b) && c })
	ternary("setp."+relation+".or."+types, func(a, b T, c bool) bool { return holds(a, b) || c })
}

func orderedComparisons[T integer | float](types string) {
	comparison("eq", types, func(a, b T) bool { return a == b })
	comparison("ne", types, func(a, b T) bool { return a < b || a > b })
	comparison("lt", types, func(a, b T) bool { return a < b })
	comparison("le", types, func(a, b T) bool { return a <= b })
	comparison("gt", types, func(a, b T) bool { return a > b })
	comparison("ge", types, func(a, b T) bool { return a >= b })
}
