package cpu

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/netc/netc/codegen/vector"
)

// Go's assembler names 16 locals of 64 bits. Three have a fixed job, and the others hold scalars.
const (
	argsLocal      = "R0"
	constantsLocal = "R1"
	anchorLocal    = "R2"
	firstScalar    = 3
	wasmLocals     = 16
)

// wasmFunc is a function being written.
type wasmFunc struct {
	wasmFile
	function
	homes     map[scalar]home
	constants constantPool
	anchored  *vector.Address // what the anchor holds, or nil
}

func (file wasmFile) Add(name string, f *vector.Func) {
	f = withoutPrefetching(f)
	w := &wasmFunc{wasmFile: file, homes: map[scalar]home{}}
	w.allocator = newAllocator(f, wasmRegisters)
	w.fetch, w.spill = w.fetchValue, w.spillRegister
	w.enter(f)
	w.translate(f.Body, w.instruction)
	w.emit("RET")

	if w.constants == nil {
		file.add(name, "", &w.function)
		return
	}
	symbol := "·" + name + "_data" // the assembler cannot take the address of one that is private to the file
	file.add(name, "\tMOVD $"+symbol+"(SB), "+constantsLocal+"\n", &w.function)
	w.constants.write(&file.text, symbol)
}

// withoutPrefetching returns a copy of f that lacks it, and the moves of pointers which serve nothing else.
func withoutPrefetching(f *vector.Func) *vector.Func {
	plain := *f
	plain.Body = slices.DeleteFunc(slices.Clone(f.Body), func(in vector.Instr) bool { return in.Op == vector.Prefetch })
	accessed := accessedPointers(&plain)
	movesIdlePointer := func(in vector.Instr) bool { return in.Pointers() != nil && !accessed[in.Address.Pointer] }
	plain.Body = slices.DeleteFunc(plain.Body, movesIdlePointer)
	return &plain
}

// call writes a phrase as a macro.
func (w *wasmFunc) call(p phrase, arguments ...string) {
	if p.name == "" {
		panic("an instruction of the vector language has no phrase for WebAssembly")
	}
	if w.macros[p.name] == "" {
		w.macros[p.name] = "(" + strings.Join(phraseParameters[:len(arguments)], ",") + ") " + p.text
	}
	w.emit(p.name + "(" + strings.Join(arguments, ",") + ")")
}

var phraseParameters = []string{"A", "B", "C", "D", "E"}

// assign is call for a phrase that leaves a vector, which goes to a register.
func (w *wasmFunc) assign(r int, p phrase, arguments ...string) {
	p.text += "; Set " + phraseParameters[len(arguments)]
	w.call(p, append(arguments, asLocal(r))...)
}

func asLocal(r int) string { return "V" + strconv.Itoa(r) }

// enter gives each scalar a local or a slot, and loads the pointers.
func (w *wasmFunc) enter(f *vector.Func) {
	for i, s := range rankScalars(f) {
		if local := firstScalar + i; local < wasmLocals {
			w.homes[s] = home{register: "R" + strconv.Itoa(local)}
		} else {
			w.homes[s] = home{slot: w.reserve(wordBytes)}
		}
	}
	w.emit("MOVD", "args+0(FP)", argsLocal)
	for number, pointer := range f.Pointers {
		s := scalar{false, number}
		if _, used := w.homes[s]; used && pointer.Arg < 0 {
			w.emit("MOVD", "$0", w.operand(s))
		} else if used {
			w.emit("MOVD", displaced(pointersOffset+pointer.Arg*wordBytes, argsLocal), w.operand(s))
		}
	}
}

// operand names the home of a scalar.
func (w *wasmFunc) operand(s scalar) string {
	if local := w.homes[s].register; local != "" {
		return local
	}
	return displaced(w.homes[s].slot, "SP")
}

// push puts a scalar on the stack.
func (w *wasmFunc) push(s scalar) {
	if local := w.homes[s].register; local != "" {
		w.emit("Get", local)
	} else {
		w.emit("I64Load", w.operand(s))
	}
}

// increase adds to a scalar what pushAmount puts on the stack.
func (w *wasmFunc) increase(s scalar, pushAmount func()) {
	h := w.homes[s]
	if h.register == "" {
		w.emit("Get", "SP")
	}
	w.push(s)
	pushAmount()
	w.emit("I64Add")
	if h.register == "" {
		w.emit("I64Store", immediate(h.slot))
	} else {
		w.emit("Set", h.register)
	}
}

// add adds a constant to a scalar.
func (w *wasmFunc) add(s scalar, amount int) {
	if local := w.homes[s].register; local != "" {
		w.call(phrase{"advance", "Get A; I64Const $B; I64Add; Set A"}, local, strconv.Itoa(amount))
	} else {
		w.increase(s, func() { w.emit("I64Const", immediate(amount)) })
	}
}

// compare puts on the stack whether a counter allows another turn of its loop.
func (w *wasmFunc) compare(counter scalar, amount int) {
	w.push(counter)
	w.call(phrase{"at_least", "I64Const $A; I64GeS"}, strconv.Itoa(amount))
}

func (w *wasmFunc) control(in *vector.Instr) {
	pointer, counter := scalar{false, in.Address.Pointer}, scalar{true, in.Counter}
	word := displaced(wordOffset(in.Word), argsLocal)
	w.anchored = nil
	switch {
	case in.Op == vector.Advance:
		w.add(pointer, in.Amount)
	case in.Op == vector.AdvanceBy:
		w.increase(pointer, func() { fmt.Fprintf(&w.body, "\tI64Load %s;I64Const $%d;I64Mul\n", word, in.Amount) })
	case in.Op == vector.Count && in.Amount > 0:
		w.emit("MOVD", immediate(in.Amount), w.operand(counter))
	case in.Op == vector.Count:
		w.emit("MOVD", word, w.operand(counter))
	case in.Op == vector.Loop:
		w.compare(counter, in.Amount)
		w.emit("If;Loop")
	case in.Op == vector.End:
		w.add(counter, -in.Amount)
		w.compare(counter, in.Amount)
		w.emit("BrIf $0;End;End")
	}
}
