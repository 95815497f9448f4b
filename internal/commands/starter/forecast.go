package starter

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/netc/netc/internal/input/data"
)

// This file lays out a net that forecasts its target from earlier rows.

// forecast is the part of a table's plan that concerns its series.
type forecast struct {
	Horizon int
	Past    string // the input with the target's latest values, if that is a quantity
}

// Ahead spells the horizon.
func (f *forecast) Ahead() string { return english.Plural(f.Horizon, "step", "") + " ahead" }

// isSeries reports whether a table has nothing besides its target but a time, of which each row has its own.
func isSeries(columns, time []*profile) bool {
	if len(time) == 0 || len(columns) > len(time) {
		return false
	}
	ranks := sampledRanks(time)
	return int(slices.Max(ranks))+1 == len(ranks)
}

// chooseSeries returns the column that tells several series apart, or nil if there is just one.
func chooseSeries(columns, time []*profile) (*profile, error) {
	if len(time) == 0 || tellRowsApart(time) {
		return nil, nil
	}
	for _, p := range columns {
		if !p.hasFractions && p.rowsPerValue() >= fewestKeys && tellRowsApart(append(slices.Clone(time), p)) {
			return p, nil
		}
	}
	return nil, fmt.Errorf("several rows have the same %s, and no one column tells their series apart; a forecast needs one row for each time of a series",
		data.Plain(columnList(time)))
}

func tellRowsApart(columns []*profile) bool {
	keys := make([]uint64, columns[0].rows)
	for _, p := range columns {
		for row, hash := range p.hashes {
			keys[row] = mix(keys[row] + hash)
		}
	}
	slices.Sort(keys)
	return len(slices.Compact(keys)) == columns[0].rows
}

// window is how many of the target's latest values the net sees: four weeks of days or two years of months, and twice
// the horizon, but little of a short series.
func (f *forecast) window(rows int) int {
	const usual, most = 28, 168
	return max(min(max(2*f.Horizon, usual), most, rows/5), 2)
}

// lags are the rows from which other quantities are taken, to show how they move.
func (f *forecast) lags() []int {
	return slices.Compact([]int{-f.Horizon, -(f.Horizon + 3) / 4, 0})
}

// addPast declares the input that has the target's own history.
func (t *tablePlan) addPast(target input) error {
	const fewestExamples = 20
	rows := t.Rows
	if t.group != nil {
		rows = int(t.group.rowsPerValue())
	}
	if rows <= t.Horizon || t.Rows < 2*t.Horizon+fewestExamples {
		return fmt.Errorf("a series of %d rows is too short to learn a forecast with a horizon of %d", rows, t.Horizon)
	}
	target.lags = t.lags()
	if target.kind == quantity {
		target.lags = nil
		for lag := 1 - t.window(rows); lag <= 0; lag++ {
			target.lags = append(target.lags, lag)
		}
	}
	name := t.taken.name("past")
	t.Inputs = append(t.Inputs, field{name, t.spell(name, target), []string{"The target's own values, up to the present row."}})
	if target.kind == quantity {
		t.Past = name
		t.width += len(target.lags)
	} else {
		t.addCategory(name, target)
	}
	return nil
}
