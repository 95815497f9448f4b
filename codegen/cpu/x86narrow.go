package cpu

import (
	"encoding/binary"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
)

// This file moves elements of one and two bytes between memory and lanes.

var x86Extensions = map[ir.Type]string{
	ir.Int8: "VPMOVSXBD", ir.Uint8: "VPMOVZXBD", ir.Int16: "VPMOVSXWD", ir.Uint16: "VPMOVZXWD", ir.Float16: "VCVTPH2PS",
}

// sizeLetters end the mnemonics that work on so many bytes.
var sizeLetters = map[int]string{1: "B", 2: "W", 4: "D", 8: "Q"}

// packed returns the part of a register that a whole vector of narrow elements fills before it is extended.
func (x *x86Func) packed(r int, t ir.Type) string { return x.holding(r, x.lanes*t.Size()/laneBytes) }

func (x *x86Func) loadNarrow(r int, in *vector.Instr) {
	extend, packed := x86Extensions[in.Type], x.packed(r, in.Type)
	switch {
	case in.Lanes == x.lanes:
		x.emit(extend, x.memory(in.Address), x.full(r))
	case in.Lanes == 1:
		x.emit("VPBROADCAST"+sizeLetters[in.Type.Size()], x.memory(in.Address), packed)
		x.emit(extend, packed, x.full(r))
	case x.masks:
		x.emit(extend+".Z", x.memory(in.Address), x.mask(in.Lanes), x.full(r))
	default:
		x.zero(r)
		for _, p := range piecesOf(in) {
			x.emit("VPINSR"+sizeLetters[p.size], immediate(p.index), x.memory(p.address), packed, packed)
		}
		x.emit(extend, packed, x.full(r))
	}
}

func (x *x86Func) storeNarrow(in *vector.Instr) {
	source, size := x.full(x.use(in.Args[0])), in.Type.Size()
	if x.masks {
		mask := ""
		if in.Lanes < x.lanes {
			mask = x.mask(in.Lanes)
		}
		x.emit("VPMOVD"+sizeLetters[size], source, mask, x.memory(in.Address))
		return
	}
	r := x.temporary()
	packed := x.holding(r, 4)
	x.emit("VPSHUFB", x.constant(lowBytesFirst(x.lanes, size)), source, x.full(r))
	if in.Lanes > 4 {
		upper := x.holding(x.temporary(), 4)
		x.emit("VEXTRACTI128", "$1", x.full(r), upper)
		x.emit("VPUNPCKL"+map[int]string{1: "DQ", 2: "QDQ"}[size], upper, packed, packed)
	}
	for _, p := range piecesOf(in) {
		switch {
		case p.size == 16:
			x.emit("VMOVUPS", packed, x.memory(p.address))
		case p.size >= 4 && p.index == 0:
			x.emit("VMOV"+sizeLetters[p.size], packed, x.memory(p.address))
		default:
			x.emit("VPEXTR"+sizeLetters[p.size], immediate(p.index), packed, x.memory(p.address))
		}
	}
}

// lowBytesFirst returns the shuffle that brings the low bytes of each lane to the start of its block of four.
func lowBytesFirst(lanes, size int) []uint32 {
	shuffle := make([]uint32, lanes)
	for lane := range shuffle {
		var from [laneBytes]byte
		for k := range from {
			to := (laneBytes*lane + k) % (4 * size)
			from[k] = byte(to/size*laneBytes + to%size)
		}
		shuffle[lane] = binary.LittleEndian.Uint32(from[:])
	}
	return shuffle
}
