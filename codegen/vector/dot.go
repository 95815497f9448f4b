package vector

import "github.com/netc/netc/ir"

// This file multiplies words: it adds to each lane the four products of unsigned and signed bytes. Nothing saturates.

// Dot says what an ISA has for that.
type Dot uint8

// The instructions that each has.
const (
	DotByLanes     Dot = iota // only IntMul
	DotByPairs                // HighBytes, RaiseBytes, MulBytePairs, AddEachHalf and MulHalfPairs
	DotByHalfPairs            // HighBytes, RaiseBytes and MulHalfPairs
	DotByHalves               // HighBytes, MulHalves and AddHalves
	DotSigned                 // AddSignedDot
	DotMixed                  // AddMixedDot
)

// GainsFromShortBytes reports whether Form has a faster way for an Int7x4 than for an Int8x4.
func (d Dot) GainsFromShortBytes() bool { return d == DotByPairs }

// DotForm multiplies words in some parts. Each part of a word is prepared once, however many products it goes into.
type DotForm struct {
	Parts   int
	Prepare func(b *Builder, word Value, isSigned bool, part int) Value
	Add     func(b *Builder, sum, unsigned, signed Value) // sum is a value that Move started

	// Finish, if there is one, turns what Add has left into the sum.
	Finish func(b *Builder, sum Value) Value

	// IsOffset says that sums are too great by what they would be if every unsigned byte were 0.
	IsOffset bool

	PrepareLength, AddLength int // in instructions, for one part
	Temporaries              int // the registers that Add needs
}

// How many words some forms can sum.
const (
	nibblesInHalves = 8  // 8 · 2 · 15 · 128 < 2¹⁵
	raisedWords     = 64 // 64 · 4 · 255 · 128 · 256 < 2³¹
)

// Form returns the best way to sum so many products of two types of word.
func (d Dot) Form(unsigned, signed ir.Type, terms int) DotForm {
	hasHalfPairs := d == DotByPairs || d == DotByHalfPairs
	switch {
	case d == DotMixed:
		return DotForm{Parts: 1, Prepare: wholeWord, Add: addMixed, AddLength: 1}
	case d == DotSigned && unsigned == ir.Uint4x4:
		return DotForm{Parts: 1, Prepare: wholeWord, Add: addSigned, AddLength: 1}
	case d == DotSigned:
		return DotForm{Parts: 1, Prepare: signedWord, Add: addSigned, IsOffset: true, PrepareLength: 1, AddLength: 1, Temporaries: 1}
	case d == DotByPairs && unsigned == ir.Uint4x4 && terms <= nibblesInHalves:
		return DotForm{Parts: 1, Prepare: wholeWord, Add: addInHalves, Finish: joinHalves, AddLength: 2, Temporaries: 1}
	case d == DotByPairs && unsigned == ir.Uint4x4, d.GainsFromShortBytes() && signed == ir.Int7x4:
		return DotForm{Parts: 1, Prepare: wholeWord, Add: addBytePairs, AddLength: 3, Temporaries: 1}
	case hasHalfPairs && terms <= raisedWords:
		return DotForm{Parts: 2, Prepare: raisedBytes, Add: addHalfPairs, Finish: lowered, PrepareLength: 1, AddLength: 2, Temporaries: 1}
	case hasHalfPairs:
		return DotForm{Parts: 2, Prepare: alternateBytes, Add: addHalfPairs, PrepareLength: 1, AddLength: 2, Temporaries: 1}
	case d == DotByHalves:
		return DotForm{Parts: 2, Prepare: alternateBytes, Add: addHalves, PrepareLength: 1, AddLength: 2, Temporaries: 1}
	}
	return DotForm{Parts: ir.WordBytes, Prepare: oneByte, Add: addLanes, AddLength: 2, Temporaries: 1}
}

func wholeWord(_ *Builder, word Value, _ bool, _ int) Value { return word }

// signedWord takes 128 from each unsigned byte.
func signedWord(b *Builder, word Value, isSigned bool, _ int) Value {
	const signs = ^0x7f7f7f7f
	switch {
	case isSigned:
		return word
	case b.isConstant(word, 0):
		return b.Int(signs)
	}
	return b.Do(Xor, word, b.Int(signs))
}

// alternateBytes extends the even or the odd bytes to halves.
func alternateBytes(b *Builder, word Value, isSigned bool, part int) Value {
	switch {
	case isSigned && part == 0:
		return b.Do(HighBytesSigned, b.Shift(ShiftLeft, word, 8))
	case isSigned:
		return b.Do(HighBytesSigned, word)
	case part == 0:
		return b.Do(And, word, b.Int(0x00ff00ff))
	}
	return b.Do(HighBytes, word)
}

// raisedBytes is alternateBytes with the signed ones in the high bytes of their halves, which saves an instruction.
func raisedBytes(b *Builder, word Value, isSigned bool, part int) Value {
	if !isSigned {
		return alternateBytes(b, word, false, part)
	}
	if part == 0 {
		return b.Do(RaiseBytes, word)
	}
	return b.Do(And, word, b.Int(^0x00ff00ff))
}

func lowered(b *Builder, sum Value) Value { return b.Shift(ShiftRightSigned, sum, 8) }

// oneByte extends a byte to the only lane, straight from memory if it can.
func oneByte(b *Builder, word Value, isSigned bool, part int) Value {
	load := *b.definition(word)
	load.Type = ir.Uint8
	if isSigned {
		load.Type = ir.Int8
	}
	if load.Op != Load {
		return b.Wrap(load.Type, b.Shift(ShiftRight, word, 8*part))
	}
	load.Address.Offset += part
	return b.Value(load)
}

func addMixed(b *Builder, sum, x, y Value)  { b.accumulate(sum, AddMixedDot, x, y) }
func addSigned(b *Builder, sum, x, y Value) { b.accumulate(sum, AddSignedDot, x, y) }
func addLanes(b *Builder, sum, x, y Value)  { b.accumulate(sum, IntAdd, b.unshared(IntMul, x, y)) }

// addHalves relies on the product of two bytes fitting a half.
func addHalves(b *Builder, sum, x, y Value) {
	b.accumulate(sum, AddHalves, b.unshared(MulHalves, x, y))
}

func addHalfPairs(b *Builder, sum, x, y Value) {
	b.accumulate(sum, IntAdd, b.unshared(MulHalfPairs, x, y))
}

func addBytePairs(b *Builder, sum, x, y Value) {
	b.accumulate(sum, IntAdd, joinHalves(b, b.unshared(MulBytePairs, x, y)))
}

func addInHalves(b *Builder, sum, x, y Value) {
	b.accumulate(sum, AddEachHalf, b.unshared(MulBytePairs, x, y))
}

// joinHalves adds the two halves of each lane.
func joinHalves(b *Builder, halves Value) Value {
	const ones = 0x00010001
	return b.unshared(MulHalfPairs, halves, b.Int(ones))
}

// unshared is Do for a value that must leave its register at once.
func (b *Builder) unshared(op Op, args ...Value) Value { return b.Fresh(Instr{Op: op, Args: args}) }
