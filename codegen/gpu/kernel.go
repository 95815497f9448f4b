package gpu

import (
	"fmt"
	"slices"
	"strings"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/grid"
	"github.com/netc/netc/passes/plan"
)

// entry is the kernel of one launch, while it is written.
type entry struct {
	*writer
	*grid.Launch
	precision Precision

	pointers    []plan.Address // its parameters
	sizes       []ir.Dim
	sharedBytes int

	thread, block word
	time          word  // if the launch runs through a recurrence
	mayLearn      guard // training has not halted
}

func newEntry(launch *grid.Launch, precision Precision) *entry {
	e := &entry{writer: newWriter(), Launch: launch, precision: precision}
	e.thread = word{base: e.pure(narrow, "mov.u32", "%%tid.x")}
	e.block = word{base: e.pure(narrow, "mov.u32", "%%ctaid.x")}
	if slices.ContainsFunc(launch.Parts, storesWeights) {
		halt := plan.Address{Buffer: &plan.Buffer{Region: plan.Settings, Start: HaltOffset, Size: ir.Int.Size()}}
		e.mayLearn = e.equal(word{base: e.load(always, global(e.pointer(halt)), ir.Int, 1)[0]}, word{})
	}
	if launch.Time == nil {
		e.writeParts()
		return e
	}
	steps := e.size(launch.Time.Axes[0].Dim)
	e.loop(word{}, steps, 1, func(turn word) {
		e.time = turn
		if launch.Time.Reversed {
			e.time = e.mulAdd(turn, -1, steps.shifted(-1))
		}
		e.writeParts()
		e.barrier()
	})
	return e
}

func storesWeights(p *grid.Part) bool {
	return slices.ContainsFunc(p.Kernel.Stores, func(s plan.Store) bool { return p.Operands[s.Operand].Region == plan.Weights })
}

func (e *entry) writeParts() {
	for i, p := range e.Parts {
		if i > 0 {
			e.barrier()
		}
		e.scope(func() {
			switch schedule := p.Schedule.(type) {
			case *grid.Teams:
				teams{part{e, p}, schedule}.write()
			case *grid.Tiles:
				tiles{part{e, p}, schedule}.write()
			case *grid.Owners:
				owners{part{e, p}, schedule}.write()
			}
		})
	}
}

// pointer returns the parameter that holds an address.
func (e *entry) pointer(at plan.Address) register {
	if e.Time != nil {
		at.Steps[0] = 0 // the kernel takes those steps itself
	}
	parameter := e.pure(wide, "ld.param.u64", "[p%d]", numberIn(&e.pointers, at))
	return e.pure(wide, "cvta.to.global.u64", "%s", parameter)
}

// size returns the length of an axis, which is a parameter unless it is static.
func (e *entry) size(d ir.Dim) word {
	if d.Symbol == ir.Static {
		return constant(d.Size)
	}
	return word{base: e.pure(narrow, "ld.param.u32", "[n%d]", numberIn(&e.sizes, d))}
}

// numberIn returns where an item is in a list, to which it adds it if need be.
func numberIn[T comparable](list *[]T, item T) int {
	if !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
	return slices.Index(*list, item)
}

// needShared makes room for so many floats.
func (e *entry) needShared(elements int) {
	e.sharedBytes = max(e.sharedBytes, elements*ir.Float.Size())
}

// leastBlocks returns how many blocks must fit a processor together. It leaves each thread 128 registers or more,
// without which the assembler would spill some to make room for more blocks.
func (e *entry) leastBlocks() int {
	const threads = 512
	if _, isProduct := e.Parts[0].Schedule.(*grid.Tiles); isProduct {
		return grid.TilesTogether
	}
	return threads / e.Threads
}

// definition returns all of the kernel that follows its name.
func (e *entry) definition() string {
	var parameters []string
	for i := range e.pointers {
		parameters = append(parameters, fmt.Sprint(".param .u64 p", i))
	}
	for i := range e.sizes {
		parameters = append(parameters, fmt.Sprint(".param .u32 n", i))
	}
	var b strings.Builder
	fmt.Fprintf(&b, "(%s)\n.maxntid %d, 1, 1\n.minnctapersm %d\n{\n", strings.Join(parameters, ", "), e.Threads, e.leastBlocks())
	for _, c := range []class{narrow, wide, predicate} {
		if e.counts[c] > 0 {
			fmt.Fprintf(&b, "\t.reg .%s %s<%d>;\n", c.bits(), c, e.counts[c])
		}
	}
	fmt.Fprintf(&b, "%s\tret;\n}\n", &e.text)
	return b.String()
}
