// Package cpu turns the vector language into source for each instruction set.
package cpu

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
)

// Target is an instruction set that Go's assembler is asked to produce.
type Target struct {
	Name string // as the runtime spells it
	Doc  string // the comment on the runtime's constant
	Arch string // its GOARCH
	vector.ISA

	Release    string // the build tag of the first Go that assembles it, or "" for any
	IsOptional bool   // a package has it only if it is asked for by name

	Extensions []Extension

	// NewFile starts an assembly file.
	NewFile func() File
}

// Extension is a target that is better at one kind of kernel. Its functions go in the same File.
type Extension struct {
	Name     string // as the runtime spells it
	Doc      string // the comment on the runtime's constant
	Skill    Skill
	Dot      vector.Dot // for the skill Words
	Includes *Extension // one that every processor with this has too, or nil
}

// Skill is a kind of kernel.
type Skill uint8

// The skills.
const (
	Plain Skill = iota
	Words       // products of bytes
	Pairs       // products that take their terms in pairs
)

// With returns the instruction set that an extension makes of the target's.
func (t Target) With(e Extension) vector.ISA {
	if e.Skill == Words {
		t.Dot = e.Dot
	}
	t.TakesPairs = e.Skill == Pairs
	return t.ISA
}

// Lineage returns the extension, and then each that it includes.
func (e Extension) Lineage() []Extension {
	if e.Includes == nil {
		return []Extension{e}
	}
	return append([]Extension{e}, e.Includes.Lineage()...)
}

// File collects assembly functions.
type File interface {
	// Add appends a function that takes the runtime's *Args.
	Add(name string, f *vector.Func)
	// Bytes returns the source, to follow the Prelude or that of another File.
	Bytes() []byte
}

// Assembly lists the targets besides portable Go. A processor that runs one also runs the earlier ones of its architecture.
// The runtime's list of targets and its tiles are generated from it.
var Assembly = []Target{avx2.target(), avx512.target(), neon, wasm}

// Variants yields each target with its plain form, which is an extension that has the skill Plain, and then with each of its Extensions.
func Variants(yield func(Target, Extension) bool) {
	for _, t := range Assembly {
		for _, variant := range slices.Concat([]Extension{{Name: t.Name, Doc: t.Doc}}, t.Extensions) {
			if !yield(t, variant) {
				return
			}
		}
	}
}

// ISANamed returns the instruction set of one of the Variants, or else the Portable one.
func ISANamed(name string) vector.ISA {
	for t, variant := range Variants {
		if variant.Name == name {
			return t.With(variant)
		}
	}
	return Portable
}

// The layout of the runtime's Args on a 64-bit machine.
const (
	wordBytes      = 8
	fieldBytes     = 8 * wordBytes
	pointersOffset = len(fieldNames) * fieldBytes
)

var fieldNames = [...]string{vector.BlockStart: "Start", vector.BlockCount: "Count", vector.RangeOrigin: "Origin"}

func wordOffset(w vector.Word) int { return int(w.Field)*fieldBytes + w.Range*wordBytes }
