package data

import (
	"slices"

	"github.com/netc/netc/ir"
)

// Set is a list of examples or predictions: one or more columns with the same number of rows.
type Set []Column

// NewSet returns a set with no rows.
func NewSet(variables []*ir.Variable) Set {
	set := make(Set, len(variables))
	for i, v := range variables {
		set[i].Variable = v
	}
	return set
}

// Variables returns the variable of each column.
func (s Set) Variables() []*ir.Variable {
	variables := make([]*ir.Variable, len(s))
	for i, column := range s {
		variables[i] = column.Variable
	}
	return variables
}

// Rows returns the number of rows.
func (s Set) Rows() int { return s[0].Rows() }

// Width returns the number of values in each row, or with run-time axes the most that a row may have.
func (s Set) Width() int {
	width := 0
	for _, column := range s {
		width += column.Width()
	}
	return width
}

// size returns the number of values in all rows.
func (s Set) size() (values int) {
	for i := range s {
		values += len(s[i].Values)
	}
	return values
}

// Column returns the column of one of the set's variables.
func (s Set) Column(v *ir.Variable) *Column {
	return &s[slices.IndexFunc(s, func(c Column) bool { return c.Variable == v })]
}

// Append returns the set with the rows of another that has the same variables. The set may be nil.
func (s Set) Append(other Set) Set {
	if s == nil {
		return other
	}
	for i, column := range other {
		for row := range column.Rows() {
			s[i].addRowOf(&column, row)
		}
	}
	return s
}

// Pick returns a copy of the given rows.
func (s Set) Pick(rows []int) Set {
	picked := make(Set, len(s))
	for i, column := range s {
		picked[i] = Column{Variable: column.Variable, Values: make([]float32, 0, len(rows)*(len(column.Values)/s.Rows()))}
		for _, row := range rows {
			picked[i].addRowOf(&column, row)
		}
	}
	return picked
}
