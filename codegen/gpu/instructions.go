package gpu

import (
	"strings"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
)

// thread is the machine that formulas are written for: a lane of the vector language is a thread.
var thread = vector.ISA{Lanes: 1, MaxKeepsNaN: true}

// mnemonics spells the vector language, with # for the bits of the first argument.
// Each float instruction names its rounding, or the assembler might fuse differently two formulas that must agree.
var mnemonics = map[vector.Op]string{
	vector.Add: "add.rn.f32", vector.Sub: "sub.rn.f32", vector.Mul: "mul.rn.f32", vector.Div: "div.rn.f32",
	vector.Max: "max.NaN.f32", vector.Min: "min.NaN.f32", vector.MulAdd: "fma.rn.f32", vector.NegMulAdd: "fma.rn.f32",
	vector.Sqrt: "sqrt.rn.f32", vector.Floor: "cvt.rmi.f32.f32",

	vector.ToInt: "cvt.rzi.s32.f32", vector.ToWideInt: "cvt.rzi.s64.f32",
	vector.ToFloat: "cvt.rn.f32.s#", vector.UnsignedToFloat: "cvt.rn.f32.u64",
	vector.Widen: "cvt.s64.s32", vector.Narrow: "cvt.u32.u64",

	vector.IntAdd: "add.s#", vector.IntSub: "sub.s#", vector.IntMul: "mul.lo.s#",
	vector.IntDiv: "div.s#", vector.UnsignedDiv: "div.u#", vector.IntMax: "max.s#", vector.IntMin: "min.s#",
	vector.And: "and.b#", vector.Xor: "xor.b#",
	vector.ShiftLeft: "shl.b#", vector.ShiftRight: "shr.u#", vector.ShiftRightSigned: "shr.s#",

	vector.IfLess: "setp.lt.f32", vector.IfLessEqual: "setp.le.f32", vector.IfEqual: "setp.eq.f32",
	vector.IfIntLess: "setp.lt.s#", vector.IfIntEqual: "setp.eq.s#",
}

// conversions gives the class of each result that need not be that of the first argument.
var conversions = map[vector.Op]class{
	vector.ToWideInt: wide, vector.Widen: wide, vector.ToFloat: narrow, vector.UnsignedToFloat: narrow, vector.Narrow: narrow,
}

// arithmetic writes an instruction that touches no memory.
func (w *writer) arithmetic(in *vector.Instr, args []register) register {
	if in.Op == vector.Const {
		if vector.IsWide(in.Type) {
			return w.pure(wide, "mov.b64", "0x%08x%08x", in.Bits[1], in.Bits[0])
		}
		return w.pure(narrow, "mov.b32", "0x%08x", in.Bits[0])
	}
	mnemonic, isKnown := mnemonics[in.Op]
	if !isKnown {
		panic("ptx: a formula has an instruction that only a CPU has")
	}
	result := args[0].class()
	mnemonic = strings.Replace(mnemonic, "#", result.bits()[1:], 1)
	switch {
	case in.Op.IsSelect():
		holds := w.pure(predicate, mnemonic, "%s, %s", args[0], args[1])
		return w.pure(args[2].class(), "selp."+args[2].class().bits(), "%s, %s, %s", args[2], args[3], holds)
	case in.Op.IsShift():
		return w.pure(result, mnemonic, "%s, %d", args[0], in.Amount)
	case in.Op == vector.NegMulAdd:
		args[0] = w.pure(narrow, "neg.f32", "%s", args[0])
	case conversions[in.Op] != "":
		result = conversions[in.Op]
	}
	return w.pure(result, mnemonic, "%s", strings.Trim(list(args...), "{}"))
}

// inMemory returns how loads and stores spell a type.
func inMemory(t ir.Type) (spelling string, c class) {
	switch t {
	case ir.Int8:
		return "s8", narrow
	case ir.Uint8:
		return "u8", narrow
	case ir.Int16:
		return "s16", narrow
	case ir.Uint16:
		return "u16", narrow
	case ir.Int64, ir.Uint64:
		return "b64", wide
	}
	return "b32", narrow
}
