package runtime

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"
)

// This file holds the values that JSON spells as a table's cells would.

// jsonCell is a string, or the text of a number or a boolean. It is empty for null.
type jsonCell struct {
	text     string
	isString bool
}

func (c *jsonCell) UnmarshalJSON(data []byte) error {
	c.isString = data[0] == '"'
	switch data[0] {
	case '"', 'n':
		return json.Unmarshal(data, &c.text)
	case '[', '{':
		return errors.New("expected a string, not an array or an object")
	}
	c.text = string(data)
	return nil
}

// cellReader sets an element of a field.
type cellReader interface {
	read(to reflect.Value, cell jsonCell) (isMissing bool, err error)
}

type (
	// StringCells reads strings, which are never missing.
	StringCells struct{}
	// TimeCells reads times.
	TimeCells struct{ Order DateOrder }
	// AmountCells reads amounts.
	AmountCells struct{ Decimal string }
)

func (StringCells) read(to reflect.Value, cell jsonCell) (isMissing bool, err error) { //nolint:unparam // its interface has the error
	to.SetString(cell.text)
	return false, nil
}

func (c TimeCells) read(to reflect.Value, cell jsonCell) (isMissing bool, err error) {
	var t time.Time
	if !IsMissingTime(cell.text) {
		t, _, err = ParseTime(cell.text, c.Order)
	}
	to.Set(reflect.ValueOf(t))
	return t.IsZero(), err
}

func (c AmountCells) read(to reflect.Value, cell jsonCell) (isMissing bool, err error) {
	var a Amount
	switch {
	case MayBeMissing(cell.text):
		a.Value = math.NaN()
	case cell.isString:
		a, err = ParseAmount(cell.text, c.Decimal)
	default:
		a.Value, err = strconv.ParseFloat(cell.text, 64)
	}
	if to.OverflowFloat(a.Value) {
		return false, fmt.Errorf("%s is too large for a float", cell.text)
	}
	to.SetFloat(a.Value)
	return math.IsNaN(a.Value), err
}

func (f Field) fillCell(to reflect.Value, cell jsonCell) error {
	isMissing, err := f.Cells.read(to, cell)
	switch {
	case err != nil:
		return fmt.Errorf(": %w", err)
	case isMissing && !f.MayBeMissing:
		return errMissing
	}
	return nil
}
