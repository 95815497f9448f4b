package cpu

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/netc/netc/codegen/vector"
)

// Go's assembler puts the destination last, and reverses Intel's order of the sources.

func (x *x86Func) instruction(in *vector.Instr) {
	switch op := in.Op; {
	case op.NeedsMarks():
		x.onMarks(in)
	case op.IsControl():
		x.control(in)
	case op == vector.Prefetch:
		x.emit("PREFETCHT1", x.memory(in.Address))
	case op == vector.Store && in.Type.IsNarrow():
		x.storeNarrow(in)
	case op == vector.Store:
		x.store(in)
	case op == vector.Gather:
		x.gather(in)
	case op == vector.Move:
		x.copyTo(x.define(in.Dst), in.Args[0])
	case op == vector.MulAdd, op == vector.NegMulAdd:
		x.multiplyAdd(in)
	case op == vector.AddMixedDot:
		x.addDot(in)
	case op.IsSelect():
		x.choose(in)
	case op.IsShift():
		source := x.use(in.Args[0])
		x.emit(x.opcode(op).mnemonic, immediate(in.Amount), x.full(source), x.full(x.define(in.Dst, in.Args...)))
	default:
		x.arithmetic(in)
	}
}

func (x *x86Func) full(register int) string { return x.register + strconv.Itoa(register) }

// holding returns the least part of a register that holds some lanes.
// Even under a mask, a wider access pays for each cache line that it reaches into.
func (x *x86Func) holding(register, lanes int) string {
	switch {
	case lanes <= 4:
		return "X" + strconv.Itoa(register)
	case lanes <= 8:
		return "Y" + strconv.Itoa(register)
	}
	return x.full(register)
}

// staysInMemory reports whether v is best used as a memory operand.
func (x *x86Func) staysInMemory(v vector.Value) bool {
	state := x.values[v]
	if state.register != none {
		return false
	}
	switch source := state.source; {
	case source == nil:
	case source.Op == vector.Position, source.Type.IsNarrow():
		return false
	case source.Op == vector.Load && source.Lanes != x.lanes && (source.Lanes > 1 || !x.masks):
		return false
	}
	return x.dies(v) || x.room() == 0
}

// flexible prepares the one operand of an instruction that may be in memory. It is to be called after
// the others are in registers; the function that it returns, after the destination is chosen.
func (x *x86Func) flexible(v vector.Value) func() (suffix, operand string) {
	if !x.staysInMemory(v) {
		register := x.full(x.use(v))
		return func() (string, string) { return "", register }
	}
	return func() (string, string) {
		operand, isScalar := x.home(v)
		if isScalar {
			return ".BCST", operand
		}
		return "", operand
	}
}

// home returns where a value is in memory, and whether that holds one lane for all.
func (x *x86Func) home(v vector.Value) (operand string, isScalar bool) {
	switch source := x.values[v].source; {
	case source == nil:
		return displaced(x.values[v].slot, "SP"), false
	case source.Op == vector.Load:
		return x.memory(source.Address), source.Lanes == 1
	case len(source.Bits) == 1 && !x.masks:
		return x.constant(slices.Repeat(source.Bits, x.lanes)), false
	default:
		return x.constant(source.Bits), len(source.Bits) == 1
	}
}

// hasMove reports whether a plain move handles a number of lanes.
func (x *x86Func) hasMove(lanes int) bool { return lanes == x.lanes || lanes == 8 || lanes == 4 }

// K1 to K5 hold masks for a whole function, K6 any further one for a moment, and K7 what an instruction changes.
const lastingMasks = 5

// mask returns a mask register that lets the first lanes through.
func (x *x86Func) mask(lanes int) string {
	if !slices.Contains(x.masked, lanes) {
		if len(x.masked) == lastingMasks {
			x.emit("KMOVW", x.constant([]uint32{1<<lanes - 1}), "K6")
			return "K6"
		}
		x.masked = append(x.masked, lanes)
	}
	return "K" + strconv.Itoa(slices.Index(x.masked, lanes)+1)
}

// loadMask does the job of a mask register with a vector.
func (x *x86Func) loadMask(lanes int, register string) {
	bits := make([]uint32, x.lanes)
	for lane := range lanes {
		bits[lane] = math.MaxUint32
	}
	x.emit("VMOVUPS", x.constant(bits), register)
}

func (x *x86Func) zero(register int) {
	low := x.holding(register, 4)
	x.call(zeroRegister, low)
}

func (x *x86Func) fetchValue(r int, v vector.Value) {
	source, register := x.values[v].source, x.full(r)
	switch {
	case source != nil && source.Op == vector.Position:
		x.emit("LEAQ", x.memory(source.Address), "AX")
		x.emit("SARQ", "$2", "AX")
		x.emit("VMOVD", "AX", x.holding(r, 4))
		x.emit("VPBROADCASTD", x.holding(r, 4), register)
		return
	case source != nil && source.Type.IsNarrow():
		x.loadNarrow(r, source)
		return
	case source != nil && slices.Equal(source.Bits, []uint32{0}):
		x.zero(r)
		return
	}
	switch operand, isScalar := x.home(v); {
	case isScalar:
		x.emit("VBROADCASTSS", operand, register)
	case source == nil || source.Op == vector.Const || source.Lanes == x.lanes:
		x.emit("VMOVUPS", operand, register)
	case x.hasMove(source.Lanes):
		x.emit("VMOVUPS", operand, x.holding(r, source.Lanes))
	case x.masks:
		x.emit("VMOVUPS.Z", operand, x.mask(source.Lanes), x.holding(r, source.Lanes))
	default:
		x.loadMask(source.Lanes, register)
		x.emit("VMASKMOVPS", operand, register, register)
	}
}

