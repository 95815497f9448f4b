package cpu

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
)

const (
	wasmLanes = 4
	wasmBytes = laneBytes * wasmLanes

	// An engine gives the locals the processor's registers. On amd64 it has 15, and a product needs one until it is added.
	wasmRegisters = 14
)

// wasm leaves out relaxed SIMD, since an engine that lacks one instruction refuses the whole program.
var wasm = Target{
	Name: "Wasm", Doc: "WebAssembly's SIMD", Arch: "wasm", Release: "go1.27", IsOptional: true,
	ISA:     vector.ISA{Lanes: wasmLanes, Registers: wasmRegisters, Dot: vector.DotByHalfPairs, Permutes: true},
	NewFile: func() File { return wasmFile{new(listing), map[string]string{}} },
}

// phrase is a macro: some instructions of the stack machine, in which A, B, C and D stand for the arguments of a call.
type phrase struct{ name, text string }

func ofOne(mnemonic string) phrase { return named(mnemonic, "Get A; "+mnemonic) }
func ofTwo(mnemonic string) phrase { return named(mnemonic, "Get A; Get B; "+mnemonic) }
func shift(mnemonic string) phrase { return named(mnemonic, "Get A; I32Const $B; "+mnemonic) }

func named(mnemonic, text string) phrase { return phrase{strings.ToLower(mnemonic), text} }

func chooseBy(comparison string) phrase {
	return named("if_"+comparison, "Get C; Get D; Get A; Get B; "+comparison+"; V128Bitselect")
}

// Go's assembler writes no immediates for a shuffle, or for a load of less than a vector, so other instructions stand in.
// It takes the number of a lane, and the offset of a vector's store, as a second operand.

// wasmPhrases leave the result of an instruction on the stack.
var wasmPhrases = [vector.Store]phrase{
	vector.Move: {"move", "Get A"},

	vector.Add: ofTwo("F32x4Add"), vector.Sub: ofTwo("F32x4Sub"), vector.Mul: ofTwo("F32x4Mul"), vector.Div: ofTwo("F32x4Div"),
	vector.Sqrt: ofOne("F32x4Sqrt"), vector.Floor: ofOne("F32x4Floor"),
	vector.ToInt: ofOne("I32x4TruncSatF32x4S"), vector.ToFloat: ofOne("F32x4ConvertI32x4S"),

	vector.Max:       {"pmax", "Get B; Get A; F32x4Pmax"}, // these keep a NaN in their first operand
	vector.Min:       {"pmin", "Get B; Get A; F32x4Pmin"},
	vector.MulAdd:    {"madd", "Get C; Get A; Get B; F32x4Mul; F32x4Add"},
	vector.NegMulAdd: {"nmadd", "Get C; Get A; Get B; F32x4Mul; F32x4Sub"},

	vector.IntAdd: ofTwo("I32x4Add"), vector.IntSub: ofTwo("I32x4Sub"), vector.IntMul: ofTwo("I32x4Mul"),
	vector.IntMax: ofTwo("I32x4MaxS"), vector.IntMin: ofTwo("I32x4MinS"),
	vector.And: ofTwo("V128And"), vector.Xor: ofTwo("V128Xor"),
	vector.ShiftLeft: shift("I32x4Shl"), vector.ShiftRight: shift("I32x4ShrU"), vector.ShiftRightSigned: shift("I32x4ShrS"),

	vector.HighBytes:       {"high_bytes", "Get A; I32Const $8; I16x8ShrU"},
	vector.HighBytesSigned: {"high_bytes_signed", "Get A; I32Const $8; I16x8ShrS"},
	vector.RaiseBytes:      {"raise_bytes", "Get A; I32Const $8; I16x8Shl"},
	vector.MulHalfPairs:    ofTwo("I32x4DotI16x8S"),

	vector.IfLess: chooseBy("F32x4Lt"), vector.IfLessEqual: chooseBy("F32x4Le"), vector.IfEqual: chooseBy("F32x4Eq"),
	vector.IfIntLess: chooseBy("I32x4LtS"), vector.IfIntEqual: chooseBy("I32x4Eq"),

	vector.ZipLow:       {"zip_low", "Get A; I64x2ExtendLowI32x4U; Get B; I64x2ExtendLowI32x4U; I32Const $32; I64x2Shl; V128Or"},
	vector.ZipHigh:      {"zip_high", "Get A; I64x2ExtendHighI32x4U; Get B; I64x2ExtendHighI32x4U; I32Const $32; I64x2Shl; V128Or"},
	vector.ZipLowPairs:  {"zip_low_pairs", "Get A; Get B; F64x2ExtractLane $0, $0; F64x2ReplaceLane $0, $1"},
	vector.ZipHighPairs: {"zip_high_pairs", "Get B; Get A; F64x2ExtractLane $0, $1; F64x2ReplaceLane $0, $0"},

	// A swizzle picks bytes, so each index becomes those of its lane's four.
	vector.Permute: {"permute", "Get B; Get A; I32Const $3; I32x4Splat; V128And; I32Const $0x04040404; I32x4Splat; I32x4Mul; " +
		"I32Const $0x03020100; I32x4Splat; I32x4Add; I8x16Swizzle"},
}

// wasmPiece names the instructions for a piece of a vector.
type wasmPiece struct{ load, store, shape, extract string }

// wasmPieces holds them by their bytes. Floats keep every bit, and stay in the processor's vector registers.
var wasmPieces = map[int]wasmPiece{
	1: {"I32Load8U", "I32Store8", "I8x16", "ExtractLaneU"},
	2: {"I32Load16U", "I32Store16", "I16x8", "ExtractLaneU"},
	4: {"F32Load", "F32Store", "F32x4", "ExtractLane"},
	8: {"F64Load", "F64Store", "F64x2", "ExtractLane"},
}

// wasmExtensions holds the steps from each narrow type to a lane.
var wasmExtensions = map[ir.Type][]string{
	ir.Int8:   {"I16x8ExtendLowI8x16S", "I32x4ExtendLowI16x8S"},
	ir.Uint8:  {"I16x8ExtendLowI8x16U", "I32x4ExtendLowI16x8U"},
	ir.Int16:  {"I32x4ExtendLowI16x8S"},
	ir.Uint16: {"I32x4ExtendLowI16x8U"},
}

// lowBytes holds the swizzles that bring the low one or two bytes of each lane together.
var lowBytes = map[int][]uint32{1: {0x0c080400}, 2: {0x05040100, 0x0d0c0908}}

// wasmFile holds functions for WebAssembly.
type wasmFile struct {
	*listing
	macros map[string]string // the definitions of those that it calls, by name
}

func (file wasmFile) Bytes() []byte {
	text := []byte("\n")
	for _, name := range slices.Sorted(maps.Keys(file.macros)) {
		text = fmt.Appendf(text, "#define %s%s\n", name, file.macros[name])
	}
	return append(text, file.text.Bytes()...)
}
