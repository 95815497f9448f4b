package cpu

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
)

// reach says which offsets from a register an instruction can hold.
type reach func(offset int) bool

// scaled is the reach of twelve bits in units of a size.
func scaled(size int) reach {
	return func(offset int) bool { return offset >= 0 && offset%size == 0 && offset < size<<12 }
}

// access is the reach of a load or store of some bytes, which has an unscaled form too.
func access(size int) reach {
	return func(offset int) bool { return scaled(size)(offset) || -256 <= offset && offset < 256 }
}

func pairReach(offset int) bool { return offset%neonBytes == 0 && -1024 <= offset && offset < 1024 }

// anchor is a register that holds an address until the next loop or move of a pointer. An instruction reaches
// only a little way from a register, but the accesses of a kernel come in clusters.
type anchor struct {
	register string
	address  vector.Address
	isSet    bool
}

// locate returns a register and an offset within reach that add up to an address.
func (a *armFunc) locate(address vector.Address, reaches reach) (register string, offset int) {
	pointer := scalar{false, address.Pointer}
	if register := a.homes[pointer].register; register != "" && address.Scale == 0 && reaches(address.Offset) {
		return register, address.Offset
	}
	i := slices.IndexFunc(a.anchors, func(at anchor) bool {
		return at.isSet && sameBase(at.address, address) && reaches(address.Offset-at.address.Offset)
	})
	if i < 0 {
		i = a.dropAnchor(address)
	}
	at := a.anchors[i]
	copy(a.anchors[1:], a.anchors[:i])
	a.anchors[0] = at
	return at.register, address.Offset - at.address.Offset
}

// dropAnchor moves the anchor that has been idle longest to an address, and returns its index.
func (a *armFunc) dropAnchor(address vector.Address) int {
	pointer, last := scalar{false, address.Pointer}, len(a.anchors)-1
	if address.Scale == 0 {
		a.add(address.Offset, a.read(pointer), a.anchors[last].register)
	} else {
		index := a.memory(vector.Address{Pointer: address.Via, Offset: address.ViaOffset}, access(4))
		register := a.anchors[last].register
		a.emit("MOVW", index, register)
		a.scale(register, address.Scale)
		a.emit("ADD", a.read(pointer), register)
		if address.Offset != 0 {
			a.add(address.Offset, register, register)
		}
	}
	a.anchors[last].address, a.anchors[last].isSet = address, true
	return last
}

func sameBase(x, y vector.Address) bool {
	x.Offset = y.Offset
	return x == y
}

// memory returns the operand for an address.
func (a *armFunc) memory(address vector.Address, reaches reach) string {
	register, offset := a.locate(address, reaches)
	return displaced(offset, register)
}

// exactly returns a register that holds an address, for the instructions that take no offset.
func (a *armFunc) exactly(address vector.Address) string {
	register, offset := a.locate(address, func(offset int) bool { return -1<<12 < offset && offset < 1<<12 })
	if offset == 0 {
		return register
	}
	a.add(offset, register, scratchRegister)
	return scratchRegister
}
