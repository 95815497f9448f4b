// Package data reads examples from CSV, IDX and safetensors files, and writes predictions.
package data

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/netc/netc/ir"
)

// Column holds one input, target or output for every row of a set.
type Column struct {
	Variable *ir.Variable
	Values   []float32 // row after row; integers are small enough to be exact
}

// Width returns the number of values in each row.
func (c Column) Width() int { return c.Variable.Shape.Example().Len() }

// Rows returns the number of rows.
func (c Column) Rows() int { return len(c.Values) / c.Width() }

// Row returns the values of one row.
func (c Column) Row(row int) []float32 {
	width := c.Width()
	return c.Values[row*width:][:width]
}

// Set is a list of examples or predictions: one or more columns with the same number of rows.
type Set []Column

// NewSet returns rows of zeros.
func NewSet(variables []*ir.Variable, rows int) Set {
	set := make(Set, len(variables))
	for i, v := range variables {
		set[i] = Column{v, make([]float32, rows*v.Shape.Example().Len())}
	}
	return set
}

// Noise returns rows of normally distributed numbers and uniformly distributed classes, always the same.
func Noise(variables []*ir.Variable, rows int) Set {
	set, random := NewSet(variables, rows), fixedRandom()
	for _, column := range set {
		for i := range column.Values {
			if v := column.Variable; v.Type == ir.Float {
				column.Values[i] = float32(random.NormFloat64())
			} else if v.Classes > 0 {
				column.Values[i] = float32(random.IntN(v.Classes))
			}
		}
	}
	return set
}

// Rows returns the number of rows.
func (s Set) Rows() int { return s[0].Rows() }

// Width returns the number of values in each row.
func (s Set) Width() int {
	width := 0
	for _, column := range s {
		width += column.Width()
	}
	return width
}

// Column returns the column of one of the set's variables.
func (s Set) Column(v *ir.Variable) Column {
	return s[slices.IndexFunc(s, func(c Column) bool { return c.Variable == v })]
}

// Pick returns a copy of the given rows.
func (s Set) Pick(rows []int) Set {
	picked := make(Set, len(s))
	for i, column := range s {
		values := make([]float32, 0, len(rows)*column.Width())
		for _, row := range rows {
			values = append(values, column.Row(row)...)
		}
		picked[i] = Column{column.Variable, values}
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
