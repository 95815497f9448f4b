package cpu

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// Unrolled code repeats itself but for registers and offsets. This file writes each such repetition once,
// as a macro of the assembler, which expands it to the very same instructions.

const parameterNames = "abcdefghijklmnopqrstuvwxyz"

// abbreviator writes lines of assembly with macros.
type abbreviator struct {
	out    *bytes.Buffer
	shapes shapes
	macros map[string]string // the name for each definition
}

// abbreviate appends some lines. The macros that it defines end with them.
func abbreviate(out *bytes.Buffer, text []byte) {
	a := abbreviator{out: out, shapes: shapes{}, macros: map[string]string{}}
	for _, l := range a.shorten(a.shapes.parse(string(text))) {
		out.Write(append(l.appendTo(out.AvailableBuffer()), '\n'))
	}
	for i := range len(a.macros) {
		fmt.Fprintf(out, "#undef %s\n", macroName(i))
	}
}

func macroName(i int) string { return "M" + strconv.Itoa(i+1) }

// shorten folds the turns of unrolled loops, and then what the pieces of a loop have in common.
func (a *abbreviator) shorten(lines []line) []line {
	return a.fold(a.fold(lines, adjacentCopies), distantCopies)
}

// fold puts calls of a macro in place of each repetition that is worth one. It overwrites the lines.
func (a *abbreviator) fold(lines []line, find func(repetition, []line) repetition) []line {
	var copies repetition // most come to nothing, so each reuses the memory of the last
	for i := range lines {
		if lines[i].isErased() {
			continue
		}
		copies = find(copies[:0], lines[i:])
		most := copies.mostParameters()
		if most <= 0 {
			continue
		}
		arguments, ok := copies.arguments(most)
		if !ok || onlyRenames(copies[0], len(arguments)) {
			continue
		}
		call := a.define(copies.generalise(arguments), len(arguments))
		for turn, code := range copies {
			clear(code)
			code[0] = line{call, make([]word, len(arguments))}
			for place, argument := range arguments {
				code[0].words[place] = argument[turn]
			}
		}
	}
	return slices.DeleteFunc(lines, line.isErased)
}

// onlyRenames reports whether a macro would just pass its parameters on to another.
// Its calls would be folded in their turn, until they nest more deeply than the assembler allows.
func onlyRenames(body []line, parameters int) bool {
	return len(body) == 1 && len(body[0].words) <= parameters && macroCall.MatchString(body[0].shape.text)
}

var macroCall = regexp.MustCompile(`^\s*M\d+\(`)

// define writes a macro, unless it is known, and returns the shape of a call.
func (a *abbreviator) define(body []line, parameters int) *shape {
	var formal []word
	for i := range parameters {
		formal = append(formal, parameter(i))
	}
	definition := line{a.shapes.call("", parameters), formal}.appendTo(nil)[1:]
	for _, l := range a.shorten(body) {
		definition = append(definition, "\\\n"...)
		definition = append(definition, bytes.TrimPrefix(l.appendTo(nil), []byte("\t"))...) // without its tab, which would be a hundredth of a package
	}
	name, isKnown := a.macros[string(definition)]
	if !isKnown {
		name = macroName(len(a.macros))
		a.macros[string(definition)] = name
		fmt.Fprintf(a.out, "#define %s%s\n", name, definition)
	}
	return a.shapes.call(name, parameters)
}

func parameter(i int) word { return word{name: parameterNames[i : i+1], isParameter: true} }
