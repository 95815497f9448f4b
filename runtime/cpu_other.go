//go:build (!amd64 && !arm64) || purego

package runtime

import "slices"

var offered = []Target{Portable}

// Targets lists what this processor and this build can run, slowest first.
func Targets() []Target { return slices.Clone(offered) }

// Offer adds a target that needs no detecting, since a program which has its code does not start without it.
// A package with such code calls this as it is initialised.
func Offer(t Target) {
	if !slices.Contains(offered, t) {
		offered = append(offered, t)
		chooseTarget()
	}
}
