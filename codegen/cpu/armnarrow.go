package cpu

import (
	"fmt"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
)

// This file moves elements of one and two bytes between memory and lanes.

var (
	extendSigned   = newMacro(encoding{0x0f10a400, "sxtl vD.4s, vN.4h"})
	extendUnsigned = newMacro(encoding{0x2f10a400, "uxtl vD.4s, vN.4h"})

	// armExtensions holds the steps from each narrow type to a lane.
	armExtensions = map[ir.Type][]macro{
		ir.Int8:    {newMacro(encoding{0x0f08a400, "sxtl vD.8h, vN.8b"}), extendSigned},
		ir.Uint8:   {newMacro(encoding{0x2f08a400, "uxtl vD.8h, vN.8b"}), extendUnsigned},
		ir.Int16:   {extendSigned},
		ir.Uint16:  {extendUnsigned},
		ir.Float16: {newMacro(encoding{0x0e217800, "fcvtl vD.4s, vN.4h"})},
	}

	toHalves = newMacro(encoding{0x0e612800, "xtn vD.4h, vN.4s"})
	toBytes  = newMacro(encoding{0x0e212800, "xtn vD.8b, vN.8h"})
)

// asPiece names a piece of one or two bytes.
func asPiece(r int, p piece) string { return fmt.Sprintf("V%d.%c[%d]", r, "BH"[p.size-1], p.index) }

func (a *armFunc) loadNarrow(r int, in *vector.Instr) {
	if size := in.Type.Size(); in.Lanes == 1 {
		a.emit("VLD1R", indirect(a.exactly(in.Address)), fmt.Sprintf("[V%d.%s]", r, []string{"B8", "H4"}[size-1]))
	} else {
		if in.Lanes*size < laneBytes {
			a.loadConstant(r, []uint32{0})
		}
		for _, p := range piecesOf(in) {
			if p.size >= laneBytes { // only the first can be, and it clears the rest
				a.load(r, p.address, p.size/laneBytes)
			} else {
				a.emit("VLD1", indirect(a.exactly(p.address)), asPiece(r, p))
			}
		}
	}
	for _, step := range armExtensions[in.Type] {
		a.call(step, fields{d: r, n: r})
	}
}

func (a *armFunc) storeNarrow(in *vector.Instr) {
	source := a.use(in.Args[0])
	r := a.temporary()
	a.call(toHalves, fields{d: r, n: source})
	if in.Type.Size() == 1 {
		a.call(toBytes, fields{d: r, n: r})
	}
	for _, p := range piecesOf(in) {
		if p.size >= laneBytes {
			a.store(r, p.address, p.size/laneBytes)
		} else {
			a.emit("VST1", asPiece(r, p), indirect(a.exactly(p.address)))
		}
	}
}
