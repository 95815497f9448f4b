package vector

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// Builder writes a Func. It reuses equal values until Forget, and fuses multiplications into additions.
type Builder struct {
	ISA
	f           Func
	known       map[instrKey]Value
	definitions []int // each value's place in the body
}

type instrKey struct {
	op      Op
	args    [4]Value
	address Address
	lanes   int
	amount  int
	element ir.Type
}

// NewBuilder starts a Func.
func NewBuilder(isa ISA, flushes bool) *Builder {
	return &Builder{ISA: isa, f: Func{Flushes: flushes}, known: map[instrKey]Value{}}
}

// Pointer adds a pointer and returns its number.
func (b *Builder) Pointer(arg int) int {
	b.f.Pointers = append(b.f.Pointers, Pointer{Arg: arg})
	return len(b.f.Pointers) - 1
}

// Emit appends an instruction that has no value.
func (b *Builder) Emit(in Instr) {
	if in.Op.IsControl() {
		b.Forget()
	}
	b.append(in)
}

// append doubles the body when it is full. Go's gentler growth would copy each instruction five times.
func (b *Builder) append(in Instr) {
	if len(b.f.Body) == cap(b.f.Body) {
		b.f.Body = slices.Grow(b.f.Body, len(b.f.Body))
	}
	b.f.Body = append(b.f.Body, in)
}

// Forget stops reusing the values so far, as it must once the memory or the pointers behind them change.
func (b *Builder) Forget() { clear(b.known) }

// Fresh appends an instruction with a value that is never shared.
func (b *Builder) Fresh(in Instr) Value {
	in.Dst = Value(len(b.definitions))
	b.definitions = append(b.definitions, len(b.f.Body))
	b.append(in)
	return in.Dst
}

// Value returns the value of an instruction.
func (b *Builder) Value(in Instr) Value {
	if len(in.Bits) > 1 {
		return b.Fresh(in)
	}
	key := instrKey{op: in.Op, address: in.Address, lanes: in.Lanes, amount: in.Amount, element: in.Type}
	copy(key.args[:], in.Args)
	if in.Op == Const {
		key.amount = int(int32(in.Bits[0]))
	}
	v, known := b.known[key]
	if !known {
		v = b.Fresh(in)
		b.known[key] = v
	}
	return v
}

// Float returns a constant.
func (b *Builder) Float(x float64) Value {
	return b.Value(Instr{Op: Const, Bits: []uint32{math.Float32bits(float32(x))}})
}

// Int returns a constant.
func (b *Builder) Int(x int32) Value {
	return b.Value(Instr{Op: Const, Bits: []uint32{uint32(x)}, Type: ir.Int})
}

// Ramp returns the integers 0, step, 2·step and so on.
func (b *Builder) Ramp(step int) Value {
	bits := make([]uint32, b.Lanes)
	for lane := range bits {
		bits[lane] = uint32(lane * step)
	}
	return b.Value(Instr{Op: Const, Bits: bits, Type: ir.Int})
}

// Do returns the value of an instruction that needs only its arguments.
func (b *Builder) Do(op Op, args ...Value) Value { return b.Value(b.fused(op, args...)) }

// Shift returns x shifted by a number of bits.
func (b *Builder) Shift(op Op, x Value, bits int) Value {
	return b.Value(Instr{Op: op, Args: []Value{x}, Amount: bits})
}

// Update sets a value that Move started to op(x, value).
func (b *Builder) Update(value Value, op Op, x Value) {
	in := Instr{Op: op, Args: []Value{x, value}}
	if factors := b.factors(x); op == Add && factors != nil {
		in = Instr{Op: MulAdd, Args: append(factors, value)}
	} else if op == Max && !b.MaxKeepsNaN {
		in = Instr{Op: IfEqual, Args: []Value{x, x, b.Fresh(in), x}}
	}
	in.Dst = value
	b.append(in)
}

// accumulate sets such a value to an instruction that takes it as its last argument.
func (b *Builder) accumulate(value Value, op Op, args ...Value) {
	b.append(Instr{Op: op, Dst: value, Args: append(args, value)})
}

// Reset starts such a value again.
func (b *Builder) Reset(value, x Value) {
	b.append(Instr{Op: Move, Dst: value, Args: []Value{x}})
}

func (b *Builder) fused(op Op, args ...Value) Instr {
	switch {
	case op == Add && b.factors(args[0]) != nil:
		return Instr{Op: MulAdd, Args: append(b.factors(args[0]), args[1])}
	case op == Add && b.factors(args[1]) != nil:
		return Instr{Op: MulAdd, Args: append(b.factors(args[1]), args[0])}
	}
	return Instr{Op: op, Args: args}
}

func (b *Builder) definition(v Value) *Instr { return &b.f.Body[b.definitions[v]] }

// factors returns a copy of the arguments of x if it is a product.
func (b *Builder) factors(x Value) []Value {
	if in := b.definition(x); in.Op == Mul {
		return slices.Clone(in.Args)
	}
	return nil
}

// Overlap interleaves the independent chains in the straight-line code that write appends, and puts its stores last.
// Nothing that it loads may depend on those stores.
func (b *Builder) Overlap(write func()) {
	start := len(b.f.Body)
	write()
	code, depth := b.f.Body[start:], map[Value]int{}
	for _, in := range code {
		for _, arg := range in.Args {
			if in.Op.HasValue() {
				depth[in.Dst] = max(depth[in.Dst], depth[arg]+1)
			}
		}
	}
	ranks := make([][]int, len(code)+1) // the places in the code of each depth, and last those without a value
	for i, in := range code {
		rank := len(ranks) - 1
		if in.Op.HasValue() {
			rank = depth[in.Dst]
		}
		ranks[rank] = append(ranks[rank], i)
	}
	written := slices.Clone(code)
	for i, place := range slices.Concat(ranks...) {
		code[i] = written[place]
		if code[i].Op.HasValue() {
			b.definitions[code[i].Dst] = start + i
		}
	}
}

// Finish returns the Func without its dead instructions.
func (b *Builder) Finish() *Func {
	live := make([]bool, len(b.definitions))
	body, first := b.f.Body, len(b.f.Body) // what is kept gathers at the end
	for _, in := range slices.Backward(body) {
		isIdle := first == len(body) && (in.Op == Advance || in.Op == AdvanceBy)
		if isIdle || in.Op.HasValue() && !live[in.Dst] {
			continue
		}
		for _, arg := range in.Args {
			live[arg] = true
		}
		first--
		body[first] = in
	}
	b.f.Body, b.f.Values = body[first:], len(live)
	return &b.f
}
