package cpu

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/netc/netc/codegen/vector"
)

const (
	neonLanes = 4
	neonBytes = 4 * neonLanes
)

var neonDot = Extension{Name: "NEONDot", Doc: "NEON with SDOT", Skill: Words, Dot: vector.DotSigned}

var neon = Target{
	Name: "NEON", Doc: "Arm's vectors of 128 bits", Arch: "arm64",
	ISA: vector.ISA{Lanes: neonLanes, Registers: 32, Dot: vector.DotByHalves, MaxKeepsNaN: true, CanFlush: true, LoadsHalves: true},
	Extensions: []Extension{
		neonDot,
		{Name: "NEONI8MM", Doc: "NEONDot with USDOT", Skill: Words, Dot: vector.DotMixed, Includes: &neonDot},
	},
	NewFile: func() File { return armFile{new(listing), map[string]macro{}} },
}

// encoding is an instruction with its fields at zero, since Go's assembler knows little of NEON's arithmetic.
// In its text, which is Arm's syntax, D, N and M stand for registers and I for a lane or a shift.
type encoding struct {
	bits uint32
	text string
}

var neonEncodings = [vector.Store]encoding{
	vector.Add:       {0x4e20d400, "fadd vD.4s, vN.4s, vM.4s"},
	vector.Sub:       {0x4ea0d400, "fsub vD.4s, vN.4s, vM.4s"},
	vector.Mul:       {0x6e20dc00, "fmul vD.4s, vN.4s, vM.4s"},
	vector.Div:       {0x6e20fc00, "fdiv vD.4s, vN.4s, vM.4s"},
	vector.Max:       {0x4e20f400, "fmax vD.4s, vN.4s, vM.4s"},
	vector.Min:       {0x4ea0f400, "fmin vD.4s, vN.4s, vM.4s"},
	vector.MulAdd:    {0x4e20cc00, "fmla vD.4s, vN.4s, vM.4s"},
	vector.NegMulAdd: {0x4ea0cc00, "fmls vD.4s, vN.4s, vM.4s"},
	vector.Sqrt:      {0x6ea1f800, "fsqrt vD.4s, vN.4s"},
	vector.Floor:     {0x4e219800, "frintm vD.4s, vN.4s"},
	vector.ToInt:     {0x4ea1b800, "fcvtzs vD.4s, vN.4s"},
	vector.ToFloat:   {0x4e21d800, "scvtf vD.4s, vN.4s"},

	vector.IntAdd:           {0x4ea08400, "add vD.4s, vN.4s, vM.4s"},
	vector.IntSub:           {0x6ea08400, "sub vD.4s, vN.4s, vM.4s"},
	vector.IntMul:           {0x4ea09c00, "mul vD.4s, vN.4s, vM.4s"},
	vector.IntMax:           {0x4ea06400, "smax vD.4s, vN.4s, vM.4s"},
	vector.IntMin:           {0x4ea06c00, "smin vD.4s, vN.4s, vM.4s"},
	vector.And:              {0x4e201c00, "and vD.16b, vN.16b, vM.16b"},
	vector.Xor:              {0x6e201c00, "eor vD.16b, vN.16b, vM.16b"},
	vector.ShiftLeft:        {0x4f205400, "shl vD.4s, vN.4s, #I"},
	vector.ShiftRight:       {0x6f200400, "ushr vD.4s, vN.4s, #I"},
	vector.ShiftRightSigned: {0x4f200400, "sshr vD.4s, vN.4s, #I"},

	vector.HighBytes:       {0x6f180400, "ushr vD.8h, vN.8h, #8"},
	vector.HighBytesSigned: {0x4f180400, "sshr vD.8h, vN.8h, #8"},
	vector.MulHalves:       {0x4e609c00, "mul vD.8h, vN.8h, vM.8h"},
	vector.AddHalves:       {0x4e606800, "sadalp vD.4s, vN.8h"},
	vector.AddSignedDot:    {0x4e809400, "sdot vD.4s, vN.16b, vM.16b"},
	vector.AddMixedDot:     {0x4e809c00, "usdot vD.4s, vN.16b, vM.16b"},

	// These take their arguments the other way round, and give a mask.
	vector.IfLess:      {0x6ea0e400, "fcmgt vD.4s, vN.4s, vM.4s"},
	vector.IfLessEqual: {0x6e20e400, "fcmge vD.4s, vN.4s, vM.4s"},
	vector.IfEqual:     {0x4e20e400, "fcmeq vD.4s, vN.4s, vM.4s"},
	vector.IfIntLess:   {0x4ea03400, "cmgt vD.4s, vN.4s, vM.4s"},
	vector.IfIntEqual:  {0x6ea08c00, "cmeq vD.4s, vN.4s, vM.4s"},

	vector.ZipLow:       {0x4e803800, "zip1 vD.4s, vN.4s, vM.4s"},
	vector.ZipHigh:      {0x4e807800, "zip2 vD.4s, vN.4s, vM.4s"},
	vector.ZipLowPairs:  {0x4ec03800, "zip1 vD.2d, vN.2d, vM.2d"},
	vector.ZipHighPairs: {0x4ec07800, "zip2 vD.2d, vN.2d, vM.2d"},
}

