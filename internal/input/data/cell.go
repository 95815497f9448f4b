package data

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/netc/netc/ir"
)

// cells turns a table's cells into the values of variables.
type cells struct {
	*Table
	variables  []*ir.Variable
	folder     string     // that the paths of images and sounds start from
	classes    []*classes // of each variable
	ranges     []valueRange
	converters []converter   // of each variable
	masks      []*maskReader // of each variable whose cell names one
	marks      Marks
	blankIsRow bool // whether a row of empty cells could be an example
}

// openTable finds each variable's columns by name. A file bound to one variable may call them anything.
func openTable(r *content, source Source, variables []*ir.Variable, need Need) (*cells, error) {
	c := &cells{variables: variables, folder: filepath.Dir(source.Path)}
	var inCells []*ir.Variable
	for _, v := range variables {
		if v.Shape.Varies() && !isText(v) && !v.IsMedium() {
			return nil, fmt.Errorf("a table cannot hold %s, which is %s and not text; give it as NPY, safetensors or IDX", v.Name, spell(v))
		}
		c.classes = append(c.classes, newClasses(v))
		c.ranges = append(c.ranges, rangeOf(v))
		c.converters = append(c.converters, newConverter(v))
		inCells = append(inCells, asCells(v))
	}
	c.blankIsRow = !slices.ContainsFunc(variables, func(v *ir.Variable) bool {
		return v.Role != ir.Input || !isText(v) && !v.MayBeMissing && !v.Raw.IsString() && !slices.ContainsFunc(v.Names, IsMissing)
	})
	var err error
	c.Table, err = newTable(r, func(lines []string) (layout, error) {
		return findLayoutWithMasks(lines, inCells, source.Variable != nil)
	})
	if err != nil {
		return nil, err
	}
	c.masks = make([]*maskReader, len(variables))
	for i, v := range variables {
		if isMask(v) && len(c.places[i]) < v.Shape.Example().Len() {
			c.masks[i] = newMaskReader(v, need.Variables)
		}
	}
	c.keepsEmptyRows = c.blankIsRow && c.hasText
	return c, nil
}

func (c *cells) addRow(to []*Column) error {
	row, err := c.Next()
	switch {
	case errors.Is(err, io.EOF) && c.readsFirstCell():
		return cmp.Or(c.marks.Check(c.Table), io.EOF)
	case errors.Is(err, io.EOF):
		return cmp.Or(c.marks.Check(c.Table), c.CheckEnd(), io.EOF)
	case err != nil:
		return err
	case c.blank > 0 && c.keepsEmptyRows:
		// A wrong guess would put every later prediction beside the wrong row.
		return fmt.Errorf(`line %d is blank, and could be a gap or an empty text; remove it, or write ""`, c.blank)
	case c.blank > 0 && c.blankIsRow:
		return fmt.Errorf("line %d is blank, and could be a gap or a row whose values are all missing; remove it, or write NA in a cell", c.blank)
	}
	for i, column := range to {
		if c.converters[i] != nil {
			if place, err := c.converters[i].add(column, c.Table, c.places[i]); err != nil {
				return c.explain(err, place)
			}
			continue
		}
		for _, place := range c.places[i] {
			if err := c.addCell(i, column, row[place], place); err != nil {
				return c.explain(err, place)
			}
		}
	}
	return nil
}

// explain says where a bad cell is.
func (c *cells) explain(err error, place int) error {
	if totals := c.CheckEnd(); totals != nil && !c.readsFirstCell() {
		return totals
	}
	location := c.Locate(place)
	if lacking, ok := errors.AsType[*newClassError](err); ok {
		c.gatherNewClasses(lacking)
	}
	return fmt.Errorf("%s: %w", location, err)
}

// readsFirstCell reports whether the net takes the first cell of a row, which then cannot label a sum.
// A raw value can all the same, since a string may be anything, unless it is a category that has such a name.
func (c *cells) readsFirstCell() bool {
	for i, v := range c.variables {
		if slices.Contains(c.places[i], 0) && (v.Raw.Kind == "" || slices.ContainsFunc(v.Raw.Names, isTotal)) {
			return true
		}
	}
	return false
}

// gatherNewClasses reads on from the current row, so that one change to the net serves the whole table.
func (c *cells) gatherNewClasses(all *newClassError) {
	const enough = 100 // spellings; a column with more is not the one that the net was written for
	seen := map[newClass]bool{}
	for row, err := c.row, error(nil); err == nil && len(seen) < enough; row, err = c.Next() {
		for i, classes := range c.classes {
			if classes == nil {
				continue
			}
			for _, place := range c.places[i] {
				cell := newClass{classes.variable.Name, row[place]}
				if seen[cell] {
					continue
				}
				_, err := classes.find(cell.name)
				if lacking, ok := errors.AsType[*newClassError](err); ok {
					seen[cell] = true
					all.add(lacking.classes[0])
				}
			}
		}
	}
}

// addCell appends to the column of the i'th variable.
func (c *cells) addCell(i int, column *Column, cell string, place int) error {
	switch v := column.Variable; {
	case c.masks[i] != nil:
		return c.withFile(column, cell, c.masks[i].read)
	case c.classes[i] != nil:
		class, err := c.classes[i].find(cell)
		column.Values = append(column.Values, class)
		return err
	case v.IsText():
		return addText(column, cell)
	case v.IsMedium():
		return c.withFile(column, cell, (*Column).addFile)
	}
	n, isNumber := ParseNumber(cell)
	switch {
	case isNumber:
		c.marks.Note(n, c.Table, place)
		return addNumber(column, &c.ranges[i], cell, n)
	case !IsMissingNumber(cell):
		return NotNumber(cell)
	case !allowsMissing(column.Variable):
		return whyNotMissing(column.Variable, cell)
	}
	column.Values = append(column.Values, missing)
	return nil
}

func addNumber(column *Column, allowed *valueRange, cell string, n Number) error {
	at := len(column.Values)
	value := float32(n.Value)
	column.Values = append(column.Values, value)
	switch isLong := hasLongIntegers(column.Variable); {
	case isLong && !column.setDigits(at, digitsOf(cell, n)), !isLong && !allowed.holds(value):
		return allowed.refuse(Quote(cell), value)
	case !isLong && mayBeRounded(value):
		column.noteFloat(at, digitsOf(cell, n))
	}
	return nil
}

func addText(column *Column, text string) error {
	v := column.Variable
	if text == "" && v.MayBeEmpty {
		text = "\x00" // as the generated package takes it
	}
	if text == "" || len(text) > column.Width() {
		return fmt.Errorf("the text has %d bytes, but %s takes 1 to %d", len(text), v.Name, column.Width())
	}
	values := column.AddRow([]int{len(text)})
	allowed := rangeOf(v)
	for i := range values {
		values[i] = float32(text[i])
		if !allowed.holds(values[i]) {
			return fmt.Errorf("byte %d of the text, %#x, %s", i+1, text[i], allowed.complaint())
		}
	}
	return nil
}

// withFile has add read the file that a cell names.
func (c *cells) withFile(column *Column, cell string, add func(*Column, string) error) error {
	path := strings.TrimSpace(unguard(cell))
	if path == "" {
		return errors.New("the cell should name a file, but it is empty")
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.folder, path)
	}
	return add(column, path)
}
