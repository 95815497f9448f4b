package data

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/netc/netc/ir"
	rt "github.com/netc/netc/runtime"
)

// timeline finds the row that is some steps from another in its series.
type timeline struct {
	stamps []stamp // by series, and then by time
	places []int   // of each row among those
}

// stamp says when a row is, and in which series.
type stamp struct {
	series, row int
	position    int64 // in steps, once the timeline is laid out
}

func (p stamp) compare(other stamp) int {
	return cmp.Or(cmp.Compare(p.series, other.series), cmp.Compare(p.position, other.position))
}

// newTimeline takes the series and the tick of each row, and the ticks in a step: 0 for the commonest, or anyStep.
func newTimeline(series []int, ticks []int64, step int64) (*timeline, error) {
	t := &timeline{places: make([]int, len(ticks))}
	for row, tick := range ticks {
		t.stamps = append(t.stamps, stamp{series[row], row, tick})
	}
	slices.SortStableFunc(t.stamps, stamp.compare)
	if step == 0 {
		step = t.commonestStep()
	}
	for i, p := range t.stamps {
		t.places[p.row] = i
		if i == 0 || t.stamps[i-1].series != p.series {
			t.stamps[i].position = 0
			continue
		}
		before := t.stamps[i-1]
		steps, err := stepsIn(ticks[p.row]-ticks[before.row], step)
		if err != nil {
			return nil, fmt.Errorf("rows %d and %d %w", before.row+1, p.row+1, err)
		}
		t.stamps[i].position = before.position + steps
	}
	return t, nil
}

// anyStep makes one step of whatever lies between two rows.
const anyStep = -1

// stepsIn allows for a clock that is a little early or late.
func stepsIn(ticks, step int64) (int64, error) {
	const leastSteps = 0.75
	steps := float64(ticks) / float64(step)
	switch {
	case ticks == 0:
		return 0, errors.New("have the same time; remove one, or if they are of different series, name the column that says so with group: in the train statement")
	case step == anyStep:
		return 1, nil
	case steps < leastSteps:
		return 0, errors.New(`are less than a step apart; give the train statement the step, as in every: "15 minutes", or every: "row" for uneven times`)
	}
	return int64(math.Round(steps)), nil
}

func (t *timeline) commonestStep() (step int64) {
	counts := map[int64]int{}
	for i := 1; i < len(t.stamps); i++ {
		if a, b := t.stamps[i-1], t.stamps[i]; a.series == b.series && b.position > a.position {
			counts[b.position-a.position]++
		}
	}
	for gap, count := range counts {
		if count > counts[step] || count == counts[step] && gap < step {
			step = gap
		}
	}
	return step
}

// find returns the row some steps from another, if the series has it.
func (t *timeline) find(row, steps int) (other int, found bool) {
	wanted := t.stamps[t.places[row]]
	wanted.position += int64(steps)
	at := t.places[row] + steps // unless a gap lies between
	if at < 0 || at >= len(t.stamps) || t.stamps[at].compare(wanted) != 0 {
		at, found = slices.BinarySearchFunc(t.stamps, wanted, stamp.compare)
		if !found {
			return 0, false
		}
	}
	return t.stamps[at].row, true
}

// ticksOf counts each row's time in some unit, and returns the ticks in a step, as newTimeline takes them.
func ticksOf(cells []string, order rt.DateOrder, every ir.Interval) (ticks []int64, step int64, err error) {
	times, err := readTimes(cells, order)
	if err != nil {
		numbers, areNumbers := numberTicks(cells)
		switch {
		case !areNumbers:
			return nil, 0, err
		case every.Unit == ir.AnyRow:
			return numbers, anyStep, nil
		}
		return numbers, 0, nil
	}
	scale := scales[cmp.Or(every.Unit, naturalUnit(times))]
	for _, t := range times {
		ticks = append(ticks, scale.tick(t))
	}
	return ticks, scale.ticks * int64(every.Count), nil
}

func readTimes(cells []string, order rt.DateOrder) ([]time.Time, error) {
	survey := TimeSurvey{order: order}
	times := make([]time.Time, len(cells))
	for row, cell := range cells {
		var err error
		if times[row], err = survey.read(cell, slices.Values(cells[row:])); err != nil {
			return nil, fmt.Errorf("row %d: %w", row+1, err)
		}
		if times[row].IsZero() {
			return nil, fmt.Errorf("row %d has no time, and so no place in its series; fill that in or remove the row", row+1)
		}
	}
	return times, nil
}

// numberTicks reads times that are plain numbers, in millionths if those fit.
func numberTicks(cells []string) (ticks []int64, ok bool) {
	numbers := make([]float64, len(cells))
	scale := 1e6
	for row, cell := range cells {
		n, ok := ParseNumber(cell)
		if !ok || math.Abs(n.Value) >= 1<<62 {
			return nil, false
		}
		numbers[row] = n.Value
		if math.Abs(n.Value)*scale >= 1<<53 {
			scale = 1
		}
	}
	for _, number := range numbers {
		ticks = append(ticks, int64(math.Round(number*scale)))
	}
	return ticks, true
}

// scales has for each unit a way to count time, and how many of those ticks make the unit.
var scales = map[ir.TimeUnit]struct {
	tick  func(time.Time) int64
	ticks int64
}{
	ir.Second:  {time.Time.UnixMicro, time.Second.Microseconds()},
	ir.Minute:  {time.Time.UnixMicro, time.Minute.Microseconds()},
	ir.Hour:    {time.Time.UnixMicro, time.Hour.Microseconds()},
	ir.Day:     {dayOf, 1},
	ir.Weekday: {weekdayOf, 1},
	ir.Week:    {dayOf, 7},
	ir.Month:   {monthOf, 1},
	ir.Year:    {monthOf, 12},
	ir.AnyRow:  {time.Time.UnixMicro, anyStep},
}

func dayOf(t time.Time) int64   { return int64(rt.TimeNumbers(t)[0]) }
func monthOf(t time.Time) int64 { return int64(12*t.Year() + int(t.Month())) }

// weekdayOf counts the days from Monday to Friday.
func weekdayOf(t time.Time) int64 {
	sinceMonday := int64(t.Weekday()+6) % 7
	return 5*floorDiv(dayOf(t)-sinceMonday, 7) + sinceMonday
}

func floorDiv(a, b int64) int64 { return int64(math.Floor(float64(a) / float64(b))) }

// naturalUnit returns one in which regular times are evenly spaced, as months are not in seconds.
func naturalUnit(times []time.Time) ir.TimeUnit {
	all := func(holds func(time.Time) bool) bool {
		return !slices.ContainsFunc(times, func(t time.Time) bool { return !holds(t) })
	}
	first := times[0]
	switch {
	case !all(func(t time.Time) bool { return rt.TimeNumbers(t)[1] == rt.TimeNumbers(first)[1] }):
		return ir.Second
	case all(func(t time.Time) bool { return t.Day() == first.Day() }), all(func(t time.Time) bool { return t.AddDate(0, 0, 1).Day() == 1 }):
		return ir.Month
	case all(func(t time.Time) bool { return t.Weekday() != time.Saturday && t.Weekday() != time.Sunday }):
		return ir.Weekday
	}
	return ir.Day
}
