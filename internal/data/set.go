// Package data reads examples from tables, tensor files and folders of images, and writes predictions.
package data

import (
	"fmt"
	"math"
	"math/rand/v2"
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

// Noise returns rows of normally distributed numbers and uniformly distributed classes, always the same.
// Each run-time length is the given one, or its bound if that is less.
func Noise(variables []*ir.Variable, rows, length int) Set {
	set, random := NewSet(variables), fixedRandom()
	for i, v := range variables {
		shape := v.Shape.Example().Sizes()
		for axis, dim := range v.Shape.Example() {
			if dim.Varies() {
				shape[axis] = max(min(dim.Symbol.At(length), dim.Size), 0)
			}
		}
		for range rows {
			values := set[i].AddRow(shape)
			for j := range values {
				if v.Type == ir.Float {
					values[j] = float32(random.NormFloat64())
				} else if v.Classes > 0 {
					values[j] = float32(random.IntN(v.Classes))
				}
			}
		}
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
			copy(s[i].AddRow(column.Shape(row)), column.Row(row))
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
			copy(picked[i].AddRow(column.Shape(row)), column.Row(row))
		}
	}
	return picked
}

// Sample returns at most count rows, drawn at random but always the same.
func (s Set) Sample(count int) Set {
	return s.Pick(fixedRandom().Perm(s.Rows())[:min(count, s.Rows())])
}

// Split holds out a fraction of the rows. They are drawn at random, since files are often sorted,
// but always the same, so that runs can be compared and a continued run never trains on them.
func (s Set) Split(fraction float64) (kept, heldOut Set, err error) {
	count := int(math.Round(fraction * float64(s.Rows())))
	if count < 1 || count >= s.Rows() {
		return nil, nil, fmt.Errorf("holding out %g of %d rows leaves nothing to train or to test on", fraction, s.Rows())
	}
	order := fixedRandom().Perm(s.Rows())
	return s.Pick(order[count:]), s.Pick(order[:count]), nil
}

func fixedRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }
