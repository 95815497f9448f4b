package starter

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/netc/netc/internal/input/data"
)

// profile is what one pass over a table learns about a column.
type profile struct {
	header string
	words  []string // of the header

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
	numerals  int               // how many different numbers are remembered
	mayGroup  bool              // whether its name lets it identify something
	sketch    *distinct         // of all the values, once there are too many to remember and they could be classes

	presence presence
	readings
	sampled []string
	hashes  []uint64 // of every cell, for a forecast
}

// tally is what is known about the cells of a column that have one spelling.
type tally struct {
	count  int
	target string // in the first row with it
}

// maxNumerals is how many different numbers are remembered of a column that is no class by its name.
const maxNumerals = 64

// survey is what one pass learns about a table.
type survey struct {
	columns  []*profile
	target   *profile
	outcomes outcomes

	byOutcome [2]*sample // of the first two
}

func newProfile(header string, isTarget bool) *profile {
	p := &profile{header: data.Tidy(header), values: map[string]*tally{}, countsUp: true, numerals: maxNumerals}
	p.words = words(p.header)
	p.presence.absences = map[int]int{}
	p.mayGroup = p.isNamedLikeGroup() || p.isNamedLikeItem()
	if isTarget || p.isNamedLikeCode() || p.mayGroup {
		p.numerals = maxClasses
	}
	return p
}

// surveyTable reads all rows.
func surveyTable(t *data.Table, target int, keepsHashes bool) (*survey, error) {
	s := &survey{outcomes: outcomes{numbers: map[string]int{}}}
	for i, header := range t.Names() {
		s.columns = append(s.columns, newProfile(header, i == target))
	}
	s.target = s.columns[target]
	examples := newSample(sampleSize)
	s.byOutcome = [2]*sample{newSample(sampleSize / 2), newSample(sampleSize / 2)}
	for {
		row, err := t.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		answer := s.readAnswer(row[target])
		if answer.outcome >= 0 {
			examples.add(row)
			if answer.outcome < len(s.byOutcome) {
				s.byOutcome[answer.outcome].add(row)
			}
		}
		for i, cell := range row {
			s.columns[i].addCell(cell, answer, t, i)
			if keepsHashes {
				s.columns[i].hashes = append(s.columns[i].hashes, hashOf(data.Fold(cell)))
			}
		}
	}
	for i, p := range s.columns {
		p.sampled = examples.column(i)
	}
	return s, t.CheckEnd()
}

// answer is the target's cell in a row.
type answer struct {
	cell     string
	outcome  int // -1 if it is missing
	value    float64
	isNumber bool
}

func (s *survey) readAnswer(cell string) answer {
	if data.IsMissing(cell) {
		return answer{cell: cell, outcome: -1}
	}
	value := s.target.valueOf(cell)
	outcome := cell
	if value == 0 {
		outcome = "0" // as is $0.00
	}
	return answer{cell, s.outcomes.add(outcome), value, !math.IsNaN(value)}
}

func (p *profile) addCell(cell string, a answer, t *data.Table, column int) {
	p.rows++
	n, isNumber := data.ParseNumber(cell)
	isPresent := isNumber || !data.IsMissingNumber(cell)
	p.presence.add(isPresent, a)
	if isPresent {
		p.read(cell, isNumber, t, column)
	}
	limit := maxClasses
	switch {
	case isNumber && !math.IsInf(float64(float32(n.Value)), 0):
		limit = p.numerals
		p.addNumber(n.Value)
		p.marks.Note(n, t, column)
		if a.isNumber {
			p.relation.add(n.Value, a.value)
		}
	case isPresent:
		p.addOther(cell, t, column)
		if value := p.valueOf(cell); a.isNumber && !math.IsNaN(value) {
			p.relation.add(value, a.value)
		}
	case data.IsMissing(cell):
		p.addBlank(cell)
		return
	}
	p.addValue(cell, a.cell, limit)
}

func (p *profile) addNumber(x float64) {
	p.numbers++
	if p.numbers == 1 {
		p.low, p.high = x, x
	} else if x != p.high+1 {
		p.countsUp = false
	}
	p.low = min(p.low, x)
	p.high = max(p.high, x)
	p.hasFractions = p.hasFractions || x != math.Trunc(x)
}

func (p *profile) addOther(cell string, t *data.Table, column int) {
	p.others++
	if p.firstOther == nil {
		p.firstOther = fmt.Errorf("%s: %w", t.Locate(column), data.NotNumber(cell))
	}
	if p.badText == nil && !utf8.ValidString(cell) {
		p.badText = fmt.Errorf("%s: %w", t.Locate(column), data.NotUTF8(cell))
	}
}

func (p *profile) addValue(cell, target string, limit int) {
	const longest = 200 // bytes that are remembered of a value; a longer one is no name
	if len(p.values) >= limit && limit == maxClasses {
		p.addToSketch(cell)
	}
	if p.overflows && len(p.values) >= limit && (limit < maxClasses || p.values[cell] == nil) {
		return
	}
	cell = cell[:min(len(cell), longest)]
	target = target[:min(len(target), longest)]
	seen := p.values[cell]
	p.overflows = p.overflows || len(cell) == longest || seen == nil && len(p.values) >= limit
	if seen == nil {
		seen = &tally{target: strings.Clone(target)}
		p.values[strings.Clone(cell)] = seen
	}
	seen.count++
	p.unsettled = p.unsettled || seen.target != target && !data.IsMissing(target)
}

func (p *profile) addToSketch(cell string) {
	if p.sketch == nil {
		p.sketch = &distinct{}
		for value := range p.values {
			p.sketch.add(value)
		}
	}
	p.sketch.add(cell)
}

// variety is how many different values a column of classes has, or about that.
func (p *profile) variety() int {
	if p.sketch == nil {
		return len(p.values)
	}
	return p.sketch.count()
}

// filled is how many cells are not missing.
func (p *profile) filled() int { return p.numbers + p.others }

// mostly reports whether nine in ten of the remembered cells pass a test.
func (p *profile) mostly(passes func(string) bool) bool {
	matching, all := 0, 0
	for value, t := range p.values {
		all += t.count
		if passes(strings.TrimSpace(value)) {
			matching += t.count
		}
	}
	return all > 0 && 10*matching >= 9*all
}
