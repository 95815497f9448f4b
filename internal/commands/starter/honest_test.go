package starter

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// tableOf has a column for each of the names in headers.
func tableOf(rows int, headers string, columns ...cells) string {
	text := headers + "\n"
	for row := range rows {
		var line []string
		for _, column := range columns {
			line = append(line, column(row))
		}
		text += strings.Join(line, ",") + "\n"
	}
	return text
}

func checkLacks(t *testing.T, table string, o Options, unwanted string) {
	t.Helper()
	if got, err := netFor(t, table, o); err != nil || strings.Contains(got, unwanted) {
		t.Errorf("got the error %v, and want no %q in\n%s", err, unwanted, got)
	}
}

// daily spells days that follow each other at a stride, in a year and a half.
func daily(layout string, stride int) cells {
	return func(row int) string {
		return time.Date(2023, 1, 1+row*stride%541, row%24, 0, 0, 0, time.UTC).Format(layout)
	}
}

func everyFew(format string, rows int) cells {
	return func(row int) string { return fmt.Sprintf(format, row/rows) }
}

func TestTimesAndGroups(t *testing.T) {
	const sorted, shuffled = 1, 101
	iso := daily(time.DateOnly, shuffled)
	for _, test := range []struct {
		headers string
		columns []cells
		want    string // or "" for neither a time nor a group
	}{
		{"When", []cells{iso}, `time: "When"`},
		{"When", []cells{daily("1/2/06 3:04 PM", shuffled).but(7, "")}, `time: "When"`},
		{"joined,paid", []cells{iso, daily("2 Jan 2006", sorted)}, `time: "paid"`},
		{"date,clock", []cells{cycle("2024-01-01", "2024-01-02"), daily("15:04", sorted)}, `time: ["date", "clock"]`},
		{"created_ts", []cells{numbered("17000%05d")}, `time: "created_ts"`},
		{"day,month,year", []cells{daily("2", shuffled), daily("Jan", shuffled), daily("2006", shuffled)}, `time: ["year", "month", "day"]`},
		{"day,month,year", []cells{daily("2", sorted), daily("1", sorted), daily("2006", sorted)}, `input when time from ["year", "month", "day"]`},
		{"week,year", []cells{everyFew("%d", 4), everyFew("202%d", 100)}, "year: it dates the row"},
		{"step", []cells{everyFew("%d", 3)}, `time: "step"`},
		{"Order Date", []cells{iso.but(5, "soon")}, `line 7, column Order Date: "soon" is not a number, a date or a time of day; mend it`},
		{"birth_date", []cells{iso}, ""},
		{"year", []cells{cycle("2007", "2008", "2009")}, ""},
		{"hour", []cells{daily("15", sorted)}, ""},

		{"customerID", []cells{everyFew("C%d", 10)}, `group: "customerID"`},
		{"patient", []cells{everyFew("%d", 10)}, "patient: it groups the rows"},
		{"order_id", []cells{everyFew("A%d", 2)}, `group: "order_id"`},
		{"user,date", []cells{everyFew("u%d", 4), iso}, "time: \"date\",\n\t\tgroup: \"user\""},
		{"customerID", []cells{numbered("C%d")}, ""},
		{"store_id", []cells{everyFew("%d", 10)}, ""},
		{"user_age", []cells{everyFew("%d", 10)}, ""},
	} {
		table := tableOf(200, test.headers+",size,y", append(test.columns, measured, cycle("a", "b", "b"))...)
		if test.want != "" {
			check(t, table, Options{Target: "y"}, test.want)
			continue
		}
		checkLacks(t, table, Options{Target: "y"}, "time:")
		checkLacks(t, table, Options{Target: "y"}, "group:")
	}
	checkLacks(t, tableOf(200, "date,size,y", iso, measured, cycle("a", "b")), Options{Target: "y", Ignore: []string{"date"}}, "time:")
}

