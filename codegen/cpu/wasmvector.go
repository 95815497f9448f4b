package cpu

import (
	"slices"
	"strconv"

	"github.com/netc/netc/codegen/vector"
)

func (w *wasmFunc) instruction(in *vector.Instr) {
	switch op := in.Op; {
	case op.IsControl():
		w.control(in)
	case op == vector.Store:
		w.store(in)
	case op == vector.Gather:
		w.gather(in)
	case op == vector.Move && w.values[in.Args[0]].register == none:
		w.fetchValue(w.define(in.Dst), in.Args[0])
	default:
		w.arithmetic(in)
	}
}

func (w *wasmFunc) arithmetic(in *vector.Instr) {
	var arguments []string
	for _, arg := range in.Args {
		arguments = append(arguments, asLocal(w.use(arg)))
	}
	if in.Op.IsShift() {
		arguments = append(arguments, strconv.Itoa(in.Amount))
	}
	clear(w.busy) // the arguments are on the stack before the result is set
	w.assign(w.define(in.Dst, in.Args...), wasmPhrases[in.Op], arguments...)
}

// nearOffset bounds the offsets that a load or store holds itself. It adds them without wrapping, and a pointer
// that has run past the start of its array may have wrapped; but no array starts so near to address 0.
const nearOffset = 1 << 16

func isNear(offset int) bool { return 0 <= offset && offset < nearOffset }

// base returns a local and a near offset that add up to an address. Where its pointer will not do, it moves the anchor there,
// which the next accesses tend to be near as well.
func (w *wasmFunc) base(address vector.Address) (local string, offset int) {
	pointer := scalar{false, address.Pointer}
	if local := w.homes[pointer].register; local != "" && address.Scale == 0 && isNear(address.Offset) {
		return local, address.Offset
	}
	if w.anchored != nil && sameBase(*w.anchored, address) && isNear(address.Offset-w.anchored.Offset) {
		return anchorLocal, address.Offset - w.anchored.Offset
	}
	w.push(pointer)
	if address.Scale != 0 {
		w.emit("I64Load32S", w.locate(vector.Address{Pointer: address.Via, Offset: address.ViaOffset}))
		w.call(phrase{"index", "I64Const $A; I64Mul; I64Add"}, strconv.Itoa(address.Scale))
	}
	w.call(phrase{"anchor", "I64Const $A; I64Add; Set B"}, strconv.Itoa(address.Offset), anchorLocal)
	w.anchored = &address
	return anchorLocal, 0
}

// locate puts an address on the stack, but for an offset that it returns as an operand.
func (w *wasmFunc) locate(address vector.Address) (operand string) {
	local, offset := w.base(address)
	w.call(phrase{"address", "Get A; I32WrapI64"}, local)
	return immediate(offset)
}

// These take a local with a pointer, and an offset.
var (
	loadVector = phrase{"load", "Get A; I32WrapI64; V128Load $B"}
	loadSplat  = phrase{"splat", "Get A; I32WrapI64; F32Load $B; F32x4Splat"}
)

const zeroVector = "V128Const $0,$0"

func (w *wasmFunc) fetchValue(r int, v vector.Value) {
	switch source := w.values[v].source; {
	case source == nil:
		w.assign(r, phrase{"reload", "Get SP; V128Load $A"}, strconv.Itoa(w.values[v].slot))
	case source.Op == vector.Const && slices.Equal(source.Bits, []uint32{0}):
		w.assign(r, phrase{"zero", zeroVector})
	case source.Op == vector.Const: // an engine would build it anew each time, from two integers
		w.assign(r, loadVector, constantsLocal, strconv.Itoa(w.constants.offsetOf(source.Bits)))
	case source.Op == vector.Position:
		w.push(scalar{false, source.Address.Pointer})
		w.assign(r, phrase{"position", "I64Const $A; I64Add; I64Const $2; I64ShrS; I32WrapI64; I32x4Splat"}, strconv.Itoa(source.Address.Offset))
	default:
		w.load(r, source)
	}
}

