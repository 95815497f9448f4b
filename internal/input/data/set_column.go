package data

import (
	"slices"

	"github.com/netc/netc/ir"
)

// Column holds one input, target or output for every row of a set.
type Column struct {
	Variable  *ir.Variable
	Values    []float32 // row after row; a class is its index, and [Column.Integer] gives an integer exactly
	unrounded []int64   // of the first Values: the whole number that each may have rounded, or 0
	extents   []extent  // of each row, if the variable has run-time axes
	images    []string  // the file of each row, until it is decoded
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

// Start returns where a row starts among the Values.
func (c *Column) Start(row int) int {
	if c.extents != nil {
		return c.extents[row].start
	}
	return row * c.Width()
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
	start := len(c.Values)
	count := 1
	for _, size := range shape {
		count *= size
	}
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

// firstRowUnlike returns the first row that has another shape, or -1.
func (c *Column) firstRowUnlike(shape []int) int {
	return slices.IndexFunc(c.extents, func(e extent) bool { return !slices.Equal(e.shape, shape) })
}

func isImage(v *ir.Variable) bool { return v.Image != nil }
