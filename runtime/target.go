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

// targetInfo is a row of the table of targets.
type targetInfo struct {
	name     string
	fallback Target // an extension's base, and otherwise Portable
}

// Base returns the target that t extends, or else t.
func (t Target) Base() Target {
	if targetTable[t].fallback == Portable {
		return t
	}
	return targetTable[t].fallback
}

// String returns the name that NETC_TARGET takes.
func (t Target) String() string {
	if t < 0 || t >= targetCount {
		return fmt.Sprintf("Target(%d)", int32(t))
	}
	return targetTable[t].name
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
