package ir

// Type is the element type of a tensor.
type Type uint8

// The element types.
const (
	Float Type = iota
	Int        // of 32 bits, which classes and indices have too
	Bool
	Int64
	Int8
	Int16
	Uint8
	Uint16
	Uint32
	Uint64

	// Narrow floats are only stored: they move, and are cast to Float.
	BFloat16
	Float16

	// A word holds four bytes for a Contract; see Pack.
	Uint8x4
	Int8x4
	Int7x4  // each from -64 to 64, so that two products with a Uint8 fit 16 bits
	Uint4x4 // each from 0 to 15, so that sixteen products with an Int8 do

	ScaledWord // exists only in the registers of a Contract; see Scale
)

// types describes each type. In registers, one that is narrower than a vector's lane fills one.
var types = [...]struct {
	name   string // in the language
	code   string // in safetensors files
	size   int    // in a kernel's memory
	bits   int    // of an integer
	signed bool
}{
	Float:  {name: "float", code: "F32", size: 4},
	Bool:   {name: "bool", code: "BOOL", size: 4},
	Int8:   {name: "int8", code: "I8", size: 1, bits: 8, signed: true},
	Int16:  {name: "int16", code: "I16", size: 2, bits: 16, signed: true},
	Int:    {name: "int32", code: "I32", size: 4, bits: 32, signed: true},
	Int64:  {name: "int64", code: "I64", size: 8, bits: 64, signed: true},
	Uint8:  {name: "uint8", code: "U8", size: 1, bits: 8},
	Uint16: {name: "uint16", code: "U16", size: 2, bits: 16},
	Uint32: {name: "uint32", code: "U32", size: 4, bits: 32},
	Uint64: {name: "uint64", code: "U64", size: 8, bits: 64},

	BFloat16: {name: "bfloat16", code: "BF16", size: 2},
	Float16:  {name: "float16", code: "F16", size: 2},

	Uint8x4: {name: "uint8x4", size: 4},
	Int8x4:  {name: "int8x4", size: 4},
	Int7x4:  {name: "int7x4", size: 4},
	Uint4x4: {name: "uint4x4", size: 4},

	ScaledWord: {name: "scaled", size: 4},
}

// IntegerTypes lists the integer types.
var IntegerTypes = []Type{Int8, Int16, Int, Int64, Uint8, Uint16, Uint32, Uint64}

// IntegerType returns the integer type that has a name.
func IntegerType(name string) (Type, bool) {
	for _, t := range IntegerTypes {
		if t.String() == name {
			return t, true
		}
	}
	return Float, false
}

// ExactIntegers is the magnitude up to which a Float holds every integer.
const ExactIntegers = 1 << 24

// String returns the type's name.
func (t Type) String() string { return types[t].name }

// Code returns the type's name in safetensors files.
func (t Type) Code() string { return types[t].code }

// TypeStoredAs returns the type that has a code, or else Float.
func TypeStoredAs(code string) Type {
	for t, row := range types {
		if row.code == code && code != "" {
			return Type(t)
		}
	}
	return Float
}

// TypeOfCode returns the integer type that has a code, and Float for any other.
func TypeOfCode(code string) Type {
	if t := TypeStoredAs(code); t.IsInteger() {
		return t
	}
	return Float
}

// Size returns the bytes that an element takes in memory.
func (t Type) Size() int { return types[t].size }

// Bits returns the width of an integer type, and 0 for any other.
func (t Type) Bits() int { return types[t].bits }

// IsInteger reports whether the type is one of IntegerTypes.
func (t Type) IsInteger() bool { return t.Bits() > 0 }

// IsNarrow reports whether an element takes less memory than a Float.
func (t Type) IsNarrow() bool { return t.Size() < Float.Size() }

// IsNarrowFloat reports whether the type is a float of fewer bits than Float.
func (t Type) IsNarrowFloat() bool { return t.IsNarrow() && !t.IsInteger() }

// IsWord reports whether an element is WordBytes integers.
func (t Type) IsWord() bool { return Uint8x4 <= t && t <= Uint4x4 }

// WordBytes is how many integers a word holds.
const WordBytes = 4

// Byte returns the type of the integers in a word.
func (t Type) Byte() Type {
	if t == Uint8x4 || t == Uint4x4 {
		return Uint8
	}
	return Int8
}

// IsSigned reports whether the type has negative integers.
func (t Type) IsSigned() bool { return types[t].signed }

// Bytes returns the size of the node's elements, with each run-time axis at its Size.
func (n *Node) Bytes() int { return n.Shape.Len() * n.Type.Size() }

// ExampleBytes is Bytes for one example.
func (n *Node) ExampleBytes() int { return n.Shape.Example().Len() * n.Type.Size() }
