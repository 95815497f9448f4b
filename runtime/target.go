package runtime

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
)

// Target is an instruction set that kernels are written for.
type Target int32

// The targets.
const (
	Portable Target = iota // plain Go
	AVX2                   // with FMA and F16C
	AVX512
	NEON
	Wasm // WebAssembly's SIMD

	// Each of these extends a base with instructions for products of bytes, and is like it in all else.
	AVXVNNI
	AVX512VNNI
	NEONDot
	NEONI8MM

	// These are for AMD's cores, which have adders beside their multipliers. Some products take their terms in pairs.
	AVX2Zen
	AVX512Zen // with VNNI
	targetCount
)

// Base returns the target that t extends, or else t.
func (t Target) Base() Target {
	if fallbacks[t] == Portable {
		return t
	}
	return fallbacks[t]
}

// fallbacks gives each extension its base, and any other target the portable one.
var fallbacks = [targetCount]Target{AVXVNNI: AVX2, AVX512VNNI: AVX512, NEONDot: NEON, NEONI8MM: NEON, AVX2Zen: AVX2, AVX512Zen: AVX512}

// String returns the name that NETC_TARGET takes.
func (t Target) String() string {
	if t < 0 || t >= targetCount {
		return fmt.Sprintf("Target(%d)", int32(t))
	}
	return [...]string{"portable", "avx2", "avx512", "neon", "wasm", "avxvnni", "avx512vnni", "neondot", "neoni8mm", "avx2zen", "avx512zen"}[t]
}

var (
	current   atomic.Int32
	errTarget error // what is wrong with NETC_TARGET
)

func init() { chooseTarget() }

// chooseTarget takes the one that NETC_TARGET names, or else the fastest.
func chooseTarget() {
	errTarget = nil
	supported := Targets()
	current.Store(int32(supported[len(supported)-1]))
	name := os.Getenv("NETC_TARGET")
	for _, t := range supported {
		if strings.EqualFold(name, t.String()) {
			current.Store(int32(t))
			return
		}
	}
	if name != "" {
		errTarget = fmt.Errorf("NETC_TARGET is %q, but this processor and build offer only %v", name, supported)
	}
}

// CurrentTarget returns the target in use: the fastest, unless the environment variable NETC_TARGET
// or SetTarget chose another.
func CurrentTarget() Target { return Target(current.Load()) }

// SetTarget makes every model that shares this package use t.
func SetTarget(t Target) error {
	if !slices.Contains(Targets(), t) {
		return fmt.Errorf("this processor and build offer only %v, not %v", Targets(), t)
	}
	current.Store(int32(t))
	return nil
}
