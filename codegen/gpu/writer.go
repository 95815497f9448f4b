package gpu

import (
	"fmt"
	"strings"
)

// register is the name of one. PTX has as many as it likes, and the driver allocates the real ones.
type register string

// class is a kind of register, and the start of their names.
type class string

const (
	narrow    class = "%r" // 32 bits, of an integer or a float
	wide      class = "%d"
	predicate class = "%p"
)

func (r register) class() class { return class(r[:2]) }

// bits returns the type that moves a register of the class.
func (c class) bits() string {
	switch c {
	case wide:
		return "b64"
	case predicate:
		return "pred"
	}
	return "b32"
}

// guard is a predicate under which an instruction runs.
type guard register

const always guard = ""

// writer collects the instructions of one kernel. It computes no pure value twice in one scope.
type writer struct {
	text   strings.Builder
	counts map[class]int
	labels int
	known  map[string]register
	learnt []string // the keys of known, in order
}

func newWriter() *writer { return &writer{counts: map[class]int{}, known: map[string]register{}} }

func (w *writer) fresh(c class) register {
	w.counts[c]++
	return register(fmt.Sprint(c, w.counts[c]-1))
}

func (w *writer) emit(format string, args ...any) { w.emitIf(always, format, args...) }

func (w *writer) emitIf(g guard, format string, args ...any) {
	w.text.WriteByte('\t')
	if g != always {
		fmt.Fprintf(&w.text, "@%s ", g)
	}
	fmt.Fprintf(&w.text, format, args...)
	w.text.WriteString(";\n")
}

// compute returns a new register, with the result of an instruction.
func (w *writer) compute(c class, op, format string, args ...any) register {
	r := w.fresh(c)
	w.emit("%s %s, %s", op, r, fmt.Sprintf(format, args...))
	return r
}

// pure is compute for an instruction whose arguments do not change in its scope.
func (w *writer) pure(c class, op, format string, args ...any) register {
	operands := fmt.Sprintf(format, args...)
	key := op + " " + operands
	if _, isKnown := w.known[key]; !isKnown {
		w.known[key] = w.compute(c, op, "%s", operands)
		w.learnt = append(w.learnt, key)
	}
	return w.known[key]
}

// copy returns a register that starts as another, and that may change or stay while the other does not.
func (w *writer) copy(r register) register {
	return w.compute(r.class(), "mov."+r.class().bits(), "%s", r)
}

func (w *writer) assign(g guard, to, from register) {
	w.emitIf(g, "mov.%s %s, %s", to.class().bits(), to, from)
}

// scope writes code whose values are forgotten after it.
func (w *writer) scope(body func()) {
	before := len(w.learnt)
	body()
	for _, key := range w.learnt[before:] {
		delete(w.known, key)
	}
	w.learnt = w.learnt[:before]
}

func (w *writer) newLabel() string {
	w.labels++
	return fmt.Sprint("L", w.labels)
}

// when writes code that only the threads for which a guard holds run.
func (w *writer) when(g guard, body func()) {
	if g == always {
		body()
		return
	}
	end := w.newLabel()
	w.emit("@!%s bra %s", g, end)
	w.scope(body)
	fmt.Fprintf(&w.text, "%s:\n", end)
}

// while repeats some code as long as a condition holds.
func (w *writer) while(condition func() guard, body func()) {
	top := w.newLabel()
	fmt.Fprintf(&w.text, "%s:\n", top)
	w.scope(func() {
		w.when(condition(), func() {
			body()
			w.emit("bra %s", top)
		})
	})
}

// loop counts from one number up to another.
func (w *writer) loop(from, to word, step int, body func(i word)) {
	if from.isConstant() && to.isConstant() && to.plus <= from.plus+step {
		body(from)
		return
	}
	i := w.copy(w.register(from))
	w.while(func() guard { return w.less(word{base: i}, to) }, func() {
		body(word{base: i})
		w.emit("add.s32 %s, %[1]s, %d", i, step)
	})
}

func (w *writer) barrier() { w.emit("bar.sync 0") }

// both returns the guard that holds where two do.
func (w *writer) both(a, b guard) guard {
	if a == always || b == always {
		return a + b
	}
	return guard(w.pure(predicate, "and.pred", "%s, %s", a, b))
}

// list spells some registers as one operand.
func list(registers ...register) string {
	if len(registers) == 1 {
		return string(registers[0])
	}
	names := make([]string, len(registers))
	for i, r := range registers {
		names[i] = string(r)
	}
	return "{" + strings.Join(names, ", ") + "}"
}
