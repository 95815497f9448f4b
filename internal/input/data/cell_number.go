package data

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	rt "github.com/netc/netc/runtime"
	"unicode"

	"golang.org/x/text/width"
)

// Number is a table's cell.
type Number struct {
	Value     float64
	mark      mark
	ambiguous bool // the mark could separate thousands instead, as in 1,234
}

// ParseNumber reads a number with a decimal point or a decimal comma, or a spreadsheet's TRUE or FALSE. NaN is not one.
func ParseNumber(cell string) (n Number, ok bool) {
	if n, ok := parsePlain(cell); ok {
		return n, true
	}
	cell = inASCII(cell)
	if cell == "" || cell[0] > '9' {
		return parseWord(cell)
	}
	at := strings.IndexByte(cell, '.')
	if at >= 0 {
		n.mark = point
	} else if commaAt := strings.IndexByte(cell, ','); commaAt >= 0 {
		at = commaAt
		n.mark = comma
		cell = cell[:at] + "." + cell[at+1:]
	}
	value, err := strconv.ParseFloat(cell, 64)
	// An infinity is refused later, with a better reason. 1_000 is only Go's spelling.
	if err != nil && !errors.Is(err, strconv.ErrRange) || strings.Contains(cell, "_") {
		return Number{}, false
	}
	n.Value = value
	n.ambiguous = at >= 0 && rt.CouldBeThousands(cell[:at], cell[at+1:])
	return n, true
}

// inASCII returns a number without the space around it, and with the usual characters for its digits and its sign.
func inASCII(cell string) string {
	if strings.ContainsFunc(cell, func(r rune) bool { return r > unicode.MaxASCII }) {
		cell = strings.ReplaceAll(width.Fold.String(cell), "−", "-") // the typographic minus
	}
	return strings.TrimSpace(cell)
}

func parseWord(cell string) (n Number, ok bool) {
	switch {
	case strings.EqualFold(cell, "true"):
		return Number{Value: 1}, true
	case strings.EqualFold(cell, "inf"), strings.EqualFold(cell, "infinity"):
		return Number{Value: math.Inf(1)}, true
	}
	return Number{}, strings.EqualFold(cell, "false")
}

// exactDigits is how many decimal digits a float64 always holds.
const exactDigits = 15

// parsePlain is the quick way through the short decimals that fill most tables. It rounds once, as strconv does.
func parsePlain(cell string) (n Number, ok bool) {
	digits, isNegative := strings.CutPrefix(cell, "-")
	if len(digits) == 0 || len(digits) > exactDigits {
		return n, false
	}
	whole := int64(0)
	at := 0
	for i := range len(digits) {
		switch c := digits[i]; {
		case c-'0' <= 9:
			whole = 10*whole + int64(c-'0')
		case at > 0 || i == 0:
			return n, false
		case c == '.':
			n.mark, at = point, i
		case c == ',':
			n.mark, at = comma, i
		default:
			return n, false
		}
	}
	n.Value = float64(whole)
	if at > 0 {
		n.Value /= math.Pow10(len(digits) - at - 1)
		n.ambiguous = rt.CouldBeThousands(digits[:at], digits[at+1:])
	}
	if isNegative {
		n.Value = -n.Value
	}
	return n, true
}

var withoutSeparators = strings.NewReplacer(",", "", ".", "", "'", "", "’", "", " ", "", "\u00a0", "", "\u202f", "")

// NotNumber explains why a cell gives no finite number.
func NotNumber(cell string) error {
	cell = strings.TrimSpace(cell)
	if _, ok := ParseNumber(cell); ok {
		return fmt.Errorf("%s %s", Quote(cell), notFinite)
	}
	if _, ok := ParseNumber(withoutSeparators.Replace(cell)); ok {
		return fmt.Errorf("%s is not a plain number; save the file without thousands separators", Quote(cell))
	}
	return fmt.Errorf("%s is not a number", Quote(cell))
}
