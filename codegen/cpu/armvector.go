package cpu

import (
	"slices"
	"strconv"

	"github.com/netc/netc/codegen/vector"
)

func (a *armFunc) instruction(in *vector.Instr) {
	switch op := in.Op; {
	case op.IsControl():
		a.control(in)
	case op == vector.Prefetch:
		a.emit("PRFM", a.memory(in.Address, scaled(wordBytes)), "PLDL2KEEP")
	case op == vector.Store && in.Type.IsNarrow():
		a.storeNarrow(in)
	case op == vector.Store:
		a.store(a.use(in.Args[0]), in.Address, in.Lanes)
	case op == vector.Gather:
		a.gather(in)
	case op == vector.Move, op.IsShift() && in.Amount == 0:
		a.copyTo(a.define(in.Dst), in.Args[0])
	case op.IsSelect():
		a.choose(in)
	default:
		a.fetchAhead()
		a.arithmetic(in)
	}
}

// fetchAhead loads into spare registers what the next steps of a sum need, since small cores stall on a late load.
func (a *armFunc) fetchAhead() {
	const distance = 10
	for _, in := range a.code[a.now:min(a.now+distance, len(a.code))] {
		if !in.Op.IsLazy() && (len(in.Args) != 3 || in.Dst != in.Args[2]) {
			return
		}
		for _, factor := range in.Args {
			if state := a.values[factor]; state.register == none && state.source != nil {
				if a.room() < 2 {
					return
				}
				a.busy[a.use(factor)] = false
			}
		}
	}
}

// The ways in which Go's assembler names a vector register.
func asFloat(r int) string      { return "F" + strconv.Itoa(r) }
func asBytes(r int) string      { return "V" + strconv.Itoa(r) + ".B16" }
func asLanes(r int) string      { return "V" + strconv.Itoa(r) + ".S4" }
func asLane(r, lane int) string { return "V" + strconv.Itoa(r) + ".S[" + strconv.Itoa(lane) + "]" }

func indirect(register string) string { return "(" + register + ")" }

func beyond(address vector.Address, lanes int) vector.Address {
	address.Offset += 4 * lanes
	return address
}

// moveOf returns the widest move of at most some lanes, and its reach.
func moveOf(lanes int) (mnemonic string, reaches reach) {
	switch lanes {
	case 1:
		return "FMOVS", access(4)
	case neonLanes:
		return "FMOVQ", access(neonBytes)
	}
	return "FMOVD", access(8)
}

func (a *armFunc) load(r int, address vector.Address, lanes int) {
	mnemonic, reaches := moveOf(lanes)
	a.emit(mnemonic, a.memory(address, reaches), asFloat(r))
	if lanes == 3 {
		a.emit("VLD1", indirect(a.exactly(beyond(address, 2))), asLane(r, 2))
	}
}

func (a *armFunc) store(r int, address vector.Address, lanes int) {
	mnemonic, reaches := moveOf(lanes)
	a.emit(mnemonic, asFloat(r), a.memory(address, reaches))
	if lanes == 3 {
		a.emit("VST1", asLane(r, 2), indirect(a.exactly(beyond(address, 2))))
	}
}

func (a *armFunc) fetchValue(r int, v vector.Value) {
	switch source := a.values[v].source; {
	case source == nil:
		a.emit("FMOVQ", displaced(a.values[v].slot, stackRegister), asFloat(r))
	case source.Op == vector.Const:
		a.loadConstant(r, source.Bits)
	case source.Op == vector.Position:
		a.emit("ASR", "$2", a.exactly(source.Address), scratchRegister)
		a.emit("VDUP", scratchRegister, asLanes(r))
	case source.Type.IsNarrow():
		a.loadNarrow(r, source)
	case source.Lanes == 1 && !a.isElement[v]:
		a.emit("VLD1R", indirect(a.exactly(source.Address)), "["+asLanes(r)+"]")
	case a.bringsPartner(v):
		second := a.define(a.partner[v])
		a.busy[second] = false
		a.emit("FLDPQ", a.memory(source.Address, pairReach), "("+asFloat(r)+", "+asFloat(second)+")")
	default:
		a.load(r, source.Address, source.Lanes)
	}
}

