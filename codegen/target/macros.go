package target

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
)

// Unrolled code repeats itself but for registers and offsets. This file writes each such repetition once,
// as a macro of the assembler, which expands it to the very same instructions.

const (
	longestMacro   = 400 // lines
	leastSaving    = 60  // bytes; a macro that saves fewer is only clutter
	parameterNames = "abcdefghijklmnopqrstuvwxyz"
)

// abbreviator writes lines of assembly with macros.
type abbreviator struct {
	out    *bytes.Buffer
	shapes shapes
	macros map[string]string // the name for each definition
}

// abbreviate appends some lines. The macros that it defines end with them.
func abbreviate(out *bytes.Buffer, text []byte) {
	a := abbreviator{out: out, shapes: shapes{}, macros: map[string]string{}}
	a.fold(a.shapes.parse(string(text)), func(l line) { out.Write(append(l.appendTo(out.AvailableBuffer()), '\n')) })
	for i := range len(a.macros) {
		fmt.Fprintf(out, "#undef %s\n", macroName(i))
	}
}

func macroName(i int) string { return "DO" + strconv.Itoa(i+1) }

// fold yields the lines, with calls of a macro in place of each repetition that is worth one.
func (a *abbreviator) fold(lines []line, yield func(line)) {
	for len(lines) > 0 {
		r := longestRepetition(lines)
		body, arguments := r.generalise()
		if r.saving(arguments) < leastSaving {
			yield(lines[0])
			lines = lines[1:]
			continue
		}
		call := a.define(body, len(arguments))
		for turn := range r.turns {
			words := make([]word, len(arguments))
			for i, argument := range arguments {
				words[i] = argument[turn]
			}
			yield(line{call, words})
		}
		lines = lines[len(r.lines):]
	}
}

// define writes a macro, unless it is known, and returns the shape of a call.
func (a *abbreviator) define(body []line, parameters int) *shape {
	var formal []word
	for i := range parameters {
		formal = append(formal, parameter(i))
	}
	definition := line{a.shapes.call("", parameters), formal}.appendTo(nil)[1:]
	a.fold(body, func(l line) { definition = l.appendTo(append(definition, "\\\n"...)) })
	name, isKnown := a.macros[string(definition)]
	if !isKnown {
		name = macroName(len(a.macros))
		a.macros[string(definition)] = name
		fmt.Fprintf(a.out, "#define %s%s\n", name, definition)
	}
	return a.shapes.call(name, parameters)
}

func parameter(i int) word { return word{name: parameterNames[i : i+1], isParameter: true} }

// repetition is some turns of lines, all with the same shapes in the same order.
type repetition struct {
	lines         []line
	period, turns int
}

// longestRepetition returns the one at the start of some lines that repeats the most of them.
func longestRepetition(lines []line) (best repetition) {
	for period := 1; period <= min(len(lines)/2, longestMacro); period++ {
		end := period
		for end < len(lines) && lines[end].shape == lines[end-period].shape {
			end++
		}
		if end < 2*period {
			continue
		}
		if turns := end / period; (turns-1)*period > len(best.lines)-best.period {
			best = repetition{lines[:turns*period], period, turns}
		}
	}
	return best
}

// generalise returns one turn, with a parameter wherever the turns differ, and each parameter's word in every turn.
// Words that stay a fixed distance apart share a parameter. It returns nothing if there would be too many.
func (r repetition) generalise() (body []line, arguments [][]word) {
	values := make([]word, r.turns)
	for i, first := range r.lines[:r.period] {
		general := line{first.shape, slices.Clone(first.words)}
		for place, w := range first.words {
			for turn := range values {
				values[turn] = r.lines[turn*r.period+i].words[place]
			}
			// A macro cannot see the parameters of its caller, even those that are the same in each turn.
			if !w.isParameter && !slices.ContainsFunc(values, func(other word) bool { return other != w }) {
				continue
			}
			shared := slices.IndexFunc(arguments, func(argument []word) bool { return moveTogether(argument, values) })
			if shared < 0 {
				shared = len(arguments)
				arguments = append(arguments, slices.Clone(values))
			}
			if shared == len(parameterNames) {
				return nil, nil
			}
			general.words[place] = parameter(shared)
			general.words[place].number = w.number - arguments[shared][0].number
		}
		body = append(body, general)
	}
	return body, arguments
}

func moveTogether(a, b []word) bool {
	distance := b[0].number - a[0].number
	return slices.EqualFunc(a, b, func(x, y word) bool { return x.name == y.name && y.number-x.number == distance })
}

// saving estimates the bytes that a macro would save.
func (r repetition) saving(arguments [][]word) int {
	const definitionBytes, callBytes, wordBytes = 24, 6, 4
	if arguments == nil {
		return 0
	}
	turnBytes := 0
	for _, l := range r.lines[:r.period] {
		turnBytes += len(l.shape.text) + (wordBytes-1)*len(l.words)
	}
	return (r.turns-1)*turnBytes - r.turns*(callBytes+wordBytes*len(arguments)) - definitionBytes - 2*r.period
}
