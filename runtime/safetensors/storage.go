package safetensors

import (
	"errors"
	"fmt"
	"slices"
)

// StoredType is a type in which a file may hold a weight, by the name that the file gives it.
type StoredType string

// The stored types.
const (
	AsFloat32  StoredType = "float32"
	AsBFloat16 StoredType = "bfloat16"
	AsFloat16  StoredType = "float16"
	AsInt8     StoredType = "int8"
	AsInt4     StoredType = "int4"
	AsTernary  StoredType = "ternary"
	AsBinary   StoredType = "binary"
)

// Coding is how a stored type spells its numbers.
type Coding struct {
	Type  StoredType
	DType DType // of the tensor in the file
	Bits  int

	// An integer type has the codes from Least to Greatest, Stride apart. One of under 8 bits stores their positions in that list.
	Least, Greatest, Stride int
}

// Codings has a row for each stored type, the widest first. What else the compiler needs to know of an integer type follows from its row.
var Codings = []Coding{
	{AsFloat32, F32, 32, 0, 0, 0},
	{AsBFloat16, BF16, 16, 0, 0, 0},
	{AsFloat16, F16, 16, 0, 0, 0},
	{AsInt8, I8, 8, -128, 127, 1},
	{AsInt4, U8, 4, -8, 7, 1},
	{AsTernary, U8, 2, -1, 1, 1},
	{AsBinary, U8, 1, -1, 1, 2},
}

// Coding returns the type's row, which is empty if it has none.
func (t StoredType) Coding() Coding {
	for _, c := range Codings {
		if c.Type == t {
			return c
		}
	}
	return Coding{}
}

// IsInteger reports whether the type holds codes, which need scales.
func (t StoredType) IsInteger() bool { return t.Coding().Stride > 0 }

// IsByte reports whether the type's codes are signed bytes as they stand, which a product of integers can take.
func (t StoredType) IsByte() bool { return t.Coding().DType == I8 }

// PerByte returns how many codes share a byte, or else 1.
func (c Coding) PerByte() int { return max(8/c.Bits, 1) }

// ShortLimit bounds short codes: two of their products with an unsigned byte fit 16 bits.
const ShortLimit = 64

// NoAxis is the Axis of a weight that has no scale for each channel.
const NoAxis = -1

// What follows the name of a weight or a rounding, in the names of the float tensors that go with it.
const (
	ScaleSuffix = ":scale"
	ZeroSuffix  = ":zero"
)

// Storage describes how a file holds one weight. An element of an integer type is (code - zero) × scale.
type Storage struct {
	Type  StoredType
	Shape []int // of the weight, whatever that of its codes

	// The rest is for integer types.
	Axis     int    // which has a scale for each index, or NoAxis
	Along    int    // the axis that blocks run along, and whose codes share bytes; best the one that products sum
	Block    int    // how many neighbours along that share a scale, or 0 for all
	HasZeros bool   // there is a zero point beside each scale; otherwise it is 0
	IsShort  bool   // no code is beyond ±ShortLimit
	Input    string // the Rounding of the other operand of the products that read the weight, or ""
}

// Check returns an error unless the description is of something that a file can hold.
func (s *Storage) Check() error {
	c, rank := s.Type.Coding(), len(s.Shape)
	isAxis := func(axis int) bool { return 0 <= axis && axis < rank }
	switch {
	case c.Bits == 0:
		return fmt.Errorf("this netc knows no stored type %q", s.Type)
	case slices.Contains(s.Shape, 0):
		return errors.New("it has no elements")
	case !s.Type.IsInteger() && s.Input != "":
		return errors.New("only a weight of an integer type can round its input")
	case !s.Type.IsInteger():
		return nil
	case s.Axis != NoAxis && !isAxis(s.Axis), !isAxis(s.Along):
		return fmt.Errorf("its axes %d and %d are not both among those of %s", s.Axis, s.Along, FormatShape(s.Shape))
	case s.Block < 0 || s.Block > 0 && (s.Along == s.Axis || s.Shape[s.Along]%s.Block != 0):
		return fmt.Errorf("blocks of %d must divide axis %d of %s, which must not be that of the channels",
			s.Block, s.Along, FormatShape(s.Shape))
	case s.Run()%c.PerByte() != 0:
		return fmt.Errorf("%d codes of %s do not fill whole bytes", s.Run(), s.Type)
	}
	return nil
}

// Run returns the length of a block, or else of the axis Along. If codes share bytes, the first part of each run
// is in the lowest bits of its bytes, the next part in the bits above those, and so on.
func (s *Storage) Run() int {
	if s.Block > 0 {
		return s.Block
	}
	return s.Shape[s.Along]
}

// Range returns the least and the greatest code.
func (s *Storage) Range() (least, greatest int) {
	c := s.Type.Coding()
	if s.IsShort {
		return max(c.Least, -ShortLimit), min(c.Greatest, ShortLimit)
	}
	return c.Least, c.Greatest
}

// CodeShape returns the shape of the tensor that has the weight's name.
func (s *Storage) CodeShape() []int {
	shape := slices.Clone(s.Shape)
	if s.Type.IsInteger() {
		shape[s.Along] /= s.Type.Coding().PerByte()
	}
	return shape
}

// ScaleShape returns the shape of the scales and of the zero points, which has as many axes as the weight's.
func (s *Storage) ScaleShape() []int {
	shape := make([]int, len(s.Shape))
	for axis := range shape {
		shape[axis] = s.scalesAlong(axis)
	}
	return shape
}

func (s *Storage) scalesAlong(axis int) int {
	switch {
	case axis == s.Axis:
		return s.Shape[axis]
	case axis == s.Along && s.Block > 0:
		return s.Shape[axis] / s.Block
	}
	return 1
}

// Bytes returns the size of the codes.
func (s *Storage) Bytes() int { return elementsOf(s.Shape) * s.Type.Coding().Bits / 8 }

func elementsOf(shape []int) int {
	count := 1
	for _, size := range shape {
		count *= size
	}
	return count
}

// Rounding describes how a value that the net computes is rounded to bytes: to x / scale + Zero.
type Rounding struct {
	// IsDynamic is whether each row or example gets the scale that just holds its greatest magnitude.
	// Otherwise the scale is a scalar in the file, under the rounding's name and ScaleSuffix.
	IsDynamic bool
	Block     int  // how many neighbours of a row share a dynamic scale, or 0 for all
	IsSigned  bool // the bytes are from -128 to 127, and not from 0 to 255
	IsShort   bool // signed bytes are not beyond ±ShortLimit
	Zero      int
	IsShared  bool // all that uses the value reads it rounded, and not only the product; not if it is dynamic
}

// Range returns the least and the greatest byte.
func (r Rounding) Range() (least, greatest int) {
	switch {
	case r.IsShort:
		return -ShortLimit, ShortLimit
	case r.IsSigned:
		return -128, 127
	}
	return 0, 255
}

// Check returns an error unless the rounding can be done.
func (r Rounding) Check() error {
	least, greatest := r.Range()
	switch {
	case r.Zero < least || r.Zero > greatest || r.IsDynamic && r.Zero == greatest:
		return fmt.Errorf("its zero point %d is out of range", r.Zero)
	case r.IsShort && !r.IsSigned:
		return errors.New("only signed bytes can be short")
	case r.Block < 0 || r.Block > 0 && !r.IsDynamic:
		return errors.New("only a dynamic scale can have blocks, of a positive length")
	case r.IsDynamic && r.IsShared:
		return errors.New("it cannot be both dynamic and shared")
	}
	return nil
}
