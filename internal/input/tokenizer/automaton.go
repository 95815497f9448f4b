package tokenizer

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/netc/netc/runtime/tokens"
)

// Published patterns have tens of states and instructions, but a pattern can have exponentially many.
const maxStates, maxInstructions = 2000, 1000

// endOfText is a character that no instruction matches.
const endOfText = -1

// determinise is the subset construction. A state is a list of threads, in the order in which backtracking would try them.
func determinise(program *syntax.Prog, ahead lookAheads) (tokens.Pattern, error) {
	if len(program.Inst) > maxInstructions {
		return tokens.Pattern{}, unimplemented("a pattern of more than %d parts", maxInstructions)
	}
	classes, examples := classify(program, ahead)
	states := [][]uint32{nil, {uint32(program.Start)}}
	numbers := map[string]int{fmt.Sprint(states[0]): 0}
	var moves []uint32
	for state := 0; state < len(states); state++ {
		for _, r := range examples {
			m := move{Prog: program, ahead: ahead, on: r, seen: make([]bool, len(program.Inst))}
			hasMatch := slices.ContainsFunc(states[state], m.follow)
			key := fmt.Sprint(m.next)
			if _, isKnown := numbers[key]; !isKnown {
				numbers[key] = len(states)
				states = append(states, m.next)
			}
			moves = append(moves, uint32(2*numbers[key]))
			switch {
			case hasMatch && state == 1:
				return tokens.Pattern{}, unimplemented("a pattern that matches the empty string")
			case hasMatch:
				moves[len(moves)-1]++
			case len(states) > maxStates:
				return tokens.Pattern{}, unimplemented("a pattern of more than %d states", maxStates)
			}
		}
	}
	width := len(examples)
	return tokens.Pattern{
		Classes: classes.table(), Width: width, Moves: tokens.Words(littleEndian(moves)), Starts: firstBytes(classes, moves[width:]),
	}, nil
}

// firstBytes marks the first byte of each character that has a move from the start.
func firstBytes(classes *runeWords, moves []uint32) string {
	var marks [alphabet]byte
	var spelling [utf8.UTFMax]byte
	for r, class := range classes {
		if moves[class] != 0 {
			utf8.EncodeRune(spelling[:], rune(r))
			marks[spelling[0]] = 1
		}
	}
	return string(marks[:])
}

// move takes threads past one character.
type move struct {
	*syntax.Prog
	ahead lookAheads
	on    rune
	seen  []bool
	next  []uint32
}

// follow reports whether a thread matches before the character. Those that would be tried later then have no say.
func (m *move) follow(pc uint32) (hasMatch bool) {
	if m.seen[pc] {
		return false
	}
	m.seen[pc] = true
	switch inst := &m.Inst[pc]; inst.Op {
	case syntax.InstMatch:
		return true
	case syntax.InstAlt, syntax.InstAltMatch:
		return m.follow(inst.Out) || m.follow(inst.Arg)
	case syntax.InstNop:
		return m.follow(inst.Out)
	case syntax.InstCapture:
		condition, isCondition := m.ahead[inst.Arg]
		return (!isCondition || condition.character.MatchRune(m.on) == condition.isWanted) && m.follow(inst.Out)
	default:
		if inst.MatchRune(m.on) && !slices.Contains(m.next, inst.Out) {
			m.next = append(m.next, inst.Out)
		}
		return false
	}
}

// classify puts characters that no instruction tells apart into one class, and returns an example of each class.
func classify(program *syntax.Prog, ahead lookAheads) (classes *runeWords, examples []rune) {
	var tests []*syntax.Inst
	for i := range program.Inst {
		tests = append(tests, &program.Inst[i])
	}
	for _, condition := range ahead {
		tests = append(tests, condition.character)
	}
	tests = slices.DeleteFunc(tests, func(inst *syntax.Inst) bool { return len(inst.Rune) == 0 })

	classes = new(runeWords)
	examples = []rune{endOfText}
	numbers := map[string]uint32{}
	answers := make([]byte, len(tests))
	var class uint32
	for r, isEdge := range edges(tests) {
		if isEdge {
			for i, inst := range tests {
				answers[i] = byte(min(inst.MatchRunePos(rune(r)), 0))
			}
			if numbers[string(answers)] == 0 {
				numbers[string(answers)] = uint32(len(examples))
				examples = append(examples, rune(r))
			}
			class = numbers[string(answers)]
		}
		classes[r] = class
	}
	return classes, examples
}

// edges returns the characters that some instruction may treat otherwise than the one before.
func edges(tests []*syntax.Inst) *runeSet {
	set := setOf("0")
	mark := func(first, last rune) {
		set[first] = true
		set[min(last+1, unicode.MaxRune)] = true
	}
	for _, inst := range tests {
		for ends := range slices.Chunk(inst.Rune, 2) {
			mark(ends[0], ends[len(ends)-1])
		}
		for r := unicode.SimpleFold(inst.Rune[0]); r != inst.Rune[0]; r = unicode.SimpleFold(r) {
			mark(r, r)
		}
	}
	return set
}
