package starter

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/netc/netc/internal/data"
)

// profile is what one pass over a table learns about a column.
type profile struct {
	header string

	rows, blank  int            // blank counts every sure spelling of a missing value
	blanks       map[string]int // how many of those have each spelling
	numbers      int
	others       int   // cells that are neither a number nor a missing one
	firstOther   error // with its place
	badText      error // the first cell that no net can take
	marks        data.Marks
	low, high    float64
	hasFractions bool
	countsUp     bool // whether each number is one more than the one before

	values    map[string]*tally // by spelling
	overflows bool              // whether there are more values than those
	unsettled bool              // whether some value comes with two values of the target
	relation  correlation       // with the target
}

// tally is what is known about the cells of a column that have one spelling.
type tally struct {
	count  int
	target string // in the first row with it
}

// maxNumerals is how many different numbers are remembered of a column that is no class by its name.
const maxNumerals = 64

// profileTable reads all rows.
func profileTable(t *data.Table, target int) ([]*profile, error) {
	var columns []*profile
	for _, header := range t.Names() {
		columns = append(columns, &profile{header: data.Tidy(header), values: map[string]*tally{}, countsUp: true})
	}
	limits := make([]int, len(columns))
	for i, p := range columns {
		if limits[i] = maxNumerals; i == target || p.isNamedLikeCode() {
			limits[i] = maxClasses
		}
	}
	for {
		row, err := t.Next()
		if errors.Is(err, io.EOF) {
			return columns, t.CheckEnd()
		} else if err != nil {
			return nil, err
		}
		answer, hasAnswer := data.ParseNumber(row[target])
		for i, cell := range row {
			p, limit := columns[i], maxClasses
			p.rows++
			switch n, isNumber := data.ParseNumber(cell); {
			case isNumber && !math.IsInf(float64(float32(n.Value)), 0):
				p.addNumber(n.Value)
				p.marks.Note(n, t, i)
				if limit = limits[i]; hasAnswer {
					p.relation.add(n.Value, answer.Value)
				}
			case data.IsMissing(cell):
				p.addBlank(cell)
				continue
			case !data.IsMissingNumber(cell):
				p.addOther(cell, t, i)
			}
			p.addValue(cell, row[target], limit)
		}
	}
}

func (p *profile) addNumber(x float64) {
	if p.numbers++; p.numbers == 1 {
		p.low, p.high = x, x
	} else if x != p.high+1 {
		p.countsUp = false
	}
	p.low, p.high, p.hasFractions = min(p.low, x), max(p.high, x), p.hasFractions || x != math.Trunc(x)
}

func (p *profile) addOther(cell string, t *data.Table, column int) {
	if p.others++; p.firstOther == nil {
		p.firstOther = fmt.Errorf("%s: %w", t.Locate(column), data.NotNumber(cell))
	}
	if p.badText == nil && !utf8.ValidString(cell) {
		p.badText = fmt.Errorf("%s: %w", t.Locate(column), data.NotUTF8(cell))
	}
}

func (p *profile) addValue(cell, target string, limit int) {
	const longest = 200 // bytes that are remembered of a value; a longer one is no name
	if p.overflows && len(p.values) >= limit {
		return
	}
	cell, target = cell[:min(len(cell), longest)], target[:min(len(target), longest)]
	seen := p.values[cell]
	if p.overflows = p.overflows || len(cell) == longest || seen == nil && len(p.values) >= limit; seen == nil {
		seen = &tally{target: strings.Clone(target)}
		p.values[strings.Clone(cell)] = seen
	}
	seen.count++
	p.unsettled = p.unsettled || seen.target != target && !data.IsMissing(target)
}

// mostly reports whether nine in ten of the remembered cells pass a test.
func (p *profile) mostly(passes func(string) bool) bool {
	matching, all := 0, 0
	for value, t := range p.values {
		if all += t.count; passes(strings.TrimSpace(value)) {
			matching += t.count
		}
	}
	return all > 0 && 10*matching >= 9*all
}
