package runtime

import "unsafe"

const (
	cacheLine = 64
	hugePage  = 2 << 20
)

const floatBytes = 4

// allocate returns zeroed bytes that start on a cache line. Tests replace it to put a guard page behind them.
var allocate = func(bytes int) []byte {
	if bytes < hugePage {
		return aligned(bytes, cacheLine)
	}
	memory := aligned(bytes, hugePage)
	adviseHugePages(memory[:bytes/hugePage*hugePage])
	return memory
}

func allocateFloats(count int) []float32 { return asFloats(allocate(floatBytes * count)) }

func aligned(bytes, alignment int) []byte {
	memory := make([]byte, bytes+alignment)
	skip := int(-uintptr(unsafe.Pointer(&memory[0])) % uintptr(alignment))
	return memory[skip : skip+bytes]
}

func asFloats(memory []byte) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(memory))), len(memory)/floatBytes)
}

func asBytes(values []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*floatBytes)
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
