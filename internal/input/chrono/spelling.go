package chrono

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// order is how a date's numbers follow each other. 01/02/03 is a date in each, so only a whole column can tell.
type order int

// The orders, from the likeliest.
const (
	dayFirst order = iota
	monthFirst
	yearFirst
	orders
)

// places gives the position of the year, the month and the day in each order.
var places = [orders][3]int{dayFirst: {2, 1, 0}, monthFirst: {2, 0, 1}, yearFirst: {0, 1, 2}}

// readings is the value of a cell in each order, or NaN where it has none.
type readings [orders]float64

func alike(value float64) readings { return readings{value, value, value} }

var (
	clockPattern = regexp.MustCompile(`(?:^|[\s:t])(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\b\.?)?\s*` +
		`(?:z|utc|gmt|[a-z]{1,3}t\b)?\s*(?:([-+])(\d\d?):?(\d\d)?)?(?:\s+[a-z]{2,3}[tc]$)?`)
	fieldPattern  = regexp.MustCompile(`q[1-4]|\d+|\pL+`)
	fillerPattern = regexp.MustCompile(`^(st|nd|rd|th|of|at|[年月日년월일]|(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?)$`)
	compactDate   = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)\b`)
)

// readMoment reads a date, a time of day or both as seconds, and the name of a month or a quarter as the month's number.
func readMoment(cell string) readings {
	date, clock, hasClock := cutClock(strings.ToLower(cell))
	fields := fieldPattern.FindAllString(compactDate.ReplaceAllString(date, "$1 $2 $3"), -1)
	fields = slices.DeleteFunc(fields, fillerPattern.MatchString)
	switch {
	case len(fields) == 0 && hasClock:
		return alike(clock)
	case len(fields) == 1 && !hasClock && monthNamed(fields[0]) > 0:
		return alike(float64(monthNamed(fields[0])))
	case len(fields) == 2 && isFullYear(fields[0]):
		fields = append(fields, "1")
	case len(fields) == 2 && (isFullYear(fields[1]) || monthNamed(fields[0]) > 0):
		fields = []string{fields[0], "1", fields[1]}
		return alike(readDate(fields, monthFirst) + clock)
	case len(fields) != 3:
		return alike(math.NaN())
	}
	showsOrder := isFullYear(fields[0]) || monthNamed(fields[0]) > 0 || monthNamed(fields[1]) > 0
	var all readings
	for o := range orders {
		all[o] = readDate(fields, o) + clock
		if showsOrder && !math.IsNaN(all[o]) {
			return alike(all[o])
		}
	}
	return all
}

// cutClock takes a time of day out of some text, as seconds after midnight in Greenwich. A zone that has only a name is ignored.
func cutClock(text string) (rest string, seconds float64, found bool) {
	match := clockPattern.FindStringSubmatch(text)
	if match == nil {
		return text, 0, false
	}
	number := func(group int) float64 {
		value, _ := strconv.ParseFloat(strings.Replace(match[group], ",", ".", 1), 64) // 0 for a part that is absent
		return value
	}
	hour := number(1)
	switch match[4] {
	case "a":
		hour = math.Mod(hour, 12)
	case "p":
		hour = math.Mod(hour, 12) + 12
	}
	offset := 3600*number(6) + 60*number(7)
	if match[5] == "-" {
		offset = -offset
	}
	return strings.Replace(text, match[0], " ", 1), 3600*hour + 60*number(2) + number(3) - offset, true
}

// readDate returns the Unix time of three fields in an order, or NaN.
func readDate(fields []string, o order) float64 {
	year, month, day := fields[places[o][0]], fields[places[o][1]], fields[places[o][2]]
	if number := monthNamed(month); number > 0 {
		month = strconv.Itoa(number)
	}
	layout := "06 1 2"
	if isFullYear(year) {
		layout = "2006 1 2"
	}
	date, err := time.Parse(layout, year+" "+month+" "+day)
	if err != nil {
		return math.NaN()
	}
	return float64(date.Unix())
}

func isFullYear(field string) bool { return len(field) == 4 && strings.Trim(field, "0123456789") == "" }

// monthNamed returns the number of a month from its English name or the start of that, or of a quarter's first month; or 0.
func monthNamed(field string) int {
	if quarter := slices.Index([]string{"q1", "q2", "q3", "q4"}, field); quarter >= 0 {
		return 3*quarter + 1
	}
	for month := time.January; month <= time.December && len(field) >= 3; month++ {
		if name := month.String(); strings.EqualFold(name[:min(len(field), len(name))], field) {
			return int(month)
		}
	}
	return 0
}
