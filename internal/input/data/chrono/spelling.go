package chrono

import (
	"math"
	"strings"

	rt "github.com/netc/netc/runtime"
)

// order is how a date's numbers follow each other. 01/02/03 is a date in each, so only a whole column can tell.
type order int

// The orders, from the likeliest.
const (
	dayFirst order = iota
	monthFirst
	yearFirst
	orders
)

var spellings = [orders]rt.DateOrder{dayFirst: rt.DayFirst, monthFirst: rt.MonthFirst, yearFirst: rt.YearFirst}

// readings is the value of a cell in each order, or NaN where it has none.
type readings [orders]float64

func alike(value float64) readings { return readings{value, value, value} }

// readMoment reads a date, a time of day or both as seconds, and the name of a month or a quarter as the month's number.
func readMoment(cell string) (all readings) {
	if month := rt.MonthNamed(strings.TrimRight(cell, ".")); month > 0 {
		return alike(float64(month))
	}
	for o, spelt := range spellings {
		t, used, err := rt.ParseTime(cell, spelt)
		all[o] = float64(t.UnixMicro()) / 1e6
		if err != nil {
			all[o] = math.NaN()
		} else if used == rt.UnknownOrder {
			return alike(all[o])
		}
	}
	if clock, ok := rt.ParseClock(cell); ok {
		return alike(clock.Seconds())
	}
	return all
}
