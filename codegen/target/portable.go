package target

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/netc/netc/codegen/vector"
)

// Portable is the machine that plain Go offers: one lane, and about as many registers as amd64 has.
var Portable = vector.ISA{Lanes: 1, Registers: 15, MaxKeepsNaN: true}

// goForm spells an instruction. The conversions around products keep Go from fusing them differently
// in two kernels that must compute the same value.
type goForm struct {
	format             string
	takesInt, givesInt bool
}

var goForms = map[vector.Op]goForm{
	vector.Move: {format: "%s"},
	vector.Add:  {format: "%s + %s"}, vector.Sub: {format: "%s - %s"},
	vector.Mul: {format: "float32(%s * %s)"}, vector.Div: {format: "%s / %s"},
	vector.Max: {format: "max(%s, %s)"}, vector.Min: {format: "min(%s, %s)"},
	vector.MulAdd: {format: "%s*%s + %s"}, vector.NegMulAdd: {format: "%[3]s - %[1]s*%[2]s"},
	vector.Sqrt:  {format: "float32(math.Sqrt(float64(%s)))"},
	vector.Floor: {format: "float32(math.Floor(float64(%s)))"},
	vector.ToInt: {"int32(%s)", false, true}, vector.ToFloat: {"float32(%s)", true, false},
	vector.IntAdd: {"%s + %s", true, true}, vector.IntSub: {"%s - %s", true, true}, vector.IntMul: {"%s * %s", true, true},
	vector.And: {"%s & %s", true, true}, vector.Xor: {"%s ^ %s", true, true},
	vector.ShiftLeft: {"%s << %s", true, true}, vector.ShiftRightSigned: {"%s >> %s", true, true},
	vector.ShiftRight: {"int32(uint32(%s) >> %s)", true, true},
	vector.IfLess:     {format: "%s < %s"}, vector.IfLessEqual: {format: "%s <= %s"}, vector.IfEqual: {format: "%s == %s"},
	vector.IfIntLess: {format: "%s < %s", takesInt: true}, vector.IfIntEqual: {format: "%s == %s", takesInt: true},
}

// goFunc is a function being written. Pointers are fixed bases pN and byte offsets oN, because
// Go does not let a pointer leave its array even for a moment.
type goFunc struct {
	out      *bytes.Buffer
	f        *vector.Func
	depth    int
	declared []bool
	isInt    []bool
	counters []int // those that are in scope
	scopes   []int // how many were at the start of each open loop
}

// WriteGo appends a function for the Portable machine, already in gofmt's form.
// It needs the packages math and unsafe, and the runtime as rt.
func WriteGo(out *bytes.Buffer, name string, f *vector.Func) {
	g := &goFunc{out: out, f: f, declared: make([]bool, f.Values), isInt: make([]bool, f.Values)}
	g.line("func %s(a *rt.Args) {", name)
	g.depth++
	accessed := make([]bool, len(f.Pointers))
	for i := range f.Body {
		for _, pointer := range f.Body[i].Pointers() {
			accessed[pointer] = accessed[pointer] || !f.Body[i].Op.IsControl()
		}
	}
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
		g.assign(in.Dst, in.IsInt, constant(in.Bits[0], in.IsInt))
	case in.Op == vector.Load:
		g.assign(in.Dst, in.IsInt, element(in.Address, in.IsInt))
	case in.Op == vector.Position:
		g.assign(in.Dst, true, fmt.Sprintf("int32((o%d + %d) >> 2)", in.Address.Pointer, in.Address.Offset))
	case in.Op == vector.Store:
		g.line("%s = %s", element(in.Address, in.IsInt), g.as(in.Args[0], in.IsInt))
	case in.Op.IsSelect():
		isInt := g.isInt[in.Args[2]]
		condition := fmt.Sprintf(form.format, g.as(in.Args[0], form.takesInt), g.as(in.Args[1], form.takesInt))
		g.assign(in.Dst, isInt, g.as(in.Args[3], isInt))
		g.line("if %s {", condition)
		g.line("\tv%d = %s", in.Dst, g.as(in.Args[2], isInt))
		g.line("}")
	default:
		var args []any
		for _, arg := range in.Args {
			args = append(args, g.as(arg, form.takesInt))
		}
		if in.Amount != 0 || in.Op == vector.ShiftRight {
			args = append(args, strconv.Itoa(in.Amount))
		}
		g.assign(in.Dst, form.givesInt, fmt.Sprintf(form.format, args...))
	}
}

func (g *goFunc) assign(v vector.Value, isInt bool, expression string) {
	if g.declared[v] {
		g.line("v%d = %s", v, expression)
		return
	}
	g.declared[v], g.isInt[v] = true, isInt
	g.line("v%d := %s", v, expression)
}

// as returns the bits of v as an int32 or as a float32.
func (g *goFunc) as(v vector.Value, wantInt bool) string {
	name := "v" + strconv.Itoa(int(v))
	switch {
	case g.isInt[v] == wantInt:
		return name
	case wantInt:
		return "int32(math.Float32bits(" + name + "))"
	}
	return "math.Float32frombits(uint32(" + name + "))"
}

func constant(bits uint32, isInt bool) string {
	switch value := float64(math.Float32frombits(bits)); {
	case isInt:
		return fmt.Sprintf("int32(%d)", int32(bits))
	case math.IsNaN(value) || math.IsInf(value, 0) || bits == 1<<31:
		return fmt.Sprintf("math.Float32frombits(%#x)", bits)
	default:
		return "float32(" + strconv.FormatFloat(value, 'g', -1, 32) + ")"
	}
}

func element(address vector.Address, isInt bool) string {
	var offset strings.Builder
	fmt.Fprintf(&offset, "o%d", address.Pointer)
	if address.Offset != 0 {
		fmt.Fprintf(&offset, "%+d", address.Offset)
	}
	if address.Scale != 0 {
		fmt.Fprintf(&offset, "%+d*int(%s)", address.Scale, element(vector.Address{Pointer: address.Via, Offset: address.ViaOffset}, true))
	}
	kind := "float32"
	if isInt {
		kind = "int32"
	}
	return fmt.Sprintf("*(*%s)(unsafe.Add(p%d, %s))", kind, address.Pointer, &offset)
}

func (g *goFunc) control(in *vector.Instr) {
	word := fmt.Sprintf("a.Start[%d]", in.Word.Loop)
	if in.Word.IsCount {
		word = fmt.Sprintf("a.Count[%d]", in.Word.Loop)
	}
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
		g.counters, g.scopes = g.counters[:g.scopes[g.depth-1]], g.scopes[:g.depth-1]
		g.line("}")
	}
}