// bringsPartner reports whether the load of v is best paired with the next.
func (a *armFunc) bringsPartner(v vector.Value) bool {
	next, exists := a.partner[v]
	if !exists || a.room() <= 0 {
		return false
	}
	partner := &a.values[next]
	isNeededLater := len(partner.uses) > 0 && partner.uses[0] > a.now
	return partner.register == none && isNeededLater
}

func (a *armFunc) loadConstant(r int, lanes []uint32) {
	if slices.Equal(lanes, []uint32{0}) {
		a.emit("VMOVI", "$0", asBytes(r))
		return
	}
	a.emit("FMOVQ", displaced(a.constants.offsetOf(lanes), constantsRegister), asFloat(r))
}

func (a *armFunc) spillRegister(r int) int {
	slot := a.newSlot()
	a.emit("FMOVQ", asFloat(r), displaced(slot, stackRegister))
	return slot
}

func (a *armFunc) copyTo(r int, v vector.Value) {
	if from := a.values[v].register; from != none {
		a.emit("VMOV", asBytes(from), asBytes(r))
	} else {
		a.fetchValue(r, v)
	}
}

// gather goes lane by lane. Its first load writes the whole register, and so waits for nothing that was there.
func (a *armFunc) gather(in *vector.Instr) {
	if indices := a.values[in.Args[0]].source; indices != nil && len(indices.Bits) == neonLanes {
		r := a.define(in.Dst)
		a.load(r, beyond(in.Address, int(int32(indices.Bits[0]))), 1)
		for lane := 1; lane < in.Lanes; lane++ {
			a.emit("VLD1", indirect(a.exactly(beyond(in.Address, int(int32(indices.Bits[lane]))))), asLane(r, lane))
		}
		return
	}
	indices := a.use(in.Args[0])
	r := a.define(in.Dst)
	base, _ := a.locate(in.Address, func(offset int) bool { return offset == 0 })
	for lane := range in.Lanes {
		a.emit("VMOV", asLane(indices, lane), scratchRegister)
		a.emit("ADD", scratchRegister+".SXTW<<2", base, scratchRegister)
		if lane == 0 {
			a.emit("FMOVS", indirect(scratchRegister), asFloat(r))
		} else {
			a.emit("VLD1", indirect(scratchRegister), asLane(r, lane))
		}
	}
}

func (a *armFunc) arithmetic(in *vector.Instr) {
	f := fields{n: a.use(in.Args[0])}
	if len(in.Args) > 1 {
		f.m = a.use(in.Args[1])
	}
	if len(in.Args) == 3 || in.Op == vector.AddHalves {
		f.d = a.accumulator(in.Dst, in.Args[len(in.Args)-1])
	} else {
		f.d = a.define(in.Dst, in.Args...)
	}
	f.i = in.Amount
	if multiplies(in) && a.isElement[in.Args[1]] {
		a.call(byElementMacros[in.Op], f)
	} else {
		a.call(neonMacros[in.Op], f)
	}
}

// accumulator returns the register of dst with sum in it, for an instruction that adds to its destination.
func (a *armFunc) accumulator(dst, sum vector.Value) int {
	if sum == dst || a.dies(sum) {
		a.use(sum)
		return a.define(dst, sum)
	}
	r := a.define(dst)
	a.copyTo(r, sum)
	return r
}

func (a *armFunc) choose(in *vector.Instr) {
	left, right := a.use(in.Args[0]), a.use(in.Args[1])
	mask := a.temporary()
	a.call(neonMacros[in.Op], fields{d: mask, n: right, m: left})
	a.busy[left], a.busy[right] = false, false // a tile leaves only four registers free
	yes, no := a.use(in.Args[2]), a.use(in.Args[3])
	a.emit("VBSL", asBytes(no), asBytes(yes), asBytes(mask))
	if r := a.adopt(in.Dst, mask); r != mask {
		a.emit("VMOV", asBytes(mask), asBytes(r))
	}
}
