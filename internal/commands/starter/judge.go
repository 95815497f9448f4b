package starter

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/netc/netc/internal/input/data"
)

// This file holds the rules by which a column becomes a number or a class, or is left out.

// verdict is what becomes of a column: it is a quantity unless it has classes or a reason to be left out.
type verdict struct {
	classes []class
	leftOut string
}

const aboutDates = "it holds dates or times, which help only as numbers such as a month or an age"

const month = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\pL*\.?`

var (
	datePattern = regexp.MustCompile(`(?i)^(\pL{3,9},? )?(\d{1,4}[-/.] ?\d\d?[-/.] ?\d{1,4}|\d{4}-\d\d$|\d\d?:\d\d|` +
		`\d\d?\.?[- ]` + month + `,?[- ]\d\d|` + month + `[- ]\d(\d|,? \d\d))`)
	amountPattern = regexp.MustCompile(`^[-(]?\p{Sc}?\pZ?-?\d[\d.,'’\pZ]*(%|\p{Sc}|[\pL°/²³]{1,4})?[)-]?$`)
	prosePattern  = regexp.MustCompile(`\S+\s+\S+\s+\S+\s+\S`)
)

// The words that tell what a column of whole numbers is, when they end its name.
var (
	codeWords     = []string{"id", "code", "key", "number", "no", "nr", "serial", "zip", "zipcode", "postcode"}
	classWords    = []string{"class", "label", "category", "type", "kind", "digit", "species", "group"}
	quantityWords = []string{"score", "rating", "quality", "count", "age", "amount", "total", "years", "days", "stars"}
)

func (p *profile) endsWith(some []string) bool {
	return len(p.words) > 0 && slices.Contains(some, p.words[len(p.words)-1])
}

func (p *profile) isNamedLikeCode() bool { return p.endsWith(codeWords) }

// isNumeric allows for a few cells that are not, since those are mistakes to report.
func (p *profile) isNumeric() bool { return p.numbers > 0 && 20*p.others <= p.numbers }

// numbersRows recognises the index that pandas and R write, and a first column that only counts.
func (p *profile) numbersRows(isFirst bool) bool {
	name := data.Simplify(p.header)
	return slices.Contains([]string{"", "unnamed:0", "index", "idx", "row"}, name) && !p.hasFractions && (p.overflows || len(p.values) == p.rows) ||
		isFirst && p.countsUp && p.numbers >= 10 && (p.low == 0 || p.low == 1)
}

// holdsSerialDates recognises a spreadsheet's count of days, Unix time, and 20240131.
func (p *profile) holdsSerialDates() bool {
	return p.low > 1e4 && p.mentions(dateWords) || p.low > 1e8 && p.mentions(epochWords)
}

func (p *profile) holdsDates() bool {
	return p.badTime == nil && p.times.HasDates() || p.mostly(datePattern.MatchString)
}

// judgeInput returns an error for a column that is plainly meant to be used, but has a bad cell.
func (p *profile) judgeInput(isFirst bool) (verdict, error) {
	switch {
	case p.numbers+p.others == 0:
		return verdict{leftOut: "it has no values"}, nil
	case p.isNumeric() && p.numbersRows(isFirst):
		return verdict{leftOut: "it numbers the rows"}, nil
	case p.isNumeric() && p.holdsSerialDates():
		return verdict{leftOut: aboutDates}, nil
	case !p.isNumeric() || p.isNamedLikeCode() && !p.hasFractions:
		return p.judgeText()
	case p.others > 0:
		return verdict{}, p.badNumber()
	case p.low == p.high:
		return verdict{leftOut: "it is the same in every row"}, nil
	}
	return verdict{}, nil
}

func (p *profile) badNumber() error {
	return fmt.Errorf("%w; mend it, or leave the column out with --ignore", p.firstOther)
}

// isOpen reports whether new rows would bring new classes, which are errors when the net is used.
func (p *profile) isOpen(classes []class) bool {
	rare, filled := len(singletons(classes)), p.rows-p.blank
	return p.overflows || rare >= 3 && 50*rare > filled || len(classes) > 20 && 5*len(classes) > filled
}

func (p *profile) judgeText() (verdict, error) {
	classes := p.classes()
	rare, isOpen := len(singletons(classes)), p.isOpen(classes)
	isAmount := isOpen && !p.isNamedLikeCode() && p.mostly(amountPattern.MatchString)
	switch {
	case p.holdsDates():
		return verdict{leftOut: aboutDates}, nil
	case isOpen && p.mostly(data.Images.Names):
		return verdict{leftOut: "it names image files; to use them, declare an image input"}, nil
	case isAmount && p.numbers > 0: // a spreadsheet's format, such as 1,200.5 or (3.5), shows in only some cells
		return verdict{}, p.badNumber()
	case isAmount:
		return verdict{leftOut: fmt.Sprintf("its numbers are not plain (%v)", p.firstOther)}, nil
	case (isOpen || rare > 0) && p.mostly(prosePattern.MatchString):
		return verdict{leftOut: "it is free text"}, nil
	case isOpen:
		return verdict{leftOut: "it has too many different values, as identifiers, names and notes do"}, nil
	case p.blank > 0:
		named, missing := p.withWordsForMissing(classes)
		classes = append(named, class{data.MissingClass, missing})
	case len(classes) == 1:
		return verdict{leftOut: "it is the same in every row"}, nil
	}
	return verdict{classes: classes}, p.badText
}

// judgeTarget returns no classes for a quantity.
func (p *profile) judgeTarget(task Task) ([]class, error) {
	classes, _ := p.withWordsForMissing(p.classes())
	if p.isNumeric() && p.others == 0 {
		classes = slices.DeleteFunc(classes, func(c class) bool { return data.IsMissingNumber(c.name) })
	}
	if task == "" {
		task = p.guessTask(classes)
	}
	switch name := data.Quote(p.header); {
	case p.rows == 0:
		return nil, errors.New("the file has no rows")
	case len(classes) == 0:
		return nil, fmt.Errorf("the target %s is missing in every row", name)
	case len(classes) == 1:
		return nil, fmt.Errorf("the target %s is the same in every row, so there is nothing to learn", name)
	case task == Regression:
		return nil, p.firstOther
	case p.overflows:
		return nil, fmt.Errorf("the target %s has more than %d different values, or very long ones, so they are not classes", name, maxClasses)
	}
	return classes, p.badText
}

// guessTask takes whole numbers for classes if they are few and count from 0 or 1, unless the name says otherwise.
func (p *profile) guessTask(classes []class) Task {
	const few = 20
	switch {
	case len(classes) <= 2:
		return Classification
	case len(classes) > few && p.others > 0 && p.mostly(amountPattern.MatchString):
		return Regression // whose first bad cell is then reported
	case !p.isNumeric():
		return Classification
	case p.hasFractions || p.overflows || p.endsWith(quantityWords):
		return Regression
	case p.endsWith(classWords) || p.isNamedLikeCode():
		return Classification
	case len(classes) <= few && (p.low == 0 || p.low == 1) && int(p.high-p.low) < len(classes):
		return Classification
	}
	return Regression
}

// suspicion says why a column may give the target away, if it does.
func (p *profile) suspicion(target *profile) string {
	const advice = "Leave it out if it is not known when predicting."
	if r := p.relation.value(); math.Abs(r) > 0.98 {
		return fmt.Sprintf("Its correlation with the target is %.3f. %s", r, advice)
	}
	if !p.unsettled && !p.overflows && !target.overflows && len(p.values) > 1 && 5*len(p.values) <= p.rows-p.blank && p.blank < p.rows/2 {
		return "Its value alone tells the target. " + advice
	}
	return ""
}

// span describes the values of a quantity.
func (p *profile) span() string {
	format := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 32) }
	return fmt.Sprintf("From %s to %s%s.", format(p.low), format(p.high), missingIn(p.rows-p.numbers))
}

func missingIn(rows int) string {
	if rows == 0 {
		return ""
	}
	return "; missing in " + english.Plural(rows, "row", "")
}
