//go:build !purego

package runtime

import (
	"encoding/binary"
	"os"
	"runtime"
)

// Targets lists what this processor and this build can run, slowest first. Go itself requires NEON on arm64.
func Targets() []Target {
	const (
		hwcap, dotProduct = 16, 1 << 20
		hwcap2, i8mm      = 26, 1 << 13
	)
	vector, _ := os.ReadFile("/proc/self/auxv") // only Linux has it, and elsewhere plain NEON serves
	hasDot := auxiliary(vector, hwcap)&dotProduct != 0
	switch {
	case hasDot && auxiliary(vector, hwcap2)&i8mm != 0:
		return []Target{Portable, NEON, NEONDot, NEONI8MM}
	case hasDot || runtime.GOOS == "darwin": // every Mac with this architecture has dot products
		return []Target{Portable, NEON, NEONDot}
	}
	return []Target{Portable, NEON}
}

// auxiliary returns an entry of Linux's auxiliary vector, or 0.
func auxiliary(vector []byte, tag uint64) uint64 {
	const entryBytes = 16 // a tag and a value
	for ; len(vector) >= entryBytes; vector = vector[entryBytes:] {
		if binary.LittleEndian.Uint64(vector) == tag {
			return binary.LittleEndian.Uint64(vector[8:])
		}
	}
	return 0
}
