package data

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/internal/spelling"
	"github.com/netc/netc/ir"
	rt "github.com/netc/netc/runtime"
)

// converter turns the raw values of one variable into numbers, with the code that a generated package runs.
type converter interface {
	// add appends a row to a column, from some places in the table's current row. An error comes with the place at fault.
	add(to *Column, t *Table, places []int) (place int, err error)
}

// newConverter returns nil for a variable whose cells are plain.
func newConverter(v *ir.Variable) converter {
	switch r := v.Raw; {
	case v.Text != nil:
		return newTextEncoder(v)
	case r.IsString():
		return &stringConverter{Coder: newCoder(v)}
	case r.Kind == ir.TimeKind:
		return timeConverter(slices.Repeat([]TimeSurvey{{order: rt.DateOrder(r.Order)}}, v.RawShape().Len()))
	case r.Kind == ir.AmountKind:
		return amountConverter(slices.Repeat([]AmountSurvey{{decimal: r.Decimal}}, v.RawShape().Len()))
	}
	return nil
}

// asCells returns a variable with an element for each cell that v is read from.
func asCells(v *ir.Variable) *ir.Variable {
	if v.Raw.Kind == "" {
		return v
	}
	plain := *v
	plain.Shape = v.RawShape()
	if v.Raw.Parts != nil {
		plain.Shape = ir.Dims(len(v.Raw.Parts))
		plain.Columns = v.Raw.Parts
	}
	return &plain
}

func newCoder(v *ir.Variable) rt.Coder {
	switch r := v.Raw; r.Kind {
	case ir.CategoryKind:
		return &rt.Category{Classes: rt.Classes{Names: r.Names, Variants: spelling.Variants(r.Names)}}
	case ir.WordsKind:
		axis := v.Shape[len(v.Shape)-1]
		return &rt.Words{Classes: v.Classes, Longest: axis.Size, IsPadded: !axis.Varies(), Pairs: r.Pairs, MinLetters: r.Letters[0], MaxLetters: r.Letters[1]}
	}
	return &rt.Hashed{Classes: v.Classes}
}

type stringConverter struct {
	rt.Coder
	classes []int32
}

func (c *stringConverter) add(to *Column, t *Table, places []int) (place int, err error) {
	c.classes = c.classes[:0]
	for _, place := range places {
		if !utf8.ValidString(t.row[place]) {
			return place, NotUTF8(t.row[place])
		}
		c.classes = c.Append(c.classes, t.row[place])
	}
	to.addClasses(c.classes)
	return 0, nil
}

// addClasses appends a row that is one run of classes, if its length varies.
func (c *Column) addClasses(classes []int32) {
	values := c.AddRow([]int{len(classes)})
	for i, class := range classes {
		values[i] = float32(class)
	}
}

// timeConverter has a survey for each element.
type timeConverter []TimeSurvey

func (c timeConverter) add(to *Column, t *Table, places []int) (place int, err error) {
	parts := len(places) / len(c)
	for i := range c {
		own := places[i*parts:][:parts]
		cell := JoinTime(ints.Pick(t.row, own))
		moment, err := c[i].read(cell, t.cellsAhead(own))
		if err == nil && moment.IsZero() && !allowsMissing(to.Variable) {
			err = whyNotMissing(to.Variable, cell)
		}
		if err != nil {
			return own[0], err
		}
		numbers := rt.TimeNumbers(moment)
		to.Values = append(to.Values, numbers[:]...)
	}
	return 0, nil
}

// amountConverter has a survey for each element.
type amountConverter []AmountSurvey

func (c amountConverter) add(to *Column, t *Table, places []int) (place int, err error) {
	for i, place := range places {
		cell := t.row[place]
		value, err := c[i].read(cell, t.cellsAhead(places[i:i+1]), t.delimiter != ';')
		if err == nil && math.IsNaN(value) && !allowsMissing(to.Variable) {
			err = whyNotMissing(to.Variable, cell)
		}
		if err != nil {
			return place, err
		}
		to.Values = append(to.Values, float32(value))
	}
	return 0, nil
}
