package cpu

import "github.com/netc/netc/codegen/vector"

// avx describes one width of x86 vectors.
type avx struct {
	name, doc  string
	register   string // the letter of a full register
	tag        string // starts the names of its constants, so it is no other set's
	lanes      int
	registers  int
	masks      bool                 // mask registers and broadcasting operands exist
	mnemonics  map[vector.Op]opcode // where they differ from commonOpcodes
	extensions []Extension
}

// opcode is a mnemonic and its immediate operand, if it has one.
type opcode struct{ mnemonic, immediate string }

var avx2 = &avx{
	name: "AVX2", doc: "with FMA, F16C and BMI1", register: "Y", tag: "Y", lanes: 8, registers: 16,
	// None takes terms in pairs. With 16 registers, Zen 3 then waits for its loads and is a quarter slower.
	extensions: []Extension{
		{Name: "AVXVNNI", Doc: "AVX2 with products of bytes", Skill: Words, Dot: vector.DotMixed},
	},
	mnemonics: map[vector.Op]opcode{
		vector.Floor:      {"VROUNDPS", "$9"},
		vector.EvenBlocks: {"VPERM2F128", "$0x20"},
		vector.OddBlocks:  {"VPERM2F128", "$0x31"},
	},
}

var avx512VNNI = Extension{Name: "AVX512VNNI", Doc: "AVX512 with products of bytes", Skill: Words, Dot: vector.DotMixed}

var avx512 = &avx{
	name: "AVX512", doc: "F, DQ, BW and VL", register: "Z", tag: "Z", lanes: 16, registers: 32, masks: true,
	extensions: []Extension{
		avx512VNNI,
		{Name: "AVX512Zen", Doc: "AVX512VNNI with AMD's spare adders", Skill: Pairs, Includes: &avx512VNNI},
	},
	mnemonics: map[vector.Op]opcode{
		vector.Floor:            {"VRNDSCALEPS", "$9"},
		vector.RoughInverseSqrt: {"VRSQRT14PS", ""},
		vector.EvenBlocks:       {"VSHUFF32X4", "$0x88"},
		vector.OddBlocks:        {"VSHUFF32X4", "$0xdd"},
	},
}

var commonOpcodes = map[vector.Op]opcode{
	vector.Add: {"VADDPS", ""}, vector.Sub: {"VSUBPS", ""}, vector.Mul: {"VMULPS", ""}, vector.Div: {"VDIVPS", ""},
	vector.Max: {"VMAXPS", ""}, vector.Min: {"VMINPS", ""}, vector.Sqrt: {"VSQRTPS", ""},
	vector.MulAdd: {"VFMADD", ""}, vector.NegMulAdd: {"VFNMADD", ""},
	vector.ToInt: {"VCVTTPS2DQ", ""}, vector.ToFloat: {"VCVTDQ2PS", ""},
	vector.IntAdd: {"VPADDD", ""}, vector.IntSub: {"VPSUBD", ""}, vector.IntMul: {"VPMULLD", ""},
	vector.IntMax: {"VPMAXSD", ""}, vector.IntMin: {"VPMINSD", ""},
	vector.And: {"VANDPS", ""}, vector.Xor: {"VXORPS", ""},
	vector.ShiftLeft: {"VPSLLD", ""}, vector.ShiftRight: {"VPSRLD", ""}, vector.ShiftRightSigned: {"VPSRAD", ""},
	vector.HighBytes: {"VPSRLW", "$8"}, vector.HighBytesSigned: {"VPSRAW", "$8"},
	vector.MulBytePairs: {"VPMADDUBSW", ""}, vector.MulHalfPairs: {"VPMADDWD", ""}, vector.AddMixedDot: {"VPDPBUSD", ""},
	vector.RaiseBytes: {"VPSLLW", "$8"}, vector.AddEachHalf: {"VPADDW", ""},
	vector.IfLess: {"VCMPPS", "$0x11"}, vector.IfLessEqual: {"VCMPPS", "$0x12"}, vector.IfEqual: {"VCMPPS", "$0"},
	vector.IfIntLess: {"VPCMPGTD", ""}, vector.IfIntEqual: {"VPCMPEQD", ""},
	vector.ZipLow: {"VUNPCKLPS", ""}, vector.ZipHigh: {"VUNPCKHPS", ""},
	vector.ZipLowPairs: {"VUNPCKLPD", ""}, vector.ZipHighPairs: {"VUNPCKHPD", ""}, vector.Permute: {"VPERMPS", ""},
}

func (set *avx) opcode(op vector.Op) opcode {
	if own, ok := set.mnemonics[op]; ok {
		return own
	}
	return commonOpcodes[op]
}

func (set *avx) target() Target {
	_, estimates := set.mnemonics[vector.RoughInverseSqrt]
	return Target{
		Name: set.name, Doc: set.doc, Arch: "amd64",
		ISA: vector.ISA{
			Lanes: set.lanes, Registers: set.registers, Dot: vector.DotByPairs,
			CanFlush: true, HasMarks: true, LoadsHalves: true, Permutes: true, Estimates: estimates,
		},
		Extensions: set.extensions,
		NewFile:    set.newFile,
	}
}

// vexDot defines the VPDPBUSD of AVX-VNNI, of the registers numbered S (signed), U (unsigned) and D.
// Go's assembler has only the one of AVX-512.
const vexDot = "#define dpbusd(S,U,D) LONG $(0x507de2c4^((D)>>3)<<15^((S)>>3)<<13^(U)<<19); BYTE $(0xc0|((D)&7)<<3|(S)&7)\n"
