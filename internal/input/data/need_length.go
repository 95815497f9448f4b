package data

import (
	"fmt"
	"slices"

	"github.com/netc/netc/ir"
)

// length is a run-time length of a net.
type length struct {
	whole    ir.Symbol
	name     string
	shortest int
}

func (l length) check(chunk Set, before int) error {
	source, sourceAxis := chunk.axisOf(l.whole)
	for row := 0; row < chunk.Rows() && sourceAxis >= 0; row++ {
		size := source.Shape(row)[sourceAxis]
		if multiple := l.whole.Div; size%multiple != 0 {
			return fmt.Errorf("row %d: the length %s of %s is %d, but the net needs a multiple of %d",
				before+row+1, l.name, source.Variable.Name, size, multiple)
		}
		if size < l.shortest {
			return fmt.Errorf("row %d: the length %s of %s is %d, but the net needs at least %d",
				before+row+1, l.name, source.Variable.Name, size, l.shortest)
		}
		for _, column := range chunk {
			for axis, dim := range column.Variable.Shape.Example() {
				if dim.Symbol.Base == l.whole.Base && column.Shape(row)[axis] != dim.Symbol.At(size) {
					return fmt.Errorf("row %d: %s has a length of %d where the net has %s, but %s makes %s = %d",
						before+row+1, column.Variable.Name, column.Shape(row)[axis], dim.Symbol.Plain(l.whole.Div).Format(l.name), source.Variable.Name, l.name, size)
				}
			}
		}
	}
	return nil
}

// axisOf returns the first axis whose length is the symbol, or -1: an entry need not use all of a net's lengths.
func (s Set) axisOf(symbol ir.Symbol) (column Column, axis int) {
	for _, column = range s {
		axis = slices.IndexFunc(column.Variable.Shape.Example(), func(dim ir.Dim) bool { return dim.Symbol == symbol })
		if axis >= 0 {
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