func (x *x86Func) spillRegister(r int) int {
	slot := x.reserve(4 * x.lanes)
	x.emit("VMOVUPS", x.full(r), displaced(slot, "SP"))
	return slot
}

func (x *x86Func) copyTo(r int, v vector.Value) {
	if from := x.values[v].register; from != none {
		x.emit("VMOVAPS", x.full(from), x.full(r))
	} else {
		x.fetchValue(r, v)
	}
}

func (x *x86Func) store(in *vector.Instr) {
	r := x.use(in.Args[0])
	switch {
	case in.Lanes == x.lanes:
		x.emit("VMOVUPS", x.full(r), x.memory(in.Address))
	case x.hasMove(in.Lanes):
		x.emit("VMOVUPS", x.holding(r, in.Lanes), x.memory(in.Address))
	case in.Lanes == 2:
		x.emit("VMOVSD", x.holding(r, 4), x.memory(in.Address))
	case in.Lanes == 1:
		x.emit("VMOVSS", x.holding(r, 4), x.memory(in.Address))
	case x.masks:
		x.emit("VMOVUPS", x.holding(r, in.Lanes), x.mask(in.Lanes), x.memory(in.Address))
	default:
		mask := x.full(x.temporary())
		x.loadMask(in.Lanes, mask)
		x.emit("VMASKMOVPS", x.full(r), mask, x.memory(in.Address))
	}
}

func (x *x86Func) gather(in *vector.Instr) {
	indexed := "(" + x.full(x.use(in.Args[0])) + "*4)"
	r := x.define(in.Dst)
	x.zero(r)
	if x.masks {
		x.emit("KMOVW", x.mask(in.Lanes), "K7")
		x.emit("VGATHERDPS", x.memory(in.Address)+indexed, "K7", x.full(r))
		return
	}
	mask := x.full(x.temporary())
	x.loadMask(in.Lanes, mask)
	x.emit("VGATHERDPS", mask, x.memory(in.Address)+indexed, x.full(r))
}

// commutative leaves out Max and Min, which keep a NaN in only one of their arguments.
var commutative = []vector.Op{vector.Add, vector.Mul, vector.IntAdd, vector.IntMul, vector.IntMax, vector.IntMin, vector.And, vector.Xor}

func (x *x86Func) arithmetic(in *vector.Instr) {
	first, last := in.Args[0], in.Args[len(in.Args)-1]
	if slices.Contains(commutative, in.Op) && x.staysInMemory(first) {
		first, last = last, first
	}
	other := ""
	if len(in.Args) == 2 {
		other = x.full(x.use(first))
	}
	if in.Op >= vector.ZipLow || in.Op.SplitsLanes() && (x.masks || len(in.Args) == 1) {
		x.use(last) // these would broadcast other units than lanes, or take nothing from memory
	}
	flexible := x.flexible(last)
	dst := x.full(x.define(in.Dst, in.Args...))
	suffix, operand := flexible()
	code := x.opcode(in.Op)
	x.emit(code.mnemonic+suffix, code.immediate, operand, other, dst)
}

// multiplyAdd picks the form that overwrites an argument which is no longer needed.
func (x *x86Func) multiplyAdd(in *vector.Instr) {
	a, b, c := in.Args[0], in.Args[1], in.Args[2]
	overwritesSum := c == in.Dst || x.isSpent(c)
	if overwritesSum && x.staysInMemory(a) || !overwritesSum && x.isSpent(b) {
		a, b = b, a
	}
	form, overwritten, held, last := "213PS", a, b, c
	if overwritesSum || !x.isSpent(a) {
		form, overwritten, held, last = "231PS", c, a, b
	}
	var dst int
	other := x.full(x.use(held))
	inPlace := overwritten == in.Dst || x.dies(overwritten)
	if inPlace {
		x.use(overwritten)
	}
	flexible := x.flexible(last)
	if inPlace {
		dst = x.define(in.Dst, overwritten)
	} else {
		dst = x.define(in.Dst)
		x.copyTo(dst, overwritten)
	}
	suffix, operand := flexible()
	x.emit(x.opcode(in.Op).mnemonic+form+suffix, operand, other, x.full(dst))
}

// addDot adds to an accumulator.
func (x *x86Func) addDot(in *vector.Instr) {
	unsigned, sum := x.use(in.Args[0]), x.use(in.Dst)
	if !x.masks {
		x.hasVexDot = true
		x.emit(fmt.Sprintf("dpbusd(%d,%d,%d)", x.use(in.Args[1]), unsigned, sum))
		return
	}
	suffix, signed := x.flexible(in.Args[1])()
	x.emit(x.opcode(in.Op).mnemonic+suffix, signed, x.full(unsigned), x.full(sum))
}

func (x *x86Func) choose(in *vector.Instr) {
	a, b, yes, no := in.Args[0], in.Args[1], in.Args[2], in.Args[3]
	if in.Op == vector.IfIntLess {
		a, b = b, a
	}
	left, flexible, mask := x.full(x.use(a)), x.flexible(b), "K7"
	if !x.masks {
		mask = x.full(x.temporary())
	}
	suffix, operand := flexible()
	code := x.opcode(in.Op)
	x.emit(code.mnemonic+suffix, code.immediate, operand, left, mask)

	otherwise := x.full(x.use(no))
	flexible = x.flexible(yes)
	dst := x.full(x.define(in.Dst, in.Args...))
	suffix, operand = flexible()
	if x.masks {
		x.emit("VBLENDMPS"+suffix, operand, otherwise, mask, dst)
	} else {
		x.emit("VBLENDVPS", mask, operand, otherwise, dst)
	}
}
