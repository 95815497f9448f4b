package gpu

import (
	"fmt"

	"github.com/netc/netc/ir"
)

// address is a place in global or in shared memory.
type address struct {
	space string
	base  register
	bytes int
}

// String spells the address as an operand.
func (a address) String() string {
	if a.bytes == 0 {
		return fmt.Sprintf("[%s]", a.base)
	}
	return fmt.Sprintf("[%s+%d]", a.base, a.bytes)
}

func global(pointer register) address { return address{space: "global", base: pointer} }

// beyond returns the place in global memory that lies some elements after another.
func (w *writer) beyond(a address, elements word, t ir.Type) address {
	const farthest = 1 << 23 // that an instruction has room for
	if bytes := a.bytes + elements.plus*t.Size(); bytes < -farthest || bytes >= farthest {
		elements = word{base: w.register(elements)}
	}
	a.bytes += elements.plus * t.Size()
	if !elements.isConstant() {
		a.base = w.pure(wide, "mad.wide.s32", "%s, %d, %s", elements.base, t.Size(), a.base)
	}
	return a
}

// sharedName is that of the one array in shared memory, whose size each launch gives.
const sharedName = "tile"

// shared returns the place of a float in shared memory.
func (w *writer) shared(element word) address {
	at := w.mulAdd(element, ir.Float.Size(), word{base: w.pure(narrow, "mov.u32", sharedName)})
	return address{"shared", at.base, at.plus}
}

// load reads some neighbouring elements. They are 0 where the guard does not hold.
func (w *writer) load(g guard, from address, t ir.Type, count int) []register {
	spelling, c := inMemory(t)
	values := make([]register, count)
	for i := range values {
		values[i] = w.fresh(c)
		if g != always {
			w.emit("mov.%s %s, 0", c.bits(), values[i])
		}
	}
	w.emitIf(g, "ld.%s%s.%s %s, %s", from.space, vectorOf(count), spelling, list(values...), from)
	return values
}

func (w *writer) store(g guard, to address, t ir.Type, values ...register) {
	spelling, _ := inMemory(t)
	w.emitIf(g, "st.%s%s.%s %s, %s", to.space, vectorOf(len(values)), spelling, to, list(values...))
}

func vectorOf(count int) string {
	if count == 1 {
		return ""
	}
	return fmt.Sprint(".v", count)
}
