package data

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/netc/netc/ir"
	rt "github.com/netc/netc/runtime"
)

// MissingClass is the usual name for a class that takes the missing values.
const MissingClass = rt.MissingClass

// missing stands for a value that a file does not give.
var missing = float32(math.NaN())

// IsMissing reports whether a cell says that it has no value.
func IsMissing(cell string) bool { return rt.IsMissing(cell) }

// IsMissingNumber adds the spellings that could name a class, but never a number.
func IsMissingNumber(cell string) bool { return rt.MayBeMissing(cell) }

func allowsMissing(v *ir.Variable) bool { return v.MayBeMissing || v.IsLabel() }

func whyNotMissing(v *ir.Variable, cell string) error {
	remedy := "fill it in or remove the row"
	if v.Type == ir.Float && v.Role == ir.Input {
		remedy = "fill it in, or pass " + v.Name + " through fill_missing"
	}
	return fmt.Errorf("the value is missing (%q); %s", strings.TrimSpace(cell), remedy)
}

// skipped counts the rows that lacked a target, or a value of a window.
type skipped struct {
	rows    int
	first   int // from 1
	lacking *ir.Variable
}

// note takes in a row, which counts from 0.
func (s *skipped) note(row int, lacking *ir.Variable) {
	if s.rows == 0 {
		s.first = row + 1
		s.lacking = lacking
	}
	s.rows++
}

// String describes one or more rows.
func (s skipped) String() string {
	if s.rows == 1 {
		return fmt.Sprintf("left out row %d, where %s is missing", s.first, s.lacking.Name)
	}
	what := "a target"
	if s.lacking.Role != ir.Target || s.lacking.HasWindow() {
		what = "a value"
	}
	return fmt.Sprintf("left out %d rows where %s is missing, such as %s in row %d", s.rows, what, s.lacking.Name, s.first)
}

// drop returns a chunk without such rows. Some number of rows came before it.
func (s *skipped) drop(chunk Set, before int) Set {
	labels := slices.DeleteFunc(slices.Clone(chunk), func(c Column) bool {
		return !c.Variable.IsLabel() || !slices.ContainsFunc(c.Values, isNaN)
	})
	if len(labels) == 0 {
		return chunk
	}
	var kept []int
	for row := range chunk.Rows() {
		if i := slices.IndexFunc(labels, func(c Column) bool { return isNaN(c.Values[row]) }); i < 0 {
			kept = append(kept, row)
		} else {
			s.note(before+row, labels[i].Variable)
		}
	}
	return chunk.Pick(kept)
}

func isNaN(x float32) bool { return math.IsNaN(float64(x)) }
