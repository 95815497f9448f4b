package runtime

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// This file says how people and their tools spell a time. netc reads tables by it, and packages JSON.

// DateOrder is how the numbers of a date follow each other. 01-02-03 is a date in each.
type DateOrder string

// The orders.
const (
	UnknownOrder DateOrder = ""
	DayFirst     DateOrder = "dmy"
	MonthFirst   DateOrder = "mdy"
	YearFirst    DateOrder = "ymd"
)

// ErrAmbiguous is what an error wraps if some text could be read in two ways.
var ErrAmbiguous = errors.New("could be read in two ways")

// ParseTime reads a date, perhaps with a time of day, or a Unix time. Text that names no offset is in UTC.
// The order counts only if the text is numbers that need one; the result then has the order that it was read in.
func ParseTime(text string, order DateOrder) (time.Time, DateOrder, error) {
	text = strings.TrimFunc(text, IsGap)
	if t, ok := parseUsualTime(text); ok {
		return t, UnknownOrder, nil
	}
	date, clock, _ := cutClock(strings.ToLower(strings.Map(narrow, text)))
	fields := dateFields(date)
	orders, isShown := possibleOrders(fields, date)
	if order != UnknownOrder && !isShown {
		orders = []DateOrder{order}
	}
	var found []time.Time
	var used DateOrder
	for _, o := range orders {
		t, ok := readDate(fields, o, clock)
		switch {
		case ok && isShown:
			return t, UnknownOrder, nil
		case ok:
			found = append(found, t)
			used = o
		}
	}
	switch {
	case len(found) == 1:
		return found[0], used, nil
	case len(found) == 0 && order != UnknownOrder && !isShown:
		return time.Time{}, UnknownOrder, fmt.Errorf("%.60q is not a date in the order %q", text, order)
	case len(found) == 0:
		return time.Time{}, UnknownOrder, fmt.Errorf("%.60q is not a date; write it as 2024-01-31 or 2024-01-31 14:05", text)
	}
	if other := slices.IndexFunc(found, func(t time.Time) bool { return !t.Equal(found[0]) }); other >= 0 {
		return time.Time{}, UnknownOrder, fmt.Errorf(`%q %w, as %s or %s; write it so, or declare time(order: "dmy"), "mdy" or "ymd"`,
			text, ErrAmbiguous, found[0].Format(time.DateOnly), found[other].Format(time.DateOnly))
	}
	return found[0], UnknownOrder, nil
}

// IsMissingTime adds pandas' spelling to those of a missing number.
func IsMissingTime(text string) bool { return MayBeMissing(text) || text == "NaT" }

// parseUsualTime is the quick way through what programs write.
func parseUsualTime(text string) (time.Time, bool) {
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		// Unix times from 1973 to 2286, which no compact date is.
		switch digits, _, _ := strings.Cut(text, "."); {
		case strings.Trim(digits, "0123456789") != "":
		case len(digits) == 9 || len(digits) == 10:
			return time.UnixMicro(int64(number * 1e6)).UTC(), true
		case len(digits) == 13 || len(digits) == 12 && digits > "21":
			return time.UnixMilli(int64(number)).UTC(), true
		}
	}
	for _, layout := range [...]string{time.DateOnly, time.DateTime, time.RFC3339} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// timePatterns are compiled on demand, so that a program that reads no time links no regexp.
type timePatterns struct {
	compiled                      sync.Once
	clock, field, filler, compact *regexp.Regexp
}

var sharedTimePatterns timePatterns

