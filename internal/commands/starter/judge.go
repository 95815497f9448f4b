package starter

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/netc/netc/internal/input/data"
)

// This file holds the rules by which a column becomes an input or a target of some kind, or is left out.

// verdict is what becomes of a column. The zero verdict is a plain quantity.
type verdict struct {
	input
	leftOut string
}

const month = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\pL*\.?`

var (
	datePattern = regexp.MustCompile(`(?i)^(\pL{3,9},? )?(\d{1,4}[-/.] ?\d\d?[-/.] ?\d{1,4}|\d{4}-\d\d$|\d\d?:\d\d|` +
		`\d\d?\.?[- ]` + month + `,?[- ]\d\d|` + month + `[- ]\d(\d|,? \d\d))`)
	codePattern   = regexp.MustCompile(`^\pL+-?\d+$`)
	amountPattern = regexp.MustCompile(`^[-(]?\p{Sc}?\pZ?-?\d[\d.,'’\pZ]*(%|\p{Sc}|[\pL°/²³]{1,4})?[)-]?$`)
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
	return p.badOrder == nil && p.order.HasDates() || p.mostly(datePattern.MatchString)
}

// holdsAmounts recognises numbers of which some have a currency, a percent sign or separators.
func (p *profile) holdsAmounts() bool {
	return p.others > 0 && p.badAmount == nil && !p.isNamedLikeCode() && !p.mostly(codePattern.MatchString)
}

// judgeInput returns an error for a column that is plainly meant to be used, but has a bad cell.
func (p *profile) judgeInput(isFirst bool) (verdict, error) {
	switch {
	case p.filled() == 0:
		return verdict{leftOut: "it has no values"}, nil
	case p.isNumeric() && p.numbersRows(isFirst):
		return verdict{leftOut: "it numbers the rows"}, nil
	case len(p.values) == 1 && !p.overflows && (p.blank == 0 || p.isNumeric()):
		return verdict{leftOut: "it is the same in every row"}, nil
	case p.isNumeric() && p.holdsSerialDates(), !p.isNumeric() && p.holdsDates():
		return p.judgeDates(), nil
	case p.holdsAmounts():
		amount, err := p.asAmount()
		return verdict{input: amount}, toMend(err)
	case !p.isNumeric() || p.isNamedLikeCode() && !p.hasFractions:
		return p.judgeText()
	case p.others > 0:
		return verdict{}, toMend(p.firstOther)
	case p.low == p.high:
		return verdict{leftOut: "it is the same in every row"}, nil
	}
	return verdict{}, nil
}

func toMend(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; mend it, or leave the column out with --ignore", err)
}

func (p *profile) judgeDates() verdict {
	in, err := p.asMoment()
	switch {
	case err == nil:
		return verdict{input: in}
	case p.isNumeric() && p.others == 0:
		return verdict{} // a count of days, as spreadsheets keep them
	}
	return verdict{leftOut: fmt.Sprintf("its times cannot be read (%v)", err)}
}

// isOpen reports whether new rows would often bring new values.
func (p *profile) isOpen(classes []class) bool {
	rare := len(singletons(classes))
	filled := p.rows - p.blank
	return p.overflows || rare >= 3 && 50*rare > filled || len(classes) > 20 && 5*len(classes) > filled
}

func (p *profile) judgeText() (verdict, error) {
	classes := p.classes()
	isOpen := p.isOpen(classes)
	isMeasure := isOpen && !p.isNamedLikeCode() && p.mostly(amountPattern.MatchString)
	switch {
	case isOpen && p.mostly(data.Images.Names):
		return verdict{leftOut: "it names image files; to use them, declare an image input"}, nil
	case isOpen && p.mostly(data.Sounds.Names):
		return verdict{leftOut: "it names WAV files; to use them, declare an audio input"}, nil
	case isMeasure && p.numbers > 0:
		return verdict{}, toMend(cmp.Or(p.badAmount, p.firstOther))
	case isMeasure:
		return verdict{leftOut: fmt.Sprintf("its numbers cannot be read (%v)", cmp.Or(p.badAmount, p.firstOther))}, nil
	case (isOpen || len(singletons(classes)) == len(classes)) && p.isProse():
		return verdict{input: p.asProse()}, p.badText
	}
	return p.judgeCategory()
}

func (p *profile) judgeCategory() (verdict, error) {
	const fewestRows = 1.5 // for each value, on average
	classes := p.classes()
	isOpen := p.isOpen(classes)
	if isOpen {
		classes = recurring(classes)
	}
	switch {
	case isOpen && (len(classes) == 0 && !p.overflows || float64(p.filled()) < fewestRows*float64(p.variety())):
		return verdict{leftOut: "its values hardly recur, as those of keys and names do"}, nil
	case p.overflows:
		return verdict{input: hashedInto(p.variety())}, p.badText
	case len(classes) == 1 && p.blank == 0 && !isOpen:
		return verdict{leftOut: "it is the same in every row"}, nil
	}
	return verdict{input: listed(p.withWordsForMissing(classes))}, p.badText
}

func (p *profile) judgeTarget(task Task) (input, error) {
	classes := p.withWordsForMissing(p.classes())
	if p.isNumeric() && p.others == 0 {
		classes = slices.DeleteFunc(classes, func(c class) bool { return data.IsMissingNumber(c.name) })
	}
	if task == "" {
		task = p.guessTask(classes)
	}
	switch name := data.Quote(p.header); {
	case p.rows == 0:
		return input{}, errors.New("the file has no rows")
	case len(classes) == 0:
		return input{}, fmt.Errorf("the target %s is missing in every row", name)
	case len(classes) == 1:
		return input{}, fmt.Errorf("the target %s is the same in every row, so there is nothing to learn", name)
	case task == Regression && p.holdsAmounts():
		return p.asAmount()
	case task == Regression:
		return input{}, p.firstOther
	case p.overflows:
		return input{}, fmt.Errorf("the target %s has more than %d different values, or very long ones, so they are not classes", name, maxClasses)
	}
	return listed(classes), p.badText
}

// guessTask takes whole numbers for classes if they are few and count from 0 or 1, unless the name says otherwise.
func (p *profile) guessTask(classes []class) Task {
	const few = 20
	switch {
	case len(classes) <= 2:
		return Classification
	case p.holdsAmounts():
		return Regression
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
