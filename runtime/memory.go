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
