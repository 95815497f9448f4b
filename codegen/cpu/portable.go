package cpu

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/netc/netc/codegen/vector"
)

// Portable is the machine that plain Go offers: one lane, and about as many registers as amd64 has.
var Portable = vector.ISA{Lanes: 1, Registers: 15, MaxKeepsNaN: true}

// goType is the type of a variable. An instruction that takes integers takes them as wide as they come.
type goType string

const (
	asItComes goType = ""
	goFloat   goType = "float32"
	goInt     goType = "int32"
	goWide    goType = "int64"
)

func typeOf(in *vector.Instr) goType {
	switch {
	case vector.IsWide(in.Type):
		return goWide
	case in.Type.IsInteger():
		return goInt
	}
	return goFloat
}

// goForm spells an instruction. The conversions around products keep Go from fusing them differently
// in two kernels that must compute the same value.
type goForm struct {
	format string
	takes  goType
	gives  goType // if it is not the type of the first argument
}

func onFloats(format string) goForm   { return goForm{format: format, takes: goFloat} }
func onIntegers(format string) goForm { return goForm{format: format, takes: goInt} }

var goForms = map[vector.Op]goForm{
	vector.Move: {format: "%s"},
	vector.Add:  onFloats("%s + %s"), vector.Sub: onFloats("%s - %s"),
	vector.Mul: onFloats("float32(%s * %s)"), vector.Div: onFloats("%s / %s"),
	vector.Max: onFloats("max(%s, %s)"), vector.Min: onFloats("min(%s, %s)"),
	vector.MulAdd: onFloats("%s*%s + %s"), vector.NegMulAdd: onFloats("%[3]s - %[1]s*%[2]s"),
	vector.Sqrt:  onFloats("float32(math.Sqrt(float64(%s)))"),
	vector.Floor: onFloats("float32(math.Floor(float64(%s)))"),

	vector.ToInt: {"int32(%s)", goFloat, goInt}, vector.ToWideInt: {"int64(%s)", goFloat, goWide},
	vector.ToFloat: {"float32(%s)", goInt, goFloat}, vector.UnsignedToFloat: {"float32(uint64(%s))", goInt, goFloat},
	vector.Widen: {"int64(%s)", goInt, goWide}, vector.Narrow: {"int32(%s)", goInt, goInt},

	vector.IntAdd: onIntegers("%s + %s"), vector.IntSub: onIntegers("%s - %s"), vector.IntMul: onIntegers("%s * %s"),
	vector.IntDiv: onIntegers("%s / %s"), vector.UnsignedDiv: onIntegers("int64(uint64(%s) / uint64(%s))"),
	vector.IntMax: onIntegers("max(%s, %s)"), vector.IntMin: onIntegers("min(%s, %s)"),
	vector.And: onIntegers("%s & %s"), vector.Xor: onIntegers("%s ^ %s"),
	vector.ShiftLeft: onIntegers("%s << %s"), vector.ShiftRightSigned: onIntegers("%s >> %s"),
	vector.ShiftRight: onIntegers("int32(uint32(%s) >> %s)"),

	vector.IfLess: onFloats("%s < %s"), vector.IfLessEqual: onFloats("%s <= %s"), vector.IfEqual: onFloats("%s == %s"),
	vector.IfIntLess: onIntegers("%s < %s"), vector.IfIntEqual: onIntegers("%s == %s"),
}

// goFunc is a function being written. Pointers are fixed bases pN and byte offsets oN, because
// Go does not let a pointer leave its array even for a moment.
type goFunc struct {
	out      *bytes.Buffer
	f        *vector.Func
	depth    int
	types    []goType // of the values that have been declared
	counters []int    // those that are in scope
	scopes   []int    // how many were at the start of each open loop
}

// WriteGo appends a function for the Portable machine, already in gofmt's form.
// It needs the packages math and unsafe, and the runtime as rt.
func WriteGo(out *bytes.Buffer, name string, f *vector.Func) {
	g := &goFunc{out: out, f: f, types: make([]goType, f.Values)}
	g.line("func %s(a *rt.Args) {", name)
	g.depth++
	accessed := accessedPointers(f)
	for number, pointer := range f.Pointers {
		if accessed[number] && pointer.Arg < 0 {
			g.line("o%d := 0", number)
		} else if accessed[number] {
			g.line("p%d, o%[1]d := a.Pointers[%d], 0", number, pointer.Arg)
		}
	}
	for i := range f.Body {
		if in := &f.Body[i]; in.Pointers() == nil || accessed[in.Address.Pointer] {
			g.instruction(in)
		}
	}
	g.depth--
	g.line("}")
}

// accessedPointers marks the pointers with which a function does more than move them.
func accessedPointers(f *vector.Func) []bool {
	accessed := make([]bool, len(f.Pointers))
	for i := range f.Body {
		for _, pointer := range f.Body[i].Pointers() {
			accessed[pointer] = accessed[pointer] || !f.Body[i].Op.IsControl()
		}
	}
	return accessed
}

func (g *goFunc) line(format string, args ...any) {
	for range g.depth {
		g.out.WriteByte('\t')
	}
	fmt.Fprintf(g.out, format, args...)
	g.out.WriteByte('\n')
}