// byElement holds the forms that multiply by one lane of their last register.
var byElement = [vector.Store]encoding{
	vector.Mul:       {0x4f809000, "fmul vD.4s, vN.4s, vM.s[I]"},
	vector.MulAdd:    {0x4f801000, "fmla vD.4s, vN.4s, vM.s[I]"},
	vector.NegMulAdd: {0x4f805000, "fmls vD.4s, vN.4s, vM.s[I]"},
}

// fields are what an encoding leaves open.
type fields struct{ d, n, m, i int }

// macro is an encoding as the assembler is given it, such as fmla_lane(D,N,M,I).
type macro struct {
	encoding
	name       string
	parameters []string
}

var neonMacros, byElementMacros = macrosFor(neonEncodings), macrosFor(byElement)

func macrosFor(encodings [vector.Store]encoding) (macros [vector.Store]macro) {
	for op, e := range encodings {
		macros[op] = newMacro(e)
	}
	return macros
}

// newMacro names an instruction for its mnemonic and, where the same one has several, the form of its result.
func newMacro(e encoding) macro {
	m := macro{encoding: e}
	m.name, _, _ = strings.Cut(e.text, " ")
	if strings.Contains(e.text, "[I]") {
		m.name += "_lane"
	}
	for _, form := range []string{"2d", "8h", "8b"} {
		if strings.Contains(e.text, "vD."+form) {
			m.name += "_" + form
		}
	}
	m.parameters = slices.DeleteFunc([]string{"D", "N", "M", "I"}, func(field string) bool { return !strings.Contains(e.text, field) })
	return m
}

// word returns the instruction as an expression of the parameters.
func (m macro) word() string {
	word := fmt.Sprintf("%#x|(D)|(N)<<5", m.bits)
	if slices.Contains(m.parameters, "M") {
		word += "|(M)<<16"
	}
	switch {
	case strings.HasSuffix(m.name, "_lane"):
		word += "|((I)&1)<<21|((I)>>1)<<11"
	case strings.HasSuffix(m.name, "shl"): // from 0 to 31
		word += "|(I)<<16"
	case strings.HasSuffix(m.name, "shr"): // from 1 to 32
		word += "|(32-(I))<<16"
	}
	return word
}

func (file armFile) Bytes() []byte {
	text := []byte("\n")
	for _, name := range slices.Sorted(maps.Keys(file.macros)) {
		m := file.macros[name]
		text = fmt.Appendf(text, "#define %s(%s) WORD $(%s)\n", name, strings.Join(m.parameters, ","), m.word())
	}
	return append(text, file.text.Bytes()...)
}

// write appends a call of the macro.
func (m macro) write(out *bytes.Buffer, f fields) {
	if m.bits == 0 {
		panic("an instruction of the vector language has no encoding for NEON")
	}
	line := append(append(out.AvailableBuffer(), '\t'), m.name...)
	separator := byte('(')
	for _, parameter := range m.parameters {
		value := [...]int{f.d, f.n, f.m, f.i}[strings.Index("DNMI", parameter)]
		line = strconv.AppendInt(append(line, separator), int64(value), 10)
		separator = ','
	}
	out.Write(append(line, ")\n"...))
}
