//go:build (!amd64 && !arm64) || purego

package runtime

import "unsafe"

// staysPut cannot tell without assembly.
func staysPut(unsafe.Pointer) bool { return false }

func pause() {}

func prepareToWrite([]byte) {}

const spinsPerYield = 1 << 13
