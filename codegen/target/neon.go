package target

import (
	"bytes"
	"strconv"

	"github.com/netc/netc/codegen/vector"
)

const (
	neonLanes = 4
	neonBytes = 4 * neonLanes
)

var neon = Target{
	Name: "NEON", Arch: "arm64",
	ISA:     vector.ISA{Lanes: neonLanes, Registers: 32, MaxKeepsNaN: true, CanFlush: true},
	NewFile: func() File { return armFile{newListing()} },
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
	vector.And:              {0x4e201c00, "and vD.16b, vN.16b, vM.16b"},
	vector.Xor:              {0x6e201c00, "eor vD.16b, vN.16b, vM.16b"},
	vector.ShiftLeft:        {0x4f205400, "shl vD.4s, vN.4s, #I"},
	vector.ShiftRight:       {0x6f200400, "ushr vD.4s, vN.4s, #I"},
	vector.ShiftRightSigned: {0x4f200400, "sshr vD.4s, vN.4s, #I"},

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
type fields struct {
	d, n, m int
	i       int // as the text shows it
	iBits   int // as the instruction holds it
}

func laneFields(d, n, m, lane int) fields { return fields{d, n, m, lane, lane&1<<21 | lane>>1<<11} }

// shiftFields takes a shift from 0 to 31 to the left, or from 1 to 32 to the right.
func shiftFields(op vector.Op, d, n, shift int) fields {
	if op == vector.ShiftLeft {
		return fields{d: d, n: n, i: shift, iBits: shift << 16}
	}
	return fields{d: d, n: n, i: shift, iBits: (32 - shift) << 16}
}

// write appends the instruction as a WORD, with its text as a comment.
func (e encoding) write(out *bytes.Buffer, f fields) {
	if e.bits == 0 {
		panic("an instruction of the vector language has no encoding for NEON")
	}
	line := append(out.AvailableBuffer(), "\tWORD $0x"...)
	line = append(strconv.AppendUint(line, uint64(e.bits)|uint64(f.d|f.n<<5|f.m<<16|f.iBits), 16), " // "...)
	for _, c := range []byte(e.text) {
		switch c {
		case 'D':
			line = strconv.AppendInt(line, int64(f.d), 10)
		case 'N':
			line = strconv.AppendInt(line, int64(f.n), 10)
		case 'M':
			line = strconv.AppendInt(line, int64(f.m), 10)
		case 'I':
			line = strconv.AppendInt(line, int64(f.i), 10)
		default:
			line = append(line, c)
		}
	}
	out.Write(append(line, '\n'))
}
