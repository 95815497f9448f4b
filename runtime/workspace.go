package runtime

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

// fitting returns the form of a program that takes some lengths in the least memory.
func (p *Program) fitting(lengths *[maxLengths]int) *Program {
	for p.Shorter != nil && p.Shorter.takes(lengths) {
		p = p.Shorter
	}
	return p
}

func (p *Program) takes(lengths *[maxLengths]int) bool {
	for i, longest := range p.Longest {
		if lengths[i] > longest {
			return false
		}
	}
	return true
}

func (p *Program) workspace(examples int) int64 {
	return int64(p.Scratch) + int64(examples)*int64(p.PerExample) + int64(p.Private) + int64(p.InnerPrivate)
}

// makeRoom is adopt, unless the memory cannot be had.
func (f *Frame) makeRoom(p *Program, examples int, lengths *[maxLengths]int) error {
	const surelyFits = 256 << 20
	isNew := int64(examples)*int64(p.PerExample) > int64(len(f.owned[PerExample>>regionShift]))
	if needed := p.workspace(examples); isNew && needed > surelyFits && !hasMemory(needed) {
		batch := fmt.Sprintf("a batch of %d examples", examples)
		for i, length := range f.net.Lengths {
			batch += fmt.Sprintf(", with %s = %d", length.Name, lengths[i])
		}
		return fmt.Errorf("%.1f GB of memory cannot be had for %s; use a smaller batch", float64(needed)/1e9, batch)
	}
	f.adopt(p, examples)
	return nil
}

// hasMemory reports whether the process may take some bytes more. Asking Go for too many would end it.
func hasMemory(bytes int64) bool {
	text, _ := os.ReadFile("/sys/fs/cgroup/memory.max") // a container's limit, if there is one
	if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil && bytes > limit {
		return false
	}
	return bytes <= math.MaxInt && canMap(int(bytes))
}

// adopt readies the frame for a program and a number of examples.
func (f *Frame) adopt(p *Program, examples int) {
	f.program, f.capacity = p, examples
	f.reserve(Scratch, p.Scratch)
	f.reserve(PerExample, p.PerExample*examples)
	f.reserve(Private, p.Private)
	f.reserve(InnerPrivate, p.InnerPrivate)
	f.regions[Sums>>regionShift] = f.regions[Scratch>>regionShift]
}

// reserve gives a region at least some bytes of the frame's own memory. What it held may be lost.
func (f *Frame) reserve(region Address, bytes int) {
	owned := &f.owned[region>>regionShift]
	if len(*owned) < bytes {
		*owned = allocate(bytes)
	}
	f.set(region, *owned)
}

// free gives a region's memory back.
func (f *Frame) free(region Address) {
	dropPages(f.owned[region>>regionShift])
	f.owned[region>>regionShift] = nil
	f.set(region, nil)
}