func TestLeaks(t *testing.T) {
	left := cycle("yes", "no", "no", "no")
	for _, test := range []struct {
		target, fee cells
		want        string
	}{
		{left, cycle("10", "", "", "", "25", "NA", "-", ""), `fee: it is filled almost only where the target is "yes"`},
		{left, cycle("moved", "", "", "", "", "", "", "", "price", "", "", "").but(1, "moved"), `fee: it is filled almost only where`},
		{left, cycle("", "3", "4", "5"), `fee: it is filled almost only where the target is "no"`},
		{left, cycle("", "3", "4", "5", "6", "3", "4", "5"), `fee: it is blank almost only where the target is "yes"`},
		{cycle("a", "b", "c"), cycle("1", "2", ""), `where the target is "a" or "b"`},
		{cycle("12.5", "0", "700", "0.0", "3", "0"), cycle("1", "", "2", ""), "where the target is not 0"},
		{numbered("9%03d.5", "%d.5"), cycle("1", "", "2", ""), "fee: whether it is filled all but tells the target"},

		{left, cycle("1", "2", ""), "input fee\n"},
		{left, cycle("1", "", "2", "", "", "", "3", ""), "input fee\n"},
		{left, cycle("").but(0, "1").but(4, "2"), "input fee\n"},
	} {
		check(t, tableOf(200, "size,fee,y", measured, test.fee, test.target), Options{Target: "y"}, test.want)
	}
}

func TestOnlyNoiseGetsAMargin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, test := range map[string]struct {
		target  func(a, b float64) string
		isNoise bool
	}{
		"a line":         {func(a, b float64) string { return fmt.Sprint(a + b + random.NormFloat64()) }, false},
		"a curve":        {func(a, _ float64) string { return fmt.Sprint(a * a) }, false},
		"an interaction": {func(a, b float64) string { return fmt.Sprint(a*b > 0) }, false},
		"skewed noise":   {func(_, _ float64) string { return fmt.Sprint(math.Exp(random.NormFloat64())) }, true},
		"a rare class":   {func(_, _ float64) string { return fmt.Sprint(random.IntN(10) == 0) }, true},
	} {
		table := "a,b,y\n"
		for range 100 {
			a, b := random.NormFloat64(), random.NormFloat64()
			table += fmt.Sprintf("%.3f,%.3f,%s\n", a, b, test.target(a, b))
		}
		if got, err := netFor(t, table, Options{Target: "y"}); err != nil || strings.Contains(got, "margin:") != test.isNoise {
			t.Errorf("%s: got %v and\n%s", name, err, got)
		}
	}
}

func TestARelationShowsInARareClass(t *testing.T) {
	for _, shift := range []float64{0, 1} {
		random := rand.New(rand.NewPCG(1, 2))
		table := []string{"a,b,y"}
		for row := range 5000 {
			a, b := random.NormFloat64(), random.NormFloat64()
			isRare := row%50 == 0
			if isRare {
				a += shift
			}
			table = append(table, fmt.Sprintf("%.3f,%.3f,%t", a, b, isRare))
		}
		got, err := netFor(t, strings.Join(table, "\n"), Options{Target: "y"})
		if err != nil || strings.Contains(got, "margin:") != (shift == 0) {
			t.Errorf("a shift of %v: got %v and\n%s", shift, err, got)
		}
	}
}

func TestRowsThatShareAGroupAndATargetCountOnce(t *testing.T) {
	random, table := rand.New(rand.NewPCG(1, 2)), "customer,age,y\n"
	for customer := range 40 {
		table += strings.Repeat(fmt.Sprintf("c%d,%d,%d\n", customer, random.IntN(80), random.IntN(2)), 10)
	}
	check(t, table, Options{Target: "y"}, "margin: 80")
}

// The source and the package of a wide table must not have a name for each column.
func TestAWideTableGetsFewInputs(t *testing.T) {
	headers, columns := "y", []cells{cycle("a", "b", "b")}
	for i := range 300 {
		headers += fmt.Sprintf(",gene %dx,variant %dx", i, i)
		columns = append(columns, measured, cycle("AA", "AG"))
	}
	table := tableOf(10, headers+",sex", append(columns, cycle("f", "m"))...)
	check(t, table, Options{Target: "y"}, `input quantities [300] from ["gene 0x", "gene 1x",`)
	check(t, table, Options{Target: "y"}, `input categories [300] category("AA", "AG") from ["variant 0x",`)
	check(t, table, Options{Target: "y"}, "features = concat(numbers, flatten(one_hot(categories)), one_hot(sex))")
}
