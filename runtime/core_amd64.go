//go:build !purego

package runtime

import "unsafe"

// staysPut reports whether memory surely lies outside the caller's stack, which may move at any call.
// Whatever such memory points to does too, so other threads may use all of it.
//
//go:noescape
func staysPut(p unsafe.Pointer) bool

// pause leaves the core to its other hardware thread for a moment.
func pause()

// prepareToWrite starts to take some memory out of the other cores' caches.
//
//go:noescape
func prepareToWrite(memory []byte)

// spinsPerYield, some 10 µs, is how long a waiting thread keeps its core from other goroutines.
const spinsPerYield = 1 << 9
