package cpu

import (
	"math/bits"
	"slices"

	"github.com/netc/netc/codegen/vector"
)

// onMarks translates the instructions that only an ISA with marks has.
func (x *x86Func) onMarks(in *vector.Instr) {
	counter := x.scalars[scalar{true, in.Counter}]
	switch in.Op {
	case vector.Mark:
		x.mark(in, counter)
	case vector.LoadMarks:
		x.into(counter, "MOVL", x.memory(in.Address))
	case vector.CopyMarks:
		x.into(counter, "MOVQ", x.scalars[scalar{true, in.Amount}])
	case vector.EachMark:
		top, end := x.enterLoop()
		x.emit("CMPQ", counter, "$0")
		x.emit("JEQ", end)
		x.label(top)
		x.into(x.scalars[presentMark], "TZCNTQ", counter)
	case vector.EndMarks:
		top, end := x.leaveLoop()
		x.into(counter, "BLSRQ", counter)
		x.emit("JNE", top)
		x.label(end)
	case vector.If:
		_, end := x.enterLoop()
		x.emit("CMPQ", counter, immediate(in.Amount))
		x.emit("JLT", end)
	case vector.EndIf:
		_, end := x.leaveLoop()
		x.label(end)
	case vector.Return:
		x.leave()
	}
	x.inAX = nil
}

// into emits an instruction that can write only to a register, for a scalar that may have none.
func (x *x86Func) into(home, mnemonic, source string) {
	if slices.Contains(generalRegisters, home) {
		x.emit(mnemonic, source, home)
		return
	}
	x.emit(mnemonic, source, "AX")
	x.emit("MOVQ", "AX", home)
}

func (x *x86Func) mark(in *vector.Instr, counter string) {
	const differsOrUnordered = "$4"
	other, flexible := x.full(x.use(in.Args[1])), x.flexible(in.Args[0])
	mask, move := "K7", "KMOVW"
	if !x.masks {
		mask, move = x.full(x.temporary()), "VMOVMSKPS"
	}
	suffix, operand := flexible()
	x.emit("VCMPPS"+suffix, differsOrUnordered, operand, other, mask)
	if in.Amount == 0 {
		x.into(counter, move, mask)
		return
	}
	x.emit(move, mask, "AX")
	x.emit("SHLQ", immediate(in.Amount), "AX")
	x.emit("ORQ", "AX", counter)
}

// byMark is memory for an address that moves with the present mark.
func (x *x86Func) byMark(address vector.Address) string {
	home, mark := x.scalars[scalar{false, address.Pointer}], x.scalars[presentMark]
	if address.Scale == laneBytes && slices.Contains(generalRegisters, home) && slices.Contains(generalRegisters, mark) {
		return displaced(address.Offset, home) + "(" + mark + "*4)"
	}
	base := address
	base.Offset = 0
	if x.inAX == nil || *x.inAX != base {
		x.scale(mark, address.Scale)
		x.emit("ADDQ", home, "AX")
		x.inAX = &base
	}
	return displaced(address.Offset, "AX")
}

// scale sets AX to a multiple of a scalar. A shift is ready sooner, which counts after each mispredicted branch.
func (x *x86Func) scale(home string, by int) {
	if by&(by-1) != 0 {
		x.emit("IMUL3Q", immediate(by), home, "AX")
		return
	}
	x.emit("MOVQ", home, "AX")
	x.emit("SHLQ", immediate(bits.TrailingZeros(uint(by))), "AX")
}

// startLocal points a scalar at new room in the frame.
func (x *x86Func) startLocal(home string, bytes int) {
	const cacheLine = 64
	x.into(home, "LEAQ", displaced(x.reserve(bytes+cacheLine)+cacheLine-1, "SP"))
	x.emit("ANDQ", immediate(-cacheLine), home)
}
