package data

import (
	"fmt"
	"slices"

	"github.com/netc/netc/ir"
)

// Column holds one input, target or output for every row of a set.
type Column struct {
	Variable *ir.Variable
	Values   []float32 // row after row; integers are small enough to be exact
	extents  []extent  // of each row, if the variable has run-time axes
}

// extent is where a row lies among the values, and its shape.
type extent struct {
	start, end int
	shape      []int
}

// Width returns the number of values in each row, or with run-time axes the most that a row may have.
func (c *Column) Width() int { return c.Variable.Shape.Example().Len() }

// Rows returns the number of rows.
func (c *Column) Rows() int {
	if c.Variable.Shape.Varies() {
		return len(c.extents)
	}
	return len(c.Values) / c.Width()
}

// Row returns the values of one row.
func (c *Column) Row(row int) []float32 {
	if c.extents != nil {
		return c.Values[c.extents[row].start:c.extents[row].end]
	}
	width := c.Width()
	return c.Values[row*width:][:width]
}

// Shape returns the sizes of one row's axes. The caller must not change them.
func (c *Column) Shape(row int) []int {
	if c.extents != nil {
		return c.extents[row].shape
	}
	return c.Variable.Shape.Example().Sizes()
}

// AddRow appends a row of zeros, and returns it for the caller to fill. The column keeps the shape.
func (c *Column) AddRow(shape []int) []float32 {
	start, count := len(c.Values), ir.Dims(shape...).Len()
	if start+count > cap(c.Values) {
		// append grows a large slice by only a quarter, and its copying would take as long as parsing does.
		c.Values = slices.Grow(c.Values, start+count)
	}
	c.Values = c.Values[:start+count]
	if c.Variable.Shape.Varies() {
		c.extents = append(c.extents, extent{start, start + count, shape})
	}
	return c.Values[start:]
}

// firstOddRow returns the first row whose shape is not that of row 0, or -1.
func (c *Column) firstOddRow() int {
	return slices.IndexFunc(c.extents, func(e extent) bool { return !slices.Equal(e.shape, c.extents[0].shape) })
}

// isText reports whether a table holds the variable as one cell of text.
func isText(v *ir.Variable) bool { return v.IsByte && len(v.Shape.Example()) == 1 && v.Shape.Varies() }

// exactIntegers bounds the integers that a float32 tells apart.
const exactIntegers = 1 << 24

// firstMisfit returns the index of the first value that v cannot take, with the reason, or -1.
func firstMisfit(v *ir.Variable, values []float32) (index int, reason string) {
	if v.Type == ir.Float {
		// x - x is NaN for NaN and the infinities.
		return slices.IndexFunc(values, func(x float32) bool { return x-x != 0 }), "is not a finite 32-bit number"
	}
	low, high, kind := 1-exactIntegers, exactIntegers-1, "a whole number"
	if v.Classes > 0 {
		low, high, kind = 0, v.Classes-1, "a class"
	} else if v.Type == ir.Bool {
		low, high = 0, 1
	}
	index = slices.IndexFunc(values, func(x float32) bool {
		return x < float32(low) || x > float32(high) || x != float32(int32(x))
	})
	if index >= 0 {
		reason = fmt.Sprintf("is not %s from %d to %d", kind, low, high)
	}
	return index, reason
}
