package cpu

import "github.com/netc/netc/codegen/vector"

// armFile holds functions for NEON.
type armFile struct {
	*listing
	macros map[string]macro // those that it calls, by name
}

// The registers with a fixed job. Go and the platforms reserve R18 and those from R27 on.
const (
	argsRegister      = "R0"
	constantsRegister = "R1"
	modeRegister      = "R2" // the caller's FPCR
	scratchRegister   = "R3"
	stackRegister     = "RSP"
)

// armRegisters hold scalars, and the rest of them anchors.
var armRegisters = []string{
	"R4", "R5", "R6", "R7", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15", "R16", "R17",
	"R19", "R20", "R21", "R22", "R23", "R24", "R25", "R26",
}

const fewestAnchors = 4

// armFunc is a function being written.
type armFunc struct {
	armFile
	function
	loads
	code      []vector.Instr
	homes     map[scalar]home
	anchors   []anchor // the one that was used last comes first
	constants constantPool
}

// home is a register, or else a slot.
type home struct {
	register string
	slot     int
}

func (file armFile) Add(name string, f *vector.Func) {
	a := &armFunc{armFile: file, homes: map[scalar]home{}}
	f, a.loads = planLoads(f)
	a.code = f.Body
	a.allocator = newAllocator(f, neon.Registers)
	a.fetch, a.spill = a.fetchValue, a.spillRegister
	a.enter(f)
	if f.Flushes {
		const flushToZero = 1 << 24
		a.emit("MRS", "FPCR", modeRegister)
		a.emit("ORR", immediate(flushToZero), modeRegister, scratchRegister)
		a.emit("MSR", scratchRegister, "FPCR")
	}
	a.translate(f.Body, a.instruction)
	if f.Flushes {
		a.emit("MSR", modeRegister, "FPCR")
	}
	a.emit("RET")

	if a.constants == nil {
		file.add(name, "", &a.function)
		return
	}
	symbol := name + "_data<>"
	file.add(name, "\tMOVD $"+symbol+"(SB), "+constantsRegister+"\n", &a.function)
	a.constants.write(&file.text, symbol)
}

// call writes an instruction that the assembler knows only as a macro.
func (a *armFunc) call(m macro, f fields) {
	a.macros[m.name] = m
	m.write(&a.body, f)
}

// newSlot returns an offset from the stack pointer, aligned for a vector. The return address lies below the frame.
func (a *armFunc) newSlot() int {
	if a.frame == 0 {
		a.reserve(neonBytes - wordBytes)
	}
	return wordBytes + a.reserve(neonBytes)
}

// enter gives each scalar a register or a slot, and loads the pointers.
func (a *armFunc) enter(f *vector.Func) {
	free := armRegisters
	for _, s := range rankScalars(f) {
		if len(free) > fewestAnchors {
			a.homes[s] = home{register: free[0]}
			free = free[1:]
		} else {
			a.homes[s] = home{slot: a.newSlot()}
		}
	}
	for _, register := range free {
		a.anchors = append(a.anchors, anchor{register: register})
	}
	a.emit("MOVD", "args+0(FP)", argsRegister)
	for number, pointer := range f.Pointers {
		if _, used := a.homes[scalar{false, number}]; used && pointer.Arg < 0 {
			a.set(scalar{false, number}, "$0")
		} else if used {
			a.set(scalar{false, number}, displaced(pointersOffset+pointer.Arg*wordBytes, argsRegister))
		}
	}
}

// set moves an operand into a scalar.
func (a *armFunc) set(s scalar, operand string) {
	if register := a.homes[s].register; register != "" {
		a.emit("MOVD", operand, register)
		return
	}
	a.emit("MOVD", operand, scratchRegister)
	a.emit("MOVD", scratchRegister, displaced(a.homes[s].slot, stackRegister))
}

// read returns the register of a scalar, which is the scratch register if it lives in a slot.
func (a *armFunc) read(s scalar) string {
	if register := a.homes[s].register; register != "" {
		return register
	}
	a.emit("MOVD", displaced(a.homes[s].slot, stackRegister), scratchRegister)
	return scratchRegister
}

// update applies an instruction to a scalar in place.
func (a *armFunc) update(s scalar, mnemonic, operand string) {
	register := a.read(s)
	a.emit(mnemonic, operand, register)
	if register == scratchRegister {
		a.emit("MOVD", register, displaced(a.homes[s].slot, stackRegister))
	}
}

// addition returns the instruction that adds a constant. The assembler splits those that one cannot hold.
func addition(amount int) (mnemonic, operand string) {
	if amount < 0 {
		return "SUB", immediate(-amount)
	}
	return "ADD", immediate(amount)
}

// add sets the register to to the register from plus a constant.
func (a *armFunc) add(amount int, from, to string) {
	mnemonic, operand := addition(amount)
	a.emit(mnemonic, operand, from, to)
}

// scale multiplies a register by a constant.
func (a *armFunc) scale(register string, factor int) {
	a.emit("MOVD", immediate(factor), scratchRegister)
	a.emit("MUL", scratchRegister, register)
}

func (a *armFunc) control(in *vector.Instr) {
	pointer, counter := scalar{false, in.Address.Pointer}, scalar{true, in.Counter}
	amount, word := immediate(in.Amount), displaced(wordOffset(in.Word), argsRegister)
	for i := range a.anchors {
		a.anchors[i].isSet = false
	}
	switch {
	case in.Op == vector.Advance:
		mnemonic, operand := addition(in.Amount)
		a.update(pointer, mnemonic, operand)
	case in.Op == vector.AdvanceBy:
		distance := a.anchors[0].register
		a.emit("MOVD", word, distance)
		a.scale(distance, in.Amount)
		a.update(pointer, "ADD", distance)
	case in.Op == vector.Count && in.Amount > 0:
		a.set(counter, amount)
	case in.Op == vector.Count:
		a.set(counter, word)
	case in.Op == vector.Loop:
		a.update(counter, "SUBS", amount)
		top, end := a.enterLoop()
		a.emit("BLT", end)
		a.label(top)
	case in.Op == vector.End:
		a.update(counter, "SUBS", amount)
		top, end := a.leaveLoop()
		a.emit("BGE", top)
		a.label(end)
		a.update(counter, "ADD", amount)
	}
}
