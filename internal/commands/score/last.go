package score

import (
	"cmp"
	"slices"

	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/ir"
)

// observation is the element of an input that holds a column some rows from the example's own.
type observation struct {
	input   *ir.Variable
	element int
	column  string
	offset  int
}

// observations returns one for each element of a variable that is read from a table.
func observations(v *ir.Variable) []observation {
	if v.Shape.Varies() || v.IsMedium() || v.IsText() || v.Raw.Kind == ir.TimeKind {
		return nil
	}
	offsets := v.At.Rows()
	all := make([]observation, v.Shape.Example().Len())
	width := len(all) / len(offsets)
	for i := range all {
		all[i] = observation{v, i, data.Tidy(data.ColumnOf(v, i%width)), offsets[i/width]}
	}
	return all
}

// history has, for each element of a target, where the inputs hold earlier rows of its column. The latest come first.
type history [][]observation

// historyOf returns nil unless the target is a forecast, and the net sees the past of all that it forecasts.
func historyOf(target *ir.Variable, inputs []*ir.Variable) (h history) {
	if !target.HasWindow() && !slices.ContainsFunc(inputs, (*ir.Variable).HasWindow) {
		return nil
	}
	byColumn := map[string][]observation{}
	for _, input := range inputs {
		if input.Classes == target.Classes && slices.Equal(input.Names, target.Names) {
			for _, o := range observations(input) {
				key := data.Simplify(o.column)
				byColumn[key] = append(byColumn[key], o)
			}
		}
	}
	for _, seen := range byColumn {
		slices.SortStableFunc(seen, func(a, b observation) int { return cmp.Compare(b.offset, a.offset) })
	}
	for _, wanted := range observations(target) {
		seen := preferExact(byColumn[data.Simplify(wanted.column)], wanted.column)
		latest := slices.IndexFunc(seen, func(o observation) bool { return o.offset < wanted.offset })
		if latest < 0 {
			return nil
		}
		h = append(h, seen[latest:])
	}
	return h
}

// preferExact leaves out other spellings of a column if its exact name is among them, since a table may have both.
func preferExact(seen []observation, column string) []observation {
	exact := slices.DeleteFunc(slices.Clone(seen), func(o observation) bool { return o.column != column })
	if len(exact) == 0 {
		return seen
	}
	return exact
}

// lastValues returns the latest value that is not missing for each answer, or else NaN.
func (h history) lastValues(rows data.Set) []float32 {
	values := make([]float32, 0, rows.Rows()*len(h))
	for row := range rows.Rows() {
		for _, seen := range h {
			value := noGuess
			for i := 0; i < len(seen) && isNoGuess(value); i++ {
				value = rows.Column(seen[i].input).Row(row)[seen[i].element]
			}
			values = append(values, value)
		}
	}
	return values
}

// addLastValues scores the last values as if they were guesses. An answer that has none does not count.
func (t *Tally) addLastValues(rows data.Set, truths, weights []float32) {
	for i, value := range t.history.lastValues(rows) {
		weight := float64(weights[i])
		if isNoGuess(value) {
			weight = 0
		} else if t.kind == yesOrNo {
			value = max(value, 0)
		}
		t.last.add(Answer{truths[i], value}, weight)
	}
}
