package cpu

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/netc/netc/codegen/vector"
)

// x86File holds functions for one width of vectors.
type x86File struct {
	*avx
	listing
	constants map[string][]uint32 // by their symbols
	idioms    map[string]idiom    // those that it uses, by name
	hasVexDot bool
}

func (set *avx) newFile() File {
	return &x86File{avx: set, constants: map[string][]uint32{}, idioms: map[string]idiom{}}
}

func (file *x86File) Bytes() []byte {
	var data bytes.Buffer
	for _, symbol := range slices.Sorted(maps.Keys(file.constants)) {
		writeData(&data, symbol+"<>", file.constants[symbol])
	}
	var text bytes.Buffer
	var defined []string
	for _, mnemonic := range slices.Sorted(maps.Keys(nicknames)) {
		fmt.Fprintf(&text, "#define %s %s\n", nicknames[mnemonic], mnemonic)
		defined = append(defined, nicknames[mnemonic])
	}
	for _, name := range slices.Sorted(maps.Keys(file.idioms)) {
		text.WriteString(file.idioms[name].definition())
		defined = append(defined, name)
	}
	if file.hasVexDot {
		text.WriteString(vexDot)
	}
	text.Write(file.text.Bytes())
	text.WriteByte('\n')
	abbreviate(&text, data.Bytes())
	for _, name := range defined {
		fmt.Fprintf(&text, "#undef %s\n", name)
	}
	return text.Bytes()
}

// nicknames shorten the mnemonics that most lines have.
var nicknames = map[string]string{"VMOVUPS": "MOV", "VBROADCASTSS": "DUP", "VFMADD231PS": "FMA", "VMULPS": "MUL", "VADDPS": "ADD"}

// generalRegisters hold scalars. AX is kept for computing addresses; Go reserves BP and R15.
var generalRegisters = []string{"BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14"}

// x86Func is a function being written.
type x86Func struct {
	*x86File
	function
	scalars map[scalar]string
	inAX    *vector.Address // the base that AX holds, if any
	masked  []int           // the number of lanes that K1, K2 and so on let through

	callersMode int // the slot of the caller's MXCSR, or none
}

func (file *x86File) Add(name string, f *vector.Func) {
	x := &x86Func{x86File: file, scalars: map[scalar]string{}, callersMode: none}
	x.allocator = newAllocator(f, file.registers)
	x.fetch, x.spill = x.fetchValue, x.spillRegister
	x.enter(f)
	if f.Flushes {
		x.callersMode = x.reserve(wordBytes)
		x.call(flushDenormals, strconv.Itoa(x.callersMode))
		x.inAX = nil
	}
	x.translate(f.Body, x.instruction)
	x.leave()

	masks := ""
	for i, lanes := range x.masked {
		masks += fmt.Sprintf("\tMOVL $%#x, AX\n\tKMOVW AX, K%d\n", 1<<lanes-1, i+1)
	}
	file.add(name, masks, &x.function)
}

// constant returns the address of some lanes. They are named for their content and the file's
// instruction set, so that no function's text depends on another's.
func (file *x86File) constant(lanes []uint32) string {
	var symbol string
	switch {
	case len(lanes) == 1:
		symbol = fmt.Sprintf("%s_%x", file.tag, lanes[0])
	case !slices.ContainsFunc(lanes, func(bits uint32) bool { return bits != lanes[0] }):
		symbol = fmt.Sprintf("%sx%x", file.tag, lanes[0])
	default:
		symbol = fmt.Sprintf("%sh%.6x", file.tag, sha256.Sum256(fmt.Append(nil, lanes)))
	}
	file.constants[symbol] = lanes
	return symbol + "<>(SB)"
}

// emit writes an instruction, and notes whether it changes AX.
func (x *x86Func) emit(mnemonic string, operands ...string) {
	x.function.emit(cmp.Or(nicknames[mnemonic], mnemonic), operands...)
	if len(operands) > 0 && operands[len(operands)-1] == "AX" {
		x.inAX = nil
	}
}

// enter gives each scalar a register or a slot, and loads the pointers.
func (x *x86Func) enter(f *vector.Func) {
	for i, s := range rankScalars(f) {
		if i < len(generalRegisters) {
			x.scalars[s] = generalRegisters[i]
		} else {
			x.scalars[s] = displaced(x.reserve(wordBytes), "SP")
		}
	}
	for number, pointer := range f.Pointers {
		switch home, used := x.scalars[scalar{false, number}]; {
		case !used:
		case pointer.Local > 0:
			x.startLocal(home, pointer.Local)
		case pointer.Arg < 0:
			x.emit("MOVQ", "$0", home)
		default:
			x.loadArg(pointersOffset+pointer.Arg*wordBytes, home)
		}
	}
}

func (x *x86Func) leave() {
	if x.callersMode != none {
		x.emit("VLDMXCSR", displaced(x.callersMode, "SP"))
	}
	x.emit("VZEROUPPER")
	x.emit("RET")
}

// arg returns a field of the runtime's Args.
func (x *x86Func) arg(offset int) string {
	if x.inAX != argsInAX {
		x.call(argsToAX)
		x.inAX = argsInAX
	}
	return displaced(offset, "AX")
}

var argsInAX = &vector.Address{Pointer: none}

func (x *x86Func) loadArg(offset int, home string) {
	if slices.Contains(generalRegisters, home) {
		x.emit("MOVQ", x.arg(offset), home)
		return
	}
	x.emit("MOVQ", x.arg(offset), "AX")
	x.emit("MOVQ", "AX", home)
}

// memory returns the operand for an address, which is good until AX next changes.
func (x *x86Func) memory(address vector.Address) string {
	if address.ByMark {
		return x.byMark(address)
	}
	home := x.scalars[scalar{false, address.Pointer}]
	if address.Scale == 0 && slices.Contains(generalRegisters, home) {
		return displaced(address.Offset, home)
	}
	base := address
	base.Offset = 0
	if x.inAX == nil || *x.inAX != base {
		if address.Scale == 0 {
			x.emit("MOVQ", home, "AX")
		} else {
			x.emit("MOVLQSX", x.memory(vector.Address{Pointer: address.Via, Offset: address.ViaOffset}), "AX")
			x.emit("IMUL3Q", immediate(address.Scale), "AX", "AX")
			x.emit("ADDQ", home, "AX")
		}
		x.inAX = &base
	}
	return displaced(address.Offset, "AX")
}

func (x *x86Func) control(in *vector.Instr) {
	pointer, counter := x.scalars[scalar{false, in.Address.Pointer}], x.scalars[scalar{true, in.Counter}]
	amount, step := immediate(in.Amount), strconv.Itoa(in.Amount)
	switch {
	case in.Op == vector.Advance:
		x.emit("ADDQ", amount, pointer)
	case in.Op == vector.AdvanceBy:
		x.call(advanceBy, pointer, step, x.arg(wordOffset(in.Word)))
	case in.Op == vector.Count && in.Amount > 0:
		x.emit("MOVQ", amount, counter)
	case in.Op == vector.Count:
		x.loadArg(wordOffset(in.Word), counter)
	case in.Op == vector.Loop:
		top, end := x.enterLoop()
		x.call(openLoop, counter, step, top, end)
	case in.Op == vector.End:
		top, end := x.leaveLoop()
		x.call(closeLoop, counter, step, top, end)
	}
	x.inAX = nil
}
