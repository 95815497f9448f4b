package emulator

import (
	"fmt"
	"math/bits"
)

// A space is global or shared memory. Each region lies alone in a window of addresses, so that an access which
// strays from one does not land in another.
type space struct {
	name    string
	window  int // as a power of two
	regions []region
}

const (
	globalWindow = 36
	sharedWindow = 22
)

// A region is an allocation or a shared variable.
type region struct {
	base   uint64
	data   []byte
	cells  []cell
	grain  int  // a cell covers 1<<grain bytes
	mapped bool // from the host
}

// A cell remembers who last touched a few bytes.
type cell struct{ write, read stamp }

// regionBase is aligned to no more than was asked for.
func regionBase(index, window, align int) uint64 { return uint64(index+1)<<window + uint64(align) }

func (s *space) add(data []byte, align int) uint64 {
	const wordGrain = 2
	base := regionBase(len(s.regions), s.window, align)
	s.regions = append(s.regions, region{base: base, data: data, cells: make([]cell, len(data)>>wordGrain+1), grain: wordGrain})
	return base
}

func (s *space) find(address uint64, size int) (r *region, offset int, err error) {
	index := address>>s.window - 1
	if index >= uint64(len(s.regions)) || s.regions[index].base == 0 {
		return nil, 0, fmt.Errorf("stray address: %#x is not in %s memory", address, s.name)
	}
	r = &s.regions[index]
	if address < r.base || address+uint64(size) > r.base+uint64(len(r.data)) {
		return nil, 0, fmt.Errorf("stray address: %d bytes at offset %d of %d in %s memory",
			size, int64(address-r.base), len(r.data), s.name)
	}
	return r, int(address - r.base), nil
}

func (r *region) cellsOf(offset, size int) []cell {
	r.refine(offset | size)
	return r.cells[offset>>r.grain : (offset+size)>>r.grain]
}

// refine splits the cells until their size divides n.
func (r *region) refine(n int) {
	grain := bits.TrailingZeros(uint(n))
	if grain >= r.grain {
		return
	}
	split := r.grain - grain
	cells := make([]cell, len(r.cells)<<split)
	for i := range cells {
		cells[i] = r.cells[i>>split]
	}
	r.cells, r.grain = cells, grain
}
