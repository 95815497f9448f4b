package runtime

import "unsafe"

const (
	cacheLine = 64
	hugePage  = 2 << 20
)

// allocate returns zeroed elements that start on a cache line. Tests replace it to put a guard page behind them.
var allocate = func(elements int) []float32 {
	if 4*elements < hugePage {
		return aligned(elements, cacheLine)
	}
	memory := aligned(elements, hugePage)
	adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&memory[0])), 4*elements/hugePage*hugePage))
	return memory
}

func aligned(elements, alignment int) []float32 {
	memory := make([]float32, elements+alignment/4)
	skip := int(-uintptr(unsafe.Pointer(&memory[0])) % uintptr(alignment) / 4)
	return memory[skip : skip+elements]
}

// copyInParts is copy for many megabytes, which in one piece would keep the garbage collector waiting.
func copyInParts(to, from []float32) {
	const part = 1 << 16
	for ; len(from) > part; to, from = to[part:], from[part:] {
		copyPart(to, from[:part])
	}
	copy(to, from)
}

// copyPart is a call of its own, because a goroutine that is asked to stop does so at its next call.
//
//go:noinline
func copyPart(to, from []float32) { copy(to, from) }
