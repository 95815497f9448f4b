package emulator

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// An instruction's operands are indices of slots, flattened: a vector is its elements, and an address is its base
// and then its offset.
type instruction struct {
	run              semantics
	results, sources []int
	guard            int // a predicate's slot, or unguarded
	negated          bool
	label            string
	target           int

	text string
	line int
}

const unguarded = -1

// A slot is a register, a special register or a constant, so that instructions read all three alike.
type slot struct {
	name     string
	special  func(w *warp, lane int) int
	constant bool
	value    uint64
}

type decoder struct {
	*Kernel
	moduleShared []variable
	registers    map[string]int // how many a declaration such as %r<9> makes, or 0 for a single one
	symbols      map[string]uint64
	slotOf       map[string]int
	labels       map[string]int
}

func newDecoder(name string, moduleShared []variable) *decoder {
	return &decoder{
		Kernel:       &Kernel{Name: name, mostThreads: maxThreads},
		moduleShared: moduleShared,
		registers:    map[string]int{"_": 0},
		symbols:      map[string]uint64{},
		slotOf:       map[string]int{},
		labels:       map[string]int{},
	}
}

func (d *decoder) declareParam(v variable) {
	offset := (d.ParamBytes() + v.align - 1) / v.align * v.align
	d.symbols[v.name] = uint64(offset)
	d.Params = append(d.Params, Param{offset, v.size})
}

// ParamBytes returns the size of all parameters.
func (k *Kernel) ParamBytes() int {
	if len(k.Params) == 0 {
		return 0
	}
	last := k.Params[len(k.Params)-1]
	return last.Offset + last.Size
}

func (d *decoder) declareShared(v variable) {
	// Dynamic arrays are all names for the same memory.
	index := slices.IndexFunc(d.shared, func(other variable) bool { return v.dynamic && other.dynamic })
	if index < 0 {
		index = len(d.shared)
		d.shared = append(d.shared, v)
	}
	d.symbols[v.name] = regionBase(index, sharedWindow, d.shared[index].align)
}

func (d *decoder) statement(text string, line int) error {
	first, rest := cutWord(text)
	switch first {
	case ".pragma":
	case ".reg":
		_, names := cutWord(rest)
		for name := range strings.SplitSeq(names, ",") {
			prefix, count, _ := strings.Cut(strings.TrimSpace(name), "<")
			d.registers[prefix] = number(strings.TrimSuffix(count, ">"), 0)
		}
	case ".shared", ".extern":
		v, err := parseVariable(text)
		if err != nil {
			return err
		}
		d.declareShared(v)
	default:
		in := instruction{guard: unguarded, text: strings.Join(strings.Fields(text), " "), line: line}
		err := d.decode(&in)
		if err != nil {
			return fmt.Errorf("%s: %w", in.text, err)
		}
		d.code = append(d.code, in)
	}
	return nil
}

func cutWord(text string) (word, rest string) {
	end := strings.IndexAny(text+" ", " \t\n")
	return text[:end], strings.TrimSpace(text[end:])
}

func (d *decoder) decode(in *instruction) error {
	mnemonic, operands := cutWord(in.text)
	if guard, ok := strings.CutPrefix(mnemonic, "@"); ok {
		guard, in.negated = strings.CutPrefix(guard, "!")
		index, err := d.slot(guard)
		if err != nil {
			return err
		}
		in.guard = index
		mnemonic, operands = cutWord(operands)
	}
	opcode, _, _ := strings.Cut(mnemonic, ".")
	if opcode == "bra" {
		in.label, operands = operands, ""
	}

	names, results := flatten(strings.ReplaceAll(operands, " ", ""))
	if slices.Contains(withoutResults, opcode) {
		results = 0
	}
	slots := make([]int, len(names))
	for i, name := range names {
		index, err := d.slot(name)
		if err != nil {
			return err
		}
		slots[i] = index
	}
	in.results, in.sources = slots[:results], slots[results:]
	in.run = table[form{withoutHints(mnemonic), len(in.results), len(in.sources)}]
	if in.run == nil {
		return fmt.Errorf("unknown instruction, with %d results and %d sources", len(in.results), len(in.sources))
	}
	return nil
}

// flatten lists the names and numbers in operands, and says how many of them are the first operand.
func flatten(operands string) (names []string, first int) {
	inVector := false
	for operand := range strings.FieldsFuncSeq(operands, func(r rune) bool { return r == ',' }) {
		inVector = (inVector || operand[0] == '{') && !strings.Contains(operand, "}")
		if operand[0] == '[' {
			base, offset, ok := strings.Cut(strings.Trim(operand, "[]"), "+")
			if !ok {
				offset = "0"
			}
			names = append(names, base, offset)
		} else {
			names = append(names, strings.Split(strings.Trim(operand, "{}"), "|")...)
		}
		if first == 0 && !inVector {
			first = len(names)
		}
	}
	return names, first
}

func (d *decoder) slot(name string) (int, error) {
	if index, ok := d.slotOf[name]; ok {
		return index, nil
	}
	s := slot{name: name, special: specialRegisters[name]}
	if s.special == nil && !d.isRegister(name) {
		value, err := d.constant(name)
		if err != nil {
			return 0, fmt.Errorf("%q is neither declared nor a number", name)
		}
		s.constant, s.value = true, value
	}
	d.slotOf[name] = len(d.slots)
	d.slots = append(d.slots, s)
	return d.slotOf[name], nil
}

func (d *decoder) isRegister(name string) bool {
	count, declared := d.registers[name]
	prefix := strings.TrimRight(name, "0123456789")
	return declared && count == 0 || number(name[len(prefix):], math.MaxInt) < d.registers[prefix]
}

// constant returns the address of a symbol or the bits of a literal. Floats are written in hexadecimal.
func (d *decoder) constant(name string) (uint64, error) {
	for _, v := range d.moduleShared {
		if v.name == name {
			d.declareShared(v)
		}
	}
	if address, ok := d.symbols[name]; ok {
		return address, nil
	}
	literal := strings.TrimSuffix(strings.ToLower(name), "u")
	switch {
	case strings.HasPrefix(literal, "0f"), strings.HasPrefix(literal, "0d"):
		return strconv.ParseUint(literal[2:], 16, 64)
	case strings.HasPrefix(literal, "-"):
		n, err := strconv.ParseInt(literal, 0, 64)
		return uint64(n), err
	}
	return strconv.ParseUint(literal, 0, 64)
}

// finish resolves the branches, and ends the code with a return.
func (d *decoder) finish() (*Kernel, error) {
	for i := range d.code {
		in := &d.code[i]
		target, ok := d.labels[in.label]
		if in.label != "" && !ok {
			return nil, fmt.Errorf("%s has no label %s", d.Name, in.label)
		}
		in.target = target
	}
	d.code = append(d.code, instruction{run: exit, guard: unguarded, text: "the end"})
	return d.Kernel, nil
}
