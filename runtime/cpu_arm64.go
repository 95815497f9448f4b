//go:build !purego

package runtime

// Targets lists what this processor and this build can run, slowest first. Go itself requires NEON on arm64.
func Targets() []Target { return []Target{Portable, NEON} }
