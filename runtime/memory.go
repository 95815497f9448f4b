package runtime

import "unsafe"

const cacheLine = 64

// allocate returns zeroed elements that start on a cache line. Tests replace it to put a guard page behind them.
var allocate = func(elements int) []float32 { return aligned(elements, cacheLine) }

func aligned(elements, alignment int) []float32 {
	memory := make([]float32, elements+alignment/4)
	skip := int(-uintptr(unsafe.Pointer(&memory[0])) % uintptr(alignment) / 4)
	return memory[skip : skip+elements]
}
