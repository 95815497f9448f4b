package ir

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// RawKind is a kind of value that people write, and that must be converted for a net. It is spelt as in the source.
type RawKind string

// The kinds.
const (
	TimeKind     RawKind = "time"
	AmountKind   RawKind = "amount"
	CategoryKind RawKind = "category"
	HashedKind   RawKind = "hashed"
	WordsKind    RawKind = "words"
)

// TimeWidth is how many numbers a time becomes, along a last axis of their own: its day, and its seconds.
const TimeWidth = 2

// Raw says how such values become a variable. Its Kind is "" if they are plain numbers or classes.
type Raw struct {
	Kind RawKind

	Order   string   // of the numbers in a date, or "" if the data must show it
	Parts   []string // the columns that hold one time between them
	Decimal string   // the mark in an amount, or ""
	Names   []string // of all classes of a category but the last
	Drop    float64  // the share of the values that training gives to the last class
	Pairs   bool     // of words
	Letters [2]int   // the fewest and the most in the runs that words are cut into; 0 for none
}

// IsString reports whether Go holds the values as strings, which become classes.
func (r Raw) IsString() bool {
	return r.Kind == CategoryKind || r.Kind == HashedKind || r.Kind == WordsKind
}

// RawShape returns the axes along which an example has the raw values of v.
func (v *Variable) RawShape() Shape {
	shape := v.Shape.Example()
	if v.Raw.Kind == TimeKind || v.Raw.Kind == WordsKind {
		return shape[:len(shape)-1]
	}
	return shape
}

// coding spells how strings become the classes of v, with a digest for any names. What decides their meaning comes before any comma.
func (v *Variable) coding() string {
	switch r := v.Raw; r.Kind {
	case CategoryKind:
		return fmt.Sprintf("category(%.8x)", sha256.Sum256(fmt.Appendf(nil, "%q", r.Names)))
	case WordsKind:
		return fmt.Sprintf("words(%d), pairs: %t, letters: %v", v.Classes, r.Pairs, r.Letters)
	}
	return fmt.Sprintf("%s(%d)", v.Raw.Kind, v.Classes)
}

// Window says which rows of a series a variable is taken from. The zero Window is the example's own row.
type Window struct {
	Offsets []int // from that row
	IsAxis  bool  // the variable's first axis has a place for each
}

// Rows returns the offsets, which are never none.
func (w Window) Rows() []int {
	if w.Offsets == nil {
		return []int{0}
	}
	return w.Offsets
}

// HasWindow reports whether the source says which rows v is taken from.
func (v *Variable) HasWindow() bool { return v.At.Offsets != nil }

// IsOverSeries reports whether the examples are windows, and not single rows.
func (m *Model) IsOverSeries() bool {
	return slices.ContainsFunc(slices.Concat(m.Inputs, m.Targets), (*Variable).HasWindow)
}

// Horizon returns how many rows past an example's own its targets reach.
func (m *Model) Horizon() (rows int) {
	for _, v := range m.Targets {
		rows = max(rows, slices.Max(v.At.Rows()))
	}
	return rows
}

// Interval is the step from one row of a series to the next. The zero Interval is to be found from the data.
type Interval struct {
	Count int
	Unit  TimeUnit
}

// TimeUnit is spelt as in the source.
type TimeUnit string

// The units.
const (
	Second  TimeUnit = "second"
	Minute  TimeUnit = "minute"
	Hour    TimeUnit = "hour"
	Day     TimeUnit = "day"
	Weekday TimeUnit = "weekday"
	Week    TimeUnit = "week"
	Month   TimeUnit = "month"
	Year    TimeUnit = "year"
	AnyRow  TimeUnit = "row" // whatever time lies between them
)

// TimeUnits lists them.
var TimeUnits = []TimeUnit{Second, Minute, Hour, Day, Weekday, Week, Month, Year, AnyRow}
