// Package vector is the small language that every kernel is written in, whatever the instruction set:
// counted loops around straight-line code on vectors of 32-bit lanes.
package vector

import "github.com/netc/netc/ir"

// Op is an instruction.
type Op uint8

// The instructions.
const (
	Const    Op = iota // Bits, one for each lane or one for all
	Load               // the first Lanes at Address; the others are zero, unless Lanes is 1, which fills all; narrow ones are extended
	Position           // the pointer of Address plus its offset, in elements, in every lane

	Gather // for the first Lanes, the element Args[0] beyond Address, which is not narrow
	Move   // starts a value that later instructions change

	Add
	Sub
	Mul
	Div
	Max // NaN if the second argument is
	Min
	MulAdd    // Args[0]·Args[1] + Args[2]
	NegMulAdd // Args[2] - Args[0]·Args[1]
	Sqrt
	RoughInverseSqrt // to 14 bits, where the ISA has Estimates
	Floor
	ToInt // truncates

	ToFloat
	IntAdd
	IntSub
	IntMul
	IntMax
	IntMin
	And
	Xor
	ShiftLeft // by Amount
	ShiftRight
	ShiftRightSigned

	// These work on the bytes of a lane, or on its halves. The Dot of an ISA says which it has.
	HighBytes // of each half, moved down
	HighBytesSigned
	RaiseBytes   // the low byte of each half, moved up
	MulBytePairs // in each half, the two products of Args[0]'s unsigned bytes and Args[1]'s signed ones, added; it must fit
	MulHalfPairs // the two products of signed halves, added
	MulHalves
	AddEachHalf
	AddHalves    // Args[1] plus the two signed halves of Args[0]
	AddSignedDot // Args[2] plus the four products of signed bytes
	AddMixedDot  // the same, where those of Args[0] are unsigned

	// Only portable Go has these. There, the instructions on integers take those of 64 bits too.
	Widen // to 64 bits, with the sign
	Narrow
	ToWideInt
	UnsignedToFloat // of 64 bits
	UnsignedDiv     // of 64 bits
	IntDiv

	IfLess // Args[2] if Args[0] < Args[1], else Args[3]
	IfLessEqual
	IfEqual
	IfIntLess
	IfIntEqual

	ZipLow // in each block of four lanes, interleaves the first two of each argument
	ZipHigh
	ZipLowPairs // the same with pairs of lanes
	ZipHighPairs
	EvenBlocks // the even blocks of four lanes of Args[0], then those of Args[1]
	OddBlocks
	Permute // the lane of Args[1] that the low bits of Args[0] name, where the ISA Permutes

	Store // the first Lanes of Args[0] at Address, or their low bits for a narrow Type
	Prefetch
	Mark // where the ISA HasMarks: from bit Amount on, marks in Counter the lanes in which its arguments differ; at bit 0, it clears the rest

	Advance   // adds Amount bytes to the pointer of Address
	AdvanceBy // adds Amount bytes times the call's Word
	Count     // sets Counter to Amount, or to the call's Word if Amount is 0
	Loop      // repeats up to the matching End while Counter >= Amount, subtracting Amount each time
	End

	// Only an ISA that HasMarks has these.
	LoadMarks // sets Counter to the int32 at Address
	CopyMarks // sets Counter to the counter Amount
	EachMark  // repeats up to the matching EndMarks for each mark of Counter; it is never inside another
	EndMarks
	If // skips to the matching EndIf unless Counter >= Amount
	EndIf
	Return
)

// Value names a vector. Only those that Move starts live across Loop and End.
type Value int

// Address is Offset bytes beyond a pointer. If Scale is not 0, it lies further on by Scale bytes
// times the int32 that is ViaOffset bytes beyond the pointer Via, or times the number of the present mark.
type Address struct {
	Pointer, Offset       int
	Via, ViaOffset, Scale int
	ByMark                bool
}

// Word is an element of the runtime's Args, for one of the ranges that the runtime loops over.
type Word struct {
	Field Field
	Range int
}

// Field is one of the arrays that Args starts with, in their order.
type Field uint8

// The fields.
const (
	BlockStart Field = iota
	BlockCount
	RangeOrigin
)

// Instr is one instruction. Op says which of the other fields count.
type Instr struct {
	Op      Op
	Dst     Value
	Args    []Value
	Address Address
	Lanes   int
	Type    ir.Type  // of Const, Load, Gather and Store: Float or an integer, or else Float16 for a Load that converts
	Bits    []uint32 // with the low half first, for an integer of 64 bits
	Amount  int
	Counter int
	Word    Word
}

// Pointer is a scalar that walks memory.
type Pointer struct {
	Arg   int // which of the call's pointers it starts at, or -1 for one that counts from 0
	Local int // if not 0, it starts at so many bytes of its own instead; only where the ISA HasMarks
}

// Func is a kernel for one ISA.
type Func struct {
	Pointers []Pointer
	Body     []Instr
	Values   int
	Flushes  bool // denormal inputs and results count as zero
}

// HasValue reports whether the instruction writes Dst.
func (op Op) HasValue() bool { return op < Store }

// IsLazy reports whether the instruction has no effect where it stands, and may be carried out when its value is first used.
func (op Op) IsLazy() bool { return op <= Position }

// IsControl reports whether the instruction works on pointers and counters, and not on vectors.
func (op Op) IsControl() bool { return op >= Advance }

// IsShift reports whether the instruction shifts bits by Amount.
func (op Op) IsShift() bool { return ShiftLeft <= op && op <= ShiftRightSigned }

// SplitsLanes reports whether the instruction works on bytes or halves.
func (op Op) SplitsLanes() bool { return HighBytes <= op && op <= AddMixedDot }

// IsPortableOnly reports whether no assembly has the instruction.
func (op Op) IsPortableOnly() bool { return Widen <= op && op <= IntDiv }

// IsSelect reports whether the instruction compares two arguments to choose between two more.
func (op Op) IsSelect() bool { return IfLess <= op && op <= IfIntEqual }

// Pointers returns the pointers that the instruction uses.
func (in *Instr) Pointers() []int {
	switch in.Op {
	case Load, Position, Gather, Store, Prefetch, Advance, AdvanceBy, LoadMarks:
		if in.Address.Scale != 0 && !in.Address.ByMark {
			return []int{in.Address.Pointer, in.Address.Via}
		}
		return []int{in.Address.Pointer}
	}
	return nil
}
