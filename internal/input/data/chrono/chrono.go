// Package chrono puts a table's rows in order of time, however the table spells that.
package chrono

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/netc/netc/internal/input/data"
	rt "github.com/netc/netc/runtime"
)

// Survey learns how a column spells its times, in constant memory. The zero Survey has seen no cell.
type Survey struct {
	cells      int // that are not missing
	hasNumbers bool
	hasDates   bool
	last       readings

	isRuledOut, rises, falls [orders]bool
	isOrderDecisive          bool // whether two rows swap places as the day or the month is read first
}

// Add takes the next cell: a number, a date, a time of day, the name of a month, or a missing value.
func (s *Survey) Add(cell string) error {
	_, err := s.read(cell)
	return err
}

func (s *Survey) read(cell string) (readings, error) {
	if rt.IsMissingTime(cell) {
		return alike(math.Inf(-1)), nil
	}
	number, isNumber := data.ParseNumber(cell)
	now := alike(number.Value)
	if !isNumber {
		now = readMoment(cell)
	}
	for o, value := range now {
		s.isRuledOut[o] = s.isRuledOut[o] || math.IsNaN(value)
	}
	switch {
	case !slices.ContainsFunc(now[:], func(value float64) bool { return !math.IsNaN(value) }):
		return now, fmt.Errorf("%s is not a number, a date or a time of day", data.Quote(cell))
	case !slices.Contains(s.isRuledOut[:], false):
		return now, fmt.Errorf("%s has its day, month and year in another order than the dates above it", data.Quote(cell))
	case s.cells > 0 && isNumber != s.hasNumbers:
		return now, fmt.Errorf("%s makes this a column of both numbers and dates", data.Quote(cell))
	case s.cells > 0:
		s.compare(s.last, now)
	}
	s.cells++
	s.hasNumbers = isNumber
	s.hasDates = s.hasDates || !isNumber && slices.ContainsFunc(now[:], isDate)
	s.last = now
	return now, nil
}

// isDate tells the Unix time of a date from a time of day, in any zone, and from a month.
func isDate(value float64) bool { return math.Abs(value) > (48 * time.Hour).Seconds() }

// HasDates reports whether some cell spells a date.
func (s *Survey) HasDates() bool { return s.hasDates }

func (s *Survey) compare(before, now readings) {
	for o := range orders {
		s.rises[o] = s.rises[o] || now[o] > before[o]
		s.falls[o] = s.falls[o] || now[o] < before[o]
	}
	if (now[dayFirst] > before[dayFirst]) != (now[monthFirst] > before[monthFirst]) {
		s.isOrderDecisive = true
	}
}

// IsSorted reports whether the cells only rise, or only fall.
func (s *Survey) IsSorted() bool {
	o, err := s.order()
	return err == nil && s.isSortedIn(o)
}

func (s *Survey) isSortedIn(o order) bool { return !s.rises[o] || !s.falls[o] }

// Check fails if the cells so far leave the order of their rows in doubt.
func (s *Survey) Check() error {
	_, err := s.order()
	return err
}

// order prefers one in which the rows are sorted, since that is no accident.
func (s *Survey) order() (order, error) {
	for o := range orders {
		if !s.isRuledOut[o] && s.isSortedIn(o) {
			return o, nil
		}
	}
	if !s.isRuledOut[dayFirst] && !s.isRuledOut[monthFirst] && s.isOrderDecisive {
		return 0, errors.New("its dates could start with the day or with the month; write them as 2024-01-31")
	}
	return order(slices.Index(s.isRuledOut[:], false)), nil
}

// Column is the times of a column, or one part of them such as the month.
type Column struct {
	Name   string
	survey Survey
	rows   []readings
}

// Add takes the next cell, as a Survey does.
func (c *Column) Add(cell string) error {
	row, err := c.survey.read(cell)
	c.rows = append(c.rows, row)
	return err
}

// Ranks numbers the different times of some columns' rows, from the earliest. The first column has the largest unit.
// A missing value comes before all others, so that a row of unknown time is never taken for the future.
func Ranks(columns []*Column) ([]int64, error) {
	chosen := make([]order, len(columns))
	for i, c := range columns {
		var err error
		if chosen[i], err = c.survey.order(); err != nil {
			return nil, fmt.Errorf("column %s: %w", data.Plain(c.Name), err)
		}
	}
	compare := func(a, b int) int {
		for i, c := range columns {
			if sign := cmp.Compare(c.rows[a][chosen[i]], c.rows[b][chosen[i]]); sign != 0 {
				return sign
			}
		}
		return 0
	}
	sorted := make([]int, len(columns[0].rows))
	for row := range sorted {
		sorted[row] = row
	}
	slices.SortFunc(sorted, compare)
	ranks := make([]int64, len(sorted))
	for i := 1; i < len(sorted); i++ {
		ranks[sorted[i]] = ranks[sorted[i-1]] + int64(compare(sorted[i], sorted[i-1]))
	}
	return ranks, nil
}