func patternsOfTime() *timePatterns {
	p := &sharedTimePatterns
	p.compiled.Do(func() {
		p.clock = regexp.MustCompile(`(?:^|[\s:t])([01]?\d|2[0-4]):([0-5]\d)(?::((?:[0-5]\d|60)(?:[.,]\d+)?))?[\s\pZ]*(?:([ap])\.?m\b\.?)?\s*` +
			`(?:z|utc|gmt|[a-z]{1,3}t\b)?\s*(?:([-+])(\d\d?):?(\d\d)?)?(?:\s+[a-z]{2,3}[tc]$)?`)
		p.field = regexp.MustCompile(`q[1-4]|\d+|\pL+`)
		p.filler = regexp.MustCompile(`^(st|nd|rd|th|of|at|[年月日년월일]|(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?)$`)
		p.compact = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)?z?)?\b`)
	})
	return p
}

// timeOfDay is a clock's reading, and its zone.
type timeOfDay struct {
	sinceMidnight time.Duration
	zone          *time.Location
}

// ParseClock reads a time of day alone, as the time since midnight in Greenwich.
func ParseClock(text string) (time.Duration, bool) {
	rest, clock, found := cutClock(strings.ToLower(text))
	return clock.on(1970, time.January, 1).Sub(time.Unix(0, 0)), found && len(dateFields(rest)) == 0
}

func (c timeOfDay) on(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 0, 0, 0, 0, c.zone).Add(c.sinceMidnight)
}

// cutClock takes a time of day out of some text. A zone that has only a name is ignored.
func cutClock(text string) (rest string, clock timeOfDay, found bool) {
	patterns := patternsOfTime()
	if m := patterns.compact.FindStringSubmatch(text); m != nil {
		text = strings.Join(m[1:4], "-") + " " + strings.Trim(strings.Join(m[4:], ":"), ":") + text[len(m[0]):]
	}
	match := patterns.clock.FindStringSubmatch(text)
	if match == nil {
		return text, timeOfDay{zone: time.UTC}, false
	}
	part := func(group int, unit string) time.Duration {
		value, _ := time.ParseDuration(strings.Replace(match[group], ",", ".", 1) + unit) // 0 for a part that is absent
		return value
	}
	const noon = 12 * time.Hour
	hour := part(1, "h")
	switch match[4] {
	case "a":
		hour %= noon
	case "p":
		hour = hour%noon + noon
	}
	offset := part(6, "h") + part(7, "m")
	if match[5] == "-" {
		offset = -offset
	}
	clock = timeOfDay{hour + part(2, "m") + part(3, "s"), time.FixedZone("", int(offset.Seconds()))}
	return strings.Replace(text, match[0], " ", 1), clock, true
}

// dateFields returns the numbers and the names in a date. A year or a month alone gets its first day.
func dateFields(date string) []string {
	patterns := patternsOfTime()
	fields := slices.DeleteFunc(patterns.field.FindAllString(date, -1), patterns.filler.MatchString)
	switch {
	case len(fields) == 1 && isFullYear(strings.TrimSpace(date)):
		return []string{fields[0], "1", "1"}
	case len(fields) == 2 && isFullYear(fields[0]):
		return append(fields, "1")
	case len(fields) == 2 && isFullYear(fields[1]):
		return []string{fields[1], fields[0], "1"}
	case len(fields) == 2 && MonthNamed(fields[0]) > 0:
		return []string{fields[0], "1", fields[1]}
	}
	return fields
}

// possibleOrders returns those to try. If the date shows its order, the first that fits is right.
func possibleOrders(fields []string, date string) (orders []DateOrder, isShown bool) {
	switch {
	case len(fields) != 3:
		return nil, true
	case isFullYear(fields[0]) || MonthNamed(fields[0]) > 0 || MonthNamed(fields[1]) > 0:
		return []DateOrder{DayFirst, MonthFirst, YearFirst}, true
	case strings.Contains(date, "-"): // hardly anyone puts a short year first without dashes
		return []DateOrder{DayFirst, MonthFirst, YearFirst}, false
	}
	return []DateOrder{DayFirst, MonthFirst}, false
}

func readDate(fields []string, order DateOrder, clock timeOfDay) (time.Time, bool) {
	field := func(letter byte) string { return fields[strings.IndexByte(string(order), letter)] }
	year, month, day := field('y'), field('m'), field('d')
	if number := MonthNamed(month); number > 0 {
		month = strconv.Itoa(number)
	}
	layout := "06 1 2"
	if isFullYear(year) {
		layout = "2006 1 2"
	}
	date, err := time.Parse(layout, year+" "+month+" "+day)
	return clock.on(date.Date()), err == nil
}

func isFullYear(field string) bool { return len(field) == 4 && strings.Trim(field, "0123456789") == "" }

// MonthNamed returns the number of a month from its English name or the start of that, or of a quarter's first month; or 0.
func MonthNamed(field string) int {
	if quarter := slices.Index([]string{"q1", "q2", "q3", "q4"}, strings.ToLower(field)); quarter >= 0 {
		return 3*quarter + 1
	}
	for month := time.January; month <= time.December && len(field) >= 3; month++ {
		if name := month.String(); strings.EqualFold(name[:min(len(field), len(name))], field) {
			return int(month)
		}
	}
	return 0
}
