package data

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"

	rt "github.com/netc/netc/runtime"
)

// AmountSurvey learns how a column spells its amounts, in constant memory. The zero AmountSurvey has seen no cell.
type AmountSurvey struct {
	decimal string
	unit    string
	hasBare bool  // whether a number but 0 has had no unit
	doubt   error // about the first cell that could be read in two ways
}

// Add takes the next cell, which may be missing.
func (s *AmountSurvey) Add(cell string) error {
	a, err := s.Parse(cell)
	if errors.Is(err, rt.ErrAmbiguous) {
		s.doubt = cmp.Or(s.doubt, err)
	} else if err != nil {
		return err
	}
	return s.noteUnit(cell, a)
}

// Option returns what a declaration needs between the brackets after amount, or an error if the cells leave that in doubt.
func (s *AmountSurvey) Option() (string, error) {
	if s.decimal == "" {
		return "", s.doubt
	}
	return fmt.Sprintf("decimal: %q", s.decimal), nil
}

// Parse returns NaN for an amount that is missing.
func (s *AmountSurvey) Parse(cell string) (rt.Amount, error) {
	if IsMissingNumber(cell) {
		return rt.Amount{Value: math.NaN()}, nil
	}
	a, err := rt.ParseAmount(cell, s.decimal)
	if err == nil {
		s.decimal = cmp.Or(s.decimal, a.Decimal)
	}
	return a, err
}

// read is Parse, but has the later cells settle a doubt. If they do not, the point is decimal only where that is usual.
func (s *AmountSurvey) read(cell string, later iter.Seq[string], isPointUsual bool) (float64, error) {
	a, err := s.Parse(cell)
	if a.IsGuess {
		for other := range later {
			_, _ = s.Parse(other) // a bad cell is reported in its turn
			if s.decimal != "" {
				break
			}
		}
		if s.decimal == "" && (err != nil || !isPointUsual) {
			return 0, rt.AmbiguousAmount(cell)
		}
		s.decimal = cmp.Or(s.decimal, ".")
		a, err = s.Parse(cell)
	}
	return a.Value, cmp.Or(err, s.noteUnit(cell, a))
}

func (s *AmountSurvey) noteUnit(cell string, a rt.Amount) error {
	if a.Value == 0 || math.IsNaN(a.Value) {
		return nil
	}
	s.unit = cmp.Or(s.unit, a.Unit)
	s.hasBare = s.hasBare || a.Unit == ""
	switch {
	case a.Unit != "" && a.Unit != s.unit:
		return fmt.Errorf("%s is in %s, but cells above it are in %s; convert them to one unit", Quote(cell), a.Unit, s.unit)
	case s.unit == "%" && s.hasBare:
		return fmt.Errorf("with %s, some cells have a percent sign and some have none; give it to all", Quote(cell))
	}
	return nil
}