func (g *goFunc) instruction(in *vector.Instr) {
	form := goForms[in.Op]
	switch {
	case in.Op.IsControl():
		g.control(in)
	case in.Op == vector.Const:
		g.assign(in.Dst, typeOf(in), constant(in))
	case in.Op == vector.Load && in.Type.IsNarrow():
		g.assign(in.Dst, goInt, "int32("+element(in.Address, goType(in.Type.String()))+")")
	case in.Op == vector.Load:
		g.assign(in.Dst, typeOf(in), element(in.Address, typeOf(in)))
	case in.Op == vector.Position:
		g.assign(in.Dst, goInt, fmt.Sprintf("int32((o%d + %d) >> 2)", in.Address.Pointer, in.Address.Offset))
	case in.Op == vector.Store && in.Type.IsNarrow():
		g.line("%s = %s(%s)", element(in.Address, goType(in.Type.String())), in.Type, g.as(in.Args[0], goInt))
	case in.Op == vector.Store:
		g.line("%s = %s", element(in.Address, typeOf(in)), g.as(in.Args[0], typeOf(in)))
	case in.Op.IsSelect():
		chosen := g.types[in.Args[2]]
		condition := fmt.Sprintf(form.format, g.as(in.Args[0], form.takes), g.as(in.Args[1], form.takes))
		g.assign(in.Dst, chosen, g.as(in.Args[3], chosen))
		g.line("if %s {", condition)
		g.line("\tv%d = %s", in.Dst, g.as(in.Args[2], chosen))
		g.line("}")
	default:
		var args []any
		for _, arg := range in.Args {
			args = append(args, g.as(arg, form.takes))
		}
		if in.Amount != 0 || in.Op == vector.ShiftRight {
			args = append(args, strconv.Itoa(in.Amount))
		}
		g.assign(in.Dst, cmp.Or(form.gives, g.typeAs(in.Args[0], form.takes)), fmt.Sprintf(form.format, args...))
	}
}

func (g *goFunc) assign(v vector.Value, t goType, expression string) {
	if g.types[v] != asItComes {
		g.line("v%d = %s", v, expression)
		return
	}
	g.types[v] = t
	g.line("v%d := %s", v, expression)
}

// typeAs returns the type in which v serves where another is wanted.
func (g *goFunc) typeAs(v vector.Value, wanted goType) goType {
	if wanted == asItComes || g.types[v] == goWide {
		return g.types[v]
	}
	return wanted
}

// as returns the bits of v in that type.
func (g *goFunc) as(v vector.Value, wanted goType) string {
	name := "v" + strconv.Itoa(int(v))
	switch g.typeAs(v, wanted) {
	case g.types[v]:
		return name
	case goInt:
		return "int32(math.Float32bits(" + name + "))"
	}
	return "math.Float32frombits(uint32(" + name + "))"
}

func constant(in *vector.Instr) string {
	bits := in.Bits[0]
	switch value := float64(math.Float32frombits(bits)); {
	case vector.IsWide(in.Type):
		return fmt.Sprintf("int64(%d)", int64(in.Bits[1])<<32|int64(bits))
	case in.Type.IsInteger():
		return fmt.Sprintf("int32(%d)", int32(bits))
	case math.IsNaN(value) || math.IsInf(value, 0) || bits == 1<<31:
		return fmt.Sprintf("math.Float32frombits(%#x)", bits)
	default:
		return "float32(" + strconv.FormatFloat(value, 'g', -1, 32) + ")"
	}
}

func element(address vector.Address, t goType) string {
	var offset strings.Builder
	fmt.Fprintf(&offset, "o%d", address.Pointer)
	if address.Offset != 0 {
		fmt.Fprintf(&offset, "%+d", address.Offset)
	}
	if address.Scale != 0 {
		fmt.Fprintf(&offset, "%+d*int(%s)", address.Scale, element(vector.Address{Pointer: address.Via, Offset: address.ViaOffset}, goInt))
	}
	return fmt.Sprintf("*(*%s)(unsafe.Add(p%d, %s))", t, address.Pointer, &offset)
}

func (g *goFunc) control(in *vector.Instr) {
	word := fmt.Sprintf("a.%s[%d]", fieldNames[in.Word.Field], in.Word.Range)
	switch in.Op {
	case vector.Advance:
		g.line("o%d += %d", in.Address.Pointer, in.Amount)
	case vector.AdvanceBy:
		g.line("o%d += %d * %s", in.Address.Pointer, in.Amount, word)
	case vector.Count:
		if in.Amount > 0 {
			word = strconv.Itoa(in.Amount)
		}
		if slices.Contains(g.counters, in.Counter) {
			g.line("n%d = %s", in.Counter, word)
		} else {
			g.counters = append(g.counters, in.Counter)
			g.line("n%d := %s", in.Counter, word)
		}
	case vector.Loop:
		g.line("for ; n%d >= %d; n%[1]d -= %[2]d {", in.Counter, in.Amount)
		g.scopes = append(g.scopes, len(g.counters))
		g.depth++
	case vector.End:
		g.depth--
		g.counters = g.counters[:g.scopes[g.depth-1]]
		g.scopes = g.scopes[:g.depth-1]
		g.line("}")
	}
}
