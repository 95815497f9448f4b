package data

import (
	"fmt"
	"slices"

	"github.com/netc/netc/ir"
)

// CheckLengths finds a row whose columns disagree on a run-time length, or that is too short to compute the roots from.
// Reading has checked the bounds, which concern one column at a time.
func (s Set) CheckLengths(lengths []ir.Length, roots []*ir.Node) error {
	for i, length := range lengths {
		base := ir.FirstLength + ir.Base(i)
		if err := s.checkLength(base, length.Name, ir.Shortest(ir.Reachable(roots...), base, length.Bound)); err != nil {
			return err
		}
	}
	return nil
}

func (s Set) checkLength(base ir.Base, name string, shortest int) error {
	source, sourceAxis := s.axisOf(base.Symbol())
	for row := range s.Rows() {
		length := source.Shape(row)[sourceAxis]
		if length < shortest {
			return fmt.Errorf("row %d: the length %s of %s is %d, but the net needs at least %d", row+1, name, source.Variable.Name, length, shortest)
		}
		for _, column := range s {
			for axis, dim := range column.Variable.Shape.Example() {
				if dim.Symbol.Base == base && column.Shape(row)[axis] != dim.Symbol.At(length) {
					return fmt.Errorf("row %d: %s has a length of %d where the net has %s, but %s makes %s = %d",
						row+1, column.Variable.Name, column.Shape(row)[axis], dim.Symbol.Format(name), source.Variable.Name, name, length)
				}
			}
		}
	}
	return nil
}

// axisOf returns the first axis whose length is the symbol. Each of a model's lengths has one among its inputs.
func (s Set) axisOf(symbol ir.Symbol) (column Column, axis int) {
	for _, column = range s {
		if axis = slices.IndexFunc(column.Variable.Shape.Example(), func(dim ir.Dim) bool { return dim.Symbol == symbol }); axis >= 0 {
			break
		}
	}
	return column, axis
}

// ReachesBounds reports whether every row is as large as the net allows.
func (s Set) ReachesBounds() bool {
	return !slices.ContainsFunc(s, func(c Column) bool { return len(c.Values) < c.Rows()*c.Width() })
}

// MixesLengths reports whether any two rows differ in a run-time length.
func (s Set) MixesLengths() bool {
	return slices.ContainsFunc(s, func(c Column) bool { return c.firstOddRow() >= 0 })
}

// settle returns the sizes of a shape's axes, given those of a row in a file, which may leave out all axes of length 1.
func settle(shape ir.Shape, given []int) (sizes []int, fits bool) {
	skipsUnits := len(given) < len(shape)
	for _, dim := range shape {
		size := 1
		if !skipsUnits || !dim.IsUnit() {
			if len(given) == 0 {
				return nil, false
			}
			size, given = given[0], given[1:]
		}
		if size < 1 || size > dim.Size || size < dim.Size && !dim.Varies() {
			return nil, false
		}
		sizes = append(sizes, size)
	}
	return sizes, len(given) == 0
}

// spell describes the shapes that a variable may have, such as [batch, 1 to 512, 3].
func spell(v *ir.Variable) string {
	text := "[batch"
	for _, dim := range v.Shape.Example() {
		if text += ", "; dim.Varies() {
			text += "1 to "
		}
		text += fmt.Sprint(dim.Size)
	}
	return text + "]"
}
