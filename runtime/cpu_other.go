//go:build (!amd64 && !arm64) || purego

package runtime

// Targets lists what this processor and this build can run, slowest first.
func Targets() []Target { return []Target{Portable} }
