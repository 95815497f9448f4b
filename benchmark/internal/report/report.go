// Package report shows the results of a run as a table and a chart.
package report

import (
	"fmt"
	"math"
	"runtime"
	"strconv"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

// Report is what one run measured.
type Report interface {
	Markdown() string
	Chart() Chart
}

// Machine is what a run was measured on.
type Machine struct {
	Processor string
	Software  []string // names with versions
}

// ThisMachine returns the processor and Go's version. A virtual machine may give only a brand, so the family goes with it.
func ThisMachine() Machine {
	name := strings.TrimSpace(cpuid.CPU.BrandName)
	if !strings.ContainsAny(name, "0123456789") {
		name += fmt.Sprintf(" (family %d, model %d)", cpuid.CPU.Family, cpuid.CPU.Model)
	}
	return Machine{name, []string{runtime.Version()}}
}

// figure writes a positive number with that many significant digits, or all that stand before the point.
func figure(x float64, digits int) string {
	return strconv.FormatFloat(x, 'f', max(0, digits-1-int(math.Floor(math.Log10(x)))), 64)
}

func times(ratio float64) string { return figure(ratio, 2) + "×" }

// speedupCell shows a loss in bold.
func speedupCell(ratio float64) string {
	if ratio < 1 {
		return "**" + times(ratio) + "**"
	}
	return times(ratio)
}
