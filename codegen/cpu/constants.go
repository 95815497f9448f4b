package cpu

import (
	"bytes"
	"slices"
)

const pooledLanes = 4

// constantPool holds the constants of a function whose vectors have four lanes.
// Each function has a pool of its own, so that its text depends on no other's.
type constantPool [][pooledLanes]uint32

// offsetOf returns where the vector lies that repeats some lanes, and adds it if it is new.
func (p *constantPool) offsetOf(lanes []uint32) int {
	constant := [pooledLanes]uint32(slices.Repeat(lanes, pooledLanes/len(lanes)))
	if !slices.Contains(*p, constant) {
		*p = append(*p, constant)
	}
	return pooledLanes * laneBytes * slices.Index(*p, constant)
}

// write defines the pool as a symbol.
func (p *constantPool) write(out *bytes.Buffer, symbol string) {
	var lanes []uint32
	for _, constant := range *p {
		lanes = append(lanes, constant[:]...)
	}
	var data bytes.Buffer
	writeData(&data, symbol, lanes)
	abbreviate(out, data.Bytes())
}
