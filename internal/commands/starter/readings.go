package starter

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/internal/input/data/chrono"
)

// This file tries each cell as a time and as an amount, until a cell of its column proves to be none.

type readings struct {
	order     chrono.Survey // of the rows, by this column
	moments   data.TimeSurvey
	amounts   data.AmountSurvey
	badOrder  error // each is the first cell that cannot be read so
	badMoment error
	badAmount error
}

var errNoTime = errors.New("the numbers are no times")

// read takes a cell that is not missing.
func (p *profile) read(cell string, isNumber bool, t *data.Table, column int) {
	if isNumber && p.filled() == 0 && !p.isNamedLikeTime() {
		p.badOrder, p.badMoment = errNoTime, errNoTime
	}
	try := func(fault *error, add func(string) error) {
		if *fault != nil {
			return
		}
		if err := add(cell); err != nil {
			*fault = fmt.Errorf("%s: %w", t.Locate(column), err)
		}
	}
	try(&p.badOrder, p.order.Add)
	try(&p.badMoment, p.moments.Add)

	// Most long columns are plain numbers, which are not worth reading twice.
	const head = 1000
	if !isNumber || p.others > 0 || p.rows <= head || strings.Contains(cell, ",") {
		try(&p.badAmount, p.amounts.Add)
	}
}

// valueOf reads a cell as a plain number or else as an amount. It is NaN if it is neither.
func (p *profile) valueOf(cell string) float64 {
	if n, isNumber := data.ParseNumber(cell); isNumber {
		return n.Value
	}
	if p.badAmount != nil {
		return math.NaN()
	}
	amount, err := p.amounts.Parse(cell)
	if err != nil {
		return math.NaN()
	}
	return amount.Value
}

// daysOf reads a cell as a time, and returns the days since 1970 or NaN.
func (p *profile) daysOf(cell string) float64 {
	const secondsInDay = 24 * 60 * 60
	t, err := p.moments.Parse(cell)
	if err != nil || t.IsZero() {
		return math.NaN()
	}
	return float64(t.Unix()) / secondsInDay
}

func (p *profile) asMoment() (input, error) {
	option, doubt := p.moments.Option()
	return input{kind: moment, typed: withOption("time", option)}, cmp.Or(p.badMoment, doubt)
}

func (p *profile) asAmount() (input, error) {
	option, doubt := p.amounts.Option()
	return input{kind: quantity, typed: withOption("amount", option)}, cmp.Or(p.badAmount, doubt)
}

func (in input) isPlain() bool { return in.kind == quantity && in.typed == "" }

// checkMarks makes sure that the columns which are read as plain numbers agree on their decimal mark.
func checkMarks(inputs []input, table *data.Table) error {
	var marks data.Marks
	for _, in := range inputs {
		for _, p := range in.columns {
			if in.isPlain() {
				marks.Merge(p.marks)
			}
		}
	}
	return marks.Check(table)
}

// readSeparators makes amounts of the columns that have cells such as 3,750, where that is no plain number.
func readSeparators(inputs []input, table *data.Table) {
	for i, in := range inputs {
		amount, err := in.columns[0].asAmount()
		if err == nil && len(in.columns) == 1 && checkMarks(inputs[i:i+1], table) != nil {
			inputs[i].typed = amount.typed
		}
	}
}
