// Package target turns the vector language into source for each instruction set.
package target

import "github.com/netc/netc/codegen/vector"

// Target is an instruction set that Go's assembler is asked to produce.
type Target struct {
	Name string // as the runtime spells it
	Arch string // its GOARCH
	vector.ISA

	Extensions []Extension // each needs those before it

	// NewFile starts an assembly file.
	NewFile func() File
}

// Extension is a target with more instructions for products of words. Its functions go in the same File.
type Extension struct {
	Name string // as the runtime spells it
	Dot  vector.Dot
}

// With returns the instruction set that an extension makes of the target's.
func (t Target) With(e Extension) vector.ISA {
	t.Dot = e.Dot
	return t.ISA
}

// File collects assembly functions.
type File interface {
	// Add appends a function that takes the runtime's *Args.
	Add(name string, f *vector.Func)
	// Bytes returns the source, to follow the Prelude or that of another File.
	Bytes() []byte
}

// Assembly lists the targets besides portable Go.
var Assembly = []Target{avx2.target(), avx512.target(), neon}

// The layout of the runtime's Args on a 64-bit machine.
const (
	wordBytes      = 8
	fieldBytes     = 8 * wordBytes
	pointersOffset = len(fieldNames) * fieldBytes
)

var fieldNames = [...]string{vector.BlockStart: "Start", vector.BlockCount: "Count", vector.RangeOrigin: "Origin"}

func wordOffset(w vector.Word) int { return int(w.Field)*fieldBytes + w.Range*wordBytes }
