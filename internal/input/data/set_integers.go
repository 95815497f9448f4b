package data

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/netc/netc/ir"
	rt "github.com/netc/netc/runtime"
	"github.com/netc/netc/runtime/safetensors"
)

// This file keeps the whole numbers that a column's float32 values round.

// Integer returns the i'th of the Values exactly, for a variable of an integer type.
func (c *Column) Integer(i int) int64 {
	if c.isRounded(i) {
		return c.unrounded[i]
	}
	return int64(c.Values[i])
}

// SetInteger sets the i'th of the Values, for a variable of an integer type.
func (c *Column) SetInteger(i int, x int64) {
	number := c.Variable.Type.Number(x)
	c.Values[i] = float32(number)
	if math.Abs(number) > ir.ExactIntegers {
		c.keep(i, x)
	}
}

// mayBeRounded reports whether a float may lack some of the whole part of the number that it was read from.
func mayBeRounded(value float32) bool { return value >= ir.ExactIntegers || value <= -ir.ExactIntegers }

// noteFloat keeps the number that the i'th of the Values was read from, if that is another.
func (c *Column) noteFloat(i int, number string) {
	x, ok := ir.Int64.Parse(rt.WholeDigits(number))
	if !ok {
		whole, _, _ := strings.Cut(number, ".")
		x, ok = ir.Int64.Parse(whole)
	}
	if ok && x != ir.Int64.Integer(float64(c.Values[i])) && math.Abs(float64(x)) >= ir.ExactIntegers {
		c.keep(i, x)
	}
}

func (c *Column) keep(i int, x int64) {
	if missing := i + 1 - len(c.unrounded); missing > 0 {
		c.unrounded = append(c.unrounded, make([]int64, missing)...)
	}
	c.unrounded[i] = x
}

func (c *Column) isRounded(i int) bool { return i < len(c.unrounded) && c.unrounded[i] != 0 }

// addRowOf appends a row of another column.
func (c *Column) addRowOf(other *Column, row int) {
	to := len(c.Values)
	from := other.Start(row)
	count := copy(c.AddRow(other.Shape(row)), other.Row(row))
	for i := 0; i < count && other.unrounded != nil; i++ {
		if other.isRounded(from + i) {
			c.keep(to+i, other.unrounded[from+i])
		}
	}
}

// hasLongIntegers reports whether a variable holds integers that must be read digit by digit: any but classes that a float holds.
func hasLongIntegers(v *ir.Variable) bool {
	return v.Type.IsInteger() && (v.Classes == 0 || v.Classes > ir.ExactIntegers)
}

// setDigits sets the i'th of the Values to a number that is spelt in full, and reports whether its variable holds that.
func (c *Column) setDigits(i int, number string) bool {
	v := c.Variable
	x, ok := v.Type.Parse(rt.WholeDigits(number))
	c.SetInteger(i, x)
	return ok && (v.Classes == 0 || 0 <= x && x < int64(v.Classes))
}

// digitsOf spells a cell that holds a number as JSON would, with all of its digits.
func digitsOf(cell string, n Number) string {
	cell = inASCII(cell)
	if cell[0] > '9' {
		return strconv.FormatFloat(n.Value, 'f', -1, 64) // a word, such as TRUE
	}
	return strings.Replace(cell, ",", ".", 1)
}

// setElement is setDigits for the k'th element of a tensor.
func (c *Column) setElement(i int, t safetensors.Tensor, k int) bool {
	own := c.Variable.Type
	given := ir.TypeOfCode(string(t.DType))
	if own.Holds(given) && given.IsInteger() && c.Variable.Classes == 0 {
		c.SetInteger(i, t.IntegerAt(k))
		return true
	}
	return c.setDigits(i, spellElement(t, k))
}

// spellElement writes a tensor's i'th element with all of its digits.
func spellElement(t safetensors.Tensor, i int) string {
	if own := ir.TypeOfCode(string(t.DType)); own.IsInteger() {
		return own.Format(t.IntegerAt(i))
	}
	x := t.At(i)
	switch {
	case math.Abs(x) < 1 || !(math.Abs(x) <= math.MaxUint64):
		return strconv.FormatFloat(x, 'g', -1, 64)
	case x == math.Trunc(x):
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// DType returns the type that files hold a variable's elements in.
func DType(v *ir.Variable) safetensors.DType { return safetensors.DType(v.Type.Code()) }

// Bytes returns the column's elements as a safetensors file holds them.
func (c *Column) Bytes() []byte {
	dtype := DType(c.Variable)
	if dtype.IsFloat() {
		return safetensors.FromFloats("", nil, c.Values).Data
	}
	data := slices.Grow([]byte(nil), len(c.Values)*dtype.Size()+8)
	for i := range c.Values {
		data = dtype.AppendBits(data, uint64(c.Integer(i)))
	}
	return data
}