func (w *wasmFunc) spillRegister(r int) int {
	slot := w.reserve(wasmBytes)
	w.call(phrase{"spill", "Get SP; Get A; V128Store $0, $B"}, asLocal(r), strconv.Itoa(slot))
	return slot
}

func (w *wasmFunc) load(r int, in *vector.Instr) {
	whole := func(p phrase) {
		local, offset := w.base(in.Address)
		w.assign(r, p, local, strconv.Itoa(offset))
	}
	switch {
	case in.Lanes == wasmLanes && !in.Type.IsNarrow():
		whole(loadVector)
	case in.Lanes == 1 && !in.Type.IsNarrow():
		whole(loadSplat)
	default:
		w.loadPieces(r, in)
	}
}

// loadPieces reads less than a vector, and extends narrow elements.
func (w *wasmFunc) loadPieces(r int, in *vector.Instr) {
	if size := in.Lanes * in.Type.Size(); in.Lanes == 1 || in.Lanes == wasmLanes {
		w.emit(wasmPieces[size].load, w.locate(in.Address))
		w.emit(wasmPieces[size].shape + "Splat")
	} else {
		w.emit(zeroVector)
		for _, p := range piecesOf(in) {
			w.insert(p, w.locate(p.address))
		}
	}
	for _, step := range wasmExtensions[in.Type] {
		w.emit(step)
	}
	w.emit("Set", asLocal(r))
}

// insert takes an address off the stack, and loads a piece of the vector below it.
func (w *wasmFunc) insert(p piece, offset string) {
	w.emit(wasmPieces[p.size].load, offset)
	w.emit(wasmPieces[p.size].shape+"ReplaceLane", "$0", immediate(p.index))
}

func (w *wasmFunc) store(in *vector.Instr) {
	source := asLocal(w.use(in.Args[0]))
	if in.Lanes*in.Type.Size() == wasmBytes {
		offset := w.locate(in.Address)
		w.call(phrase{"store", "Get A; V128Store $0, B"}, source, offset)
		return
	}
	if in.Type.IsNarrow() {
		r := w.temporary()
		swizzle := strconv.Itoa(w.constants.offsetOf(lowBytes[in.Type.Size()]))
		w.assign(r, phrase{"narrow", "Get A; Get B; I32WrapI64; V128Load $C; I8x16Swizzle"}, source, constantsLocal, swizzle)
		source = asLocal(r)
	}
	for _, p := range piecesOf(in) {
		offset, names := w.locate(p.address), wasmPieces[p.size]
		w.emit("Get", source)
		w.emit(names.shape+names.extract, "$0", immediate(p.index))
		w.emit(names.store, offset)
	}
}

// gather goes lane by lane.
func (w *wasmFunc) gather(in *vector.Instr) {
	locateLane := w.laneLocator(in)
	r := w.define(in.Dst, in.Args...)
	w.emit(zeroVector)
	for lane := range in.Lanes {
		w.insert(piece{size: laneBytes, index: lane}, locateLane(lane))
	}
	w.emit("Set", asLocal(r))
}

// laneLocator returns what does the work of locate for each lane of a Gather.
func (w *wasmFunc) laneLocator(in *vector.Instr) func(lane int) (offset string) {
	if known := w.values[in.Args[0]].source; known != nil && len(known.Bits) == wasmLanes {
		return func(lane int) string { return w.locate(beyond(in.Address, int(int32(known.Bits[lane])))) }
	}
	indices := asLocal(w.use(in.Args[0]))
	return func(lane int) string {
		offset := w.locate(in.Address)
		w.emit("Get", indices)
		w.emit("I32x4ExtractLane", "$0", immediate(lane))
		w.call(phrase{"element", "I32Const $A; I32Mul; I32Add"}, strconv.Itoa(laneBytes))
		return offset
	}
}
