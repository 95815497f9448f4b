package gpu

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/grid"
	"github.com/netc/netc/passes/plan"
)

// part writes one step into a kernel. This file has what all schedules share: finding points, and running formulas there.
type part struct {
	*entry
	*grid.Part
}

// point has an index for each axis of a kernel.
type point []word

func (p part) origin() point { return make(point, len(p.Kernel.Axes)) }

// count returns how many runs of a width some axes have.
func (p part) count(axes []int, width int) word {
	total := constant(1)
	for i := range axes {
		total = p.mul(total, p.length(axes, i, width))
	}
	return total
}

// length returns that of the i'th of some axes, of which the last counts in runs of a width.
func (p part) length(axes []int, i, width int) word {
	d := p.Kernel.Axes[axes[i]].Dim
	if i == len(axes)-1 {
		d.Size /= width
	}
	return p.size(d)
}

// locate moves a point along some axes, to where their n'th run of a width starts.
func (p part) locate(from point, axes []int, width int, n word) point {
	at := slices.Clone(from)
	for i, axis := range slices.Backward(axes) {
		index := n
		if i > 0 {
			n, index = p.divide(n, p.length(axes, i, width))
		}
		if i == len(axes)-1 {
			index = p.scale(index, width)
		}
		at[axis] = index
	}
	return at
}

// evaluate returns an affine function at a point.
func (p part) evaluate(f ir.Affine, at point) word {
	sum := constant(f.Offset)
	for axis, step := range f.Steps {
		sum = p.mulAdd(at[axis], step, sum)
	}
	return sum
}

// offset returns how many elements an access has moved at a point, without its indirection.
func (p part) offset(a plan.Access, at point) word {
	return p.evaluate(ir.Affine{Offset: a.Offset, Steps: p.Kernel.Operands[a.Operand].Strides}, at)
}

// start returns where an operand starts, at the present step of time.
func (p part) start(operand int) address {
	at, t := p.Operands[operand], p.Kernel.Operands[operand].Type
	return p.beyond(global(p.pointer(at)), p.scale(p.time, at.Steps[0]/t.Size()), t)
}

// run is some neighbouring points that a thread takes at once.
type run struct {
	first       point
	axis, width int
	guard       guard
	registers   [][]register // for each point, those of the formulas
}

// newRun starts one along the last of some axes.
func newRun(first point, axes []int, width int, g guard, registers [][]register) run {
	r := run{first: first, width: width, guard: g, registers: registers}
	if width > 1 {
		r.axis = axes[len(axes)-1]
	}
	return r
}

func (r run) point(i int) point {
	if i == 0 {
		return r.first
	}
	at := slices.Clone(r.first)
	at[r.axis] = at[r.axis].shifted(i)
	return at
}

// apply writes a formula for some runs. It stores to memory last, so that all the loads can be under way together.
func (p part) apply(f *vector.Func, runs ...run) {
	var stores []func()
	for _, r := range runs {
		values := make([][]register, f.Values)
		for i := range f.Body {
			in := &f.Body[i]
			switch number := in.Address.Pointer - len(p.Operands); {
			case in.Op == vector.Store && number < 0:
				stores = append(stores, func() { p.storeRun(r, in, values[in.Args[0]]) })
			case in.Op == vector.Store:
				p.setRegisters(r, number, values[in.Args[0]])
			case in.Op == vector.Load && number < 0:
				values[in.Dst] = p.loadRun(r, p.access(in.Address), in.Type)
			default:
				for k := range r.width {
					values[in.Dst] = append(values[in.Dst], p.value(r, k, in, values))
				}
			}
		}
	}
	for _, store := range stores {
		store()
	}
}

// value writes an instruction that leaves memory alone, for the k'th point of a run.
func (p part) value(r run, k int, in *vector.Instr, values [][]register) register {
	switch in.Op {
	case vector.Load:
		return p.copy(r.registers[k][in.Address.Pointer-len(p.Operands)])
	case vector.Position:
		return p.register(p.offset(p.access(in.Address), r.point(k)))
	}
	args := make([]register, len(in.Args))
	for i, arg := range in.Args {
		args[i] = values[arg][k]
	}
	return p.arithmetic(in, args)
}

// setRegisters starts those that a run has not had yet.
func (p part) setRegisters(r run, number int, values []register) {
	for k, value := range values {
		if number == len(r.registers[k]) {
			r.registers[k] = append(r.registers[k], p.copy(value))
		} else {
			p.assign(r.guard, r.registers[k][number], value)
		}
	}
}

func (p part) access(a vector.Address) plan.Access {
	size := p.Kernel.Operands[a.Pointer].Type.Size()
	return plan.Access{Operand: a.Pointer, Offset: a.Offset / size, Via: a.Via, Scale: a.Scale / size}
}

// addresses returns where an access leads at each point of a run, or only at the first if the others follow it.
func (p part) addresses(r run, a plan.Access) (addresses []address) {
	if r.width > 1 && p.IsContiguous(a, r.axis, r.width) {
		r.width = 1
	}
	var indices []register
	if a.Scale != 0 {
		indices = p.loadRun(r, plan.Access{Operand: a.Via}, ir.Int)
	}
	for k := range r.width {
		offset := p.offset(a, r.point(k))
		if indices != nil {
			offset = p.mulAdd(word{base: indices[k]}, a.Scale, offset)
		}
		addresses = append(addresses, p.beyond(p.start(a.Operand), offset, p.Kernel.Operands[a.Operand].Type))
	}
	return addresses
}

func (p part) loadRun(r run, a plan.Access, t ir.Type) (values []register) {
	addresses := p.addresses(r, a)
	for k, from := range addresses {
		if from == addresses[0] && k > 0 {
			values = append(values, values[0])
		} else {
			values = append(values, p.load(r.guard, from, t, r.width/len(addresses))...)
		}
	}
	return values
}

func (p part) storeRun(r run, in *vector.Instr, values []register) {
	g := r.guard
	if p.Operands[in.Address.Pointer].Region == plan.Weights {
		g = p.both(g, p.mayLearn)
	}
	addresses := p.addresses(r, p.access(in.Address))
	each := r.width / len(addresses)
	for k, to := range addresses {
		p.store(g, to, in.Type, values[k*each:][:each]...)
	}
}

// pieces returns how many a split sum has, and which of them a point is in.
func (p part) pieces(at point) (count int, own word) {
	if p.Split < 0 {
		return 1, word{}
	}
	return p.Kernel.Axes[p.Split].Size, at[p.Split]
}

// termsInFlight is how many terms a thread loads before it waits for the first.
const termsInFlight = 8

// overlapping returns how many runs of a width a thread should have under way, within a budget of instructions.
func overlapping(f *vector.Func, width, most int) int {
	const budget = 256
	return max(min(budget/(len(f.Body)*width), most), 1)
}
