package data

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/netc/netc/internal/ints"
	rt "github.com/netc/netc/runtime"
)

// TimeSurvey learns how a column spells its times, in constant memory. The zero TimeSurvey has seen no cell.
type TimeSurvey struct {
	order rt.DateOrder
	doubt error // about the first cell that could be read in two ways
}

// Add takes the next cell, which may be missing.
func (s *TimeSurvey) Add(cell string) error {
	_, err := s.Parse(cell)
	if errors.Is(err, rt.ErrAmbiguous) {
		s.doubt = cmp.Or(s.doubt, err)
		return nil
	}
	return err
}

// Option returns what a declaration needs between the brackets after time, or an error if the cells leave that in doubt.
func (s *TimeSurvey) Option() (string, error) {
	if s.order == rt.UnknownOrder {
		return "", s.doubt
	}
	return fmt.Sprintf("order: %q", s.order), nil
}

// Parse returns the zero time for one that is missing.
func (s *TimeSurvey) Parse(cell string) (time.Time, error) {
	if rt.IsMissingTime(cell) {
		return time.Time{}, nil
	}
	t, shown, err := rt.ParseTime(cell, s.order)
	s.order = cmp.Or(s.order, shown)
	return t, err
}

// read is Parse, but has the later cells settle a doubt.
func (s *TimeSurvey) read(cell string, later iter.Seq[string]) (time.Time, error) {
	t, err := s.Parse(cell)
	if !errors.Is(err, rt.ErrAmbiguous) {
		return t, err
	}
	for other := range later {
		_, _ = s.Parse(other) // a bad cell is reported in its turn
		if s.order != rt.UnknownOrder {
			break
		}
	}
	return s.Parse(cell)
}

// JoinTime spells a time that is spread over cells: a year and then each smaller unit, or a date and a time of day.
func JoinTime(cells []string) string {
	if len(cells) == 1 {
		return cells[0]
	}
	if slices.ContainsFunc(cells, rt.IsMissingTime) {
		return ""
	}
	parts := make([]string, len(cells))
	for i, cell := range cells {
		parts[i] = rt.Fold(cell) // which drops the fraction of 2010.0
	}
	dateParts := 1
	if isDigits(parts[0]) && len(parts[0]) <= len("2006") {
		dateParts = min(3, len(parts))
	}
	clock := parts[dateParts:]
	if len(clock) == 1 && isDigits(clock[0]) {
		clock = append(clock, "0")
	}
	for i, part := range clock {
		if len(part) == 1 {
			clock[i] = "0" + part
		}
	}
	return strings.TrimSpace(strings.Join(parts[:dateParts], "-") + " " + strings.Join(clock, ":"))
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// cellsAhead yields what some columns of a table spell together in the rows after the current one.
func (t *Table) cellsAhead(places []int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for row := range t.ahead() {
			if !yield(JoinTime(ints.Pick(row, places))) {
				return
			}
		}
	}
}
