package runtime

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Amount is a price, a percentage or a plain number, as people write those.
type Amount struct {
	Value   float64
	Unit    string // a currency, "%" or ""
	Decimal string // the mark that the text shows to be decimal, or ""
	IsGuess bool   // it is like 1,200 or 1.200, and the point has been taken for decimal
}

// groupMarks separate thousands wherever they are used.
const groupMarks = "'’ \u00a0\u2009\u202f"

// ParseAmount reads text such as "$1,200.50", "(300)", "1.200,50 €" or "15%". The decimal mark is ".", "," or unknown.
func ParseAmount(text, decimal string) (Amount, error) {
	text = strings.TrimFunc(text, IsGap)
	number, unit, isNegative, ok := cutUnit(strings.ReplaceAll(strings.Map(narrow, text), "−", "-"))
	byPoint, fitsPoint := plainDigits(number, ".", ",")
	byComma, fitsComma := plainDigits(number, ",", ".")
	a := Amount{Unit: unit}
	digits := byPoint
	switch {
	case !ok || !fitsPoint && !fitsComma:
		return a, fmt.Errorf("%.60q is not an amount, such as $1,200.50 or 15%%", text)
	case decimal == "." && !fitsPoint, decimal == "," && !fitsComma:
		return a, fmt.Errorf("%.60q is not an amount with the decimal mark %q", text, decimal)
	case !fitsComma:
		a.Decimal = "."
	case !fitsPoint:
		a.Decimal = ","
		digits = byComma
	case decimal == ",":
		digits = byComma
	case decimal == "" && byPoint != byComma:
		a.IsGuess = true
	}
	// Prices seldom have three decimals.
	if a.IsGuess && strings.Contains(number, ".") && unit != "" && unit != "%" {
		return a, AmbiguousAmount(text)
	}
	a.Value, _ = strconv.ParseFloat(digits, 64) // only its range can be at fault
	if unit == "%" {
		a.Value /= 100
	}
	if isNegative {
		a.Value = -a.Value
	}
	if math.Abs(a.Value) > math.MaxFloat32 {
		return a, fmt.Errorf("%.60q is too large for a float", text)
	}
	return a, nil
}

// AmbiguousAmount is the error for a mark that could be decimal or separate thousands.
func AmbiguousAmount(text string) error {
	return fmt.Errorf(`%.60q %w, with a decimal mark or a separator of thousands; declare amount(decimal: ".") or ","`, text, ErrAmbiguous)
}

// cutUnit parts a number from the sign and the unit around it.
func cutUnit(text string) (number, unit string, isNegative, ok bool) {
	const digits = "0123456789"
	start, end := strings.IndexAny(text, digits), strings.LastIndexAny(text, digits)+1
	if start < 0 {
		return "", "", false, false
	}
	if before := text[:start]; strings.HasSuffix(before, ".") && !strings.ContainsFunc(before, unicode.IsLetter) {
		start-- // .5, but not Rs.5
	}
	signs := ""
	for _, side := range [...]string{text[:start], strings.TrimPrefix(text[end:], ".")} {
		own := ""
		for _, r := range side {
			if strings.ContainsRune("+-()", r) {
				signs += string(r)
			} else if !IsGap(r) {
				own += string(r)
			}
		}
		if own != "" && (unit != "" || !isUnit(own)) {
			return "", "", false, false
		}
		unit += own
	}
	isNegative = signs == "-" || signs == "()"
	return text[start:end], unit, isNegative, isNegative || signs == "" || signs == "+"
}

// isUnit leaves out other words, since k or M would change the number.
func isUnit(text string) bool {
	const capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	sign := []rune(strings.TrimLeft(text, capitals)) // as in US$
	isCode := len(text) == 3 && len(sign) == 0
	isSign := len(sign) == 1 && unicode.Is(unicode.Sc, sign[0]) && sign[0] != '¢'
	return isCode || isSign || slices.Contains([]string{"%", "kr", "kr.", "zł", "Kč", "Ft", "lei", "Fr.", "Rs", "Rs.", "Rp", "RM", "R", "円", "元", "원"}, text)
}

// plainDigits spells a number as Go does, if it has these marks in their places. Groups may have two digits, as in India.
func plainDigits(number, decimal, thousands string) (string, bool) {
	whole, fraction, _ := strings.Cut(number, decimal)
	groups := strings.Split(strings.Map(func(r rune) rune {
		if strings.ContainsRune(groupMarks+thousands, r) {
			return ' '
		}
		return r
	}, whole), " ")
	if last := len(groups) - 1; last > 0 {
		isOdd := func(group string) bool { return len(group) != 2 && len(group) != 3 }
		if !isLeadingGroup(groups[0]) || len(groups[last]) != 3 || slices.ContainsFunc(groups[1:], isOdd) {
			return "", false
		}
	}
	plain := strings.Join(groups, "")
	if fraction != "" {
		plain += "." + fraction
	}
	_, err := strconv.ParseFloat(plain, 64)
	return plain, err == nil && strings.Trim(plain, "0123456789.eE+-") == ""
}
