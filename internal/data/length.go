package data

import (
	"fmt"
	"slices"

	"github.com/netc/netc/ir"
)

// Lengths holds what a computation asks of a net's run-time lengths, in their order.
type Lengths []length

type length struct {
	name     string
	shortest int
}

// LengthsFor works out how short each length may be for the roots to be computed.
func LengthsFor(lengths []ir.Length, roots []*ir.Node) Lengths {
	needed := make(Lengths, len(lengths))
	for i, l := range lengths {
		needed[i] = length{l.Name, ir.Shortest(ir.Reachable(roots...), ir.FirstLength+ir.Base(i), l.Bound)}
	}
	return needed
}

// CheckLengths finds a row whose columns disagree on a run-time length, or that is too short to compute the roots from.
// Reading has checked the bounds, which concern one column at a time.
func (s Set) CheckLengths(lengths []ir.Length, roots []*ir.Node) error {
	return LengthsFor(lengths, roots).check(s, 0)
}

// check is CheckLengths for a chunk, before which came some number of rows.
func (lengths Lengths) check(chunk Set, before int) error {
	for i, l := range lengths {
		if err := chunk.checkLength(ir.FirstLength+ir.Base(i), l.name, l.shortest, before); err != nil {
			return err
		}
	}
	return nil
}

func (s Set) checkLength(base ir.Base, name string, shortest, before int) error {
	source, sourceAxis := s.axisOf(base.Symbol())
	for row := 0; row < s.Rows() && sourceAxis >= 0; row++ {
		length := source.Shape(row)[sourceAxis]
		if length < shortest {
			return fmt.Errorf("row %d: the length %s of %s is %d, but the net needs at least %d", before+row+1, name, source.Variable.Name, length, shortest)
		}
		for _, column := range s {
			for axis, dim := range column.Variable.Shape.Example() {
				if dim.Symbol.Base == base && column.Shape(row)[axis] != dim.Symbol.At(length) {
					return fmt.Errorf("row %d: %s has a length of %d where the net has %s, but %s makes %s = %d",
						before+row+1, column.Variable.Name, column.Shape(row)[axis], dim.Symbol.Format(name), source.Variable.Name, name, length)
				}
			}
		}
	}
	return nil
}

// axisOf returns the first axis whose length is the symbol, or -1: an entry need not use all of a net's lengths.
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

// HasLengthsOf reports whether every row has the run-time lengths of the first row of another set.
func (s Set) HasLengthsOf(other Set) bool {
	return slices.EqualFunc(s, other, func(a, b Column) bool { return a.firstRowUnlike(b.Shape(0)) < 0 })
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
