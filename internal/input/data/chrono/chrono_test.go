package chrono

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func ranksOf(columns ...[]string) ([]int64, error) {
	var read []*Column
	for _, cells := range columns {
		c := &Column{Name: "when"}
		for _, cell := range cells {
			if err := c.Add(cell); err != nil {
				return nil, err
			}
		}
		read = append(read, c)
	}
	return Ranks(read)
}

func TestEverySpellingGivesTheSameOrder(t *testing.T) {
	const day, month = 24 * time.Hour, 31 * 24 * time.Hour
	start := time.Date(1998, 11, 1, 0, 0, 0, 0, time.UTC)
	for step, layouts := range map[time.Duration][]string{
		37 * time.Minute: {
			time.RFC3339Nano, time.DateTime, time.ANSIC, time.UnixDate, time.RFC822, time.RFC850, time.RFC1123, time.RFC1123Z,
			"2006-01-02 15:04:05.000 -0700 MST", "Jan 2, 2006 at 3:04 PM", "02/Jan/2006:15:04:05 -0700", "20060102 15:04", "200601021504",
		},
		17*day + time.Hour: {
			time.DateOnly, "2006/1/2", "1/2/2006", "1/2/06 3:04pm", "02.01.2006", "2.1.06", "02-01-2006 15:04", "06-01-02", "2-Jan-06",
			"Monday, January 2, 2006", "2 January 2006", "20060102", "2006年1月2日",
		},
		month: {"2006-01", "01/2006", "Jan 2006", "Jan-06", "2006 January"},
	} {
		for _, layout := range layouts {
			var cells []string
			var want []int64
			for _, rank := range rand.New(rand.NewPCG(1, 2)).Perm(38) {
				moment := start.Add(time.Duration(rank) * step)
				cells, want = append(cells, moment.Format(layout)), append(want, int64(rank))
			}
			if got, err := ranksOf(cells); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s: got the ranks %v (%v), want %v", layout, got, err, want)
			}
		}
	}
}

func TestRanks(t *testing.T) {
	for _, test := range []struct {
		columns [][]string
		want    []int64
	}{
		{[][]string{{"2011", "2010", "2010", "2010"}, {"Jan", "October", "feb", "Feb"}}, []int64{2, 1, 0, 0}},
		{[][]string{{"1700000031", "", "1700000001", "NA"}}, []int64{2, 0, 1, 0}},
		{[][]string{{"2024-03-01T01:00+02:00", "2024-02-29T23:30Z", "2024-02-29T20:00-0500"}}, []int64{0, 1, 2}},
		{[][]string{{"12:10 AM", "12:05 pm", "9:00 a.m."}}, []int64{0, 2, 1}},
		{[][]string{{"2024Q1", "Q4 2023", "2023-Q2"}}, []int64{2, 1, 0}},
		{[][]string{{"March 3rd, 2024", "1st of March 2024"}}, []int64{1, 0}},
		{[][]string{{"01/11/2024", "01/12/2024", "02/01/2024"}}, []int64{0, 1, 2}},
		{[][]string{{"11/01/2024", "12/01/2024", "01/02/2024"}}, []int64{0, 1, 2}},
		{[][]string{{"03/01/2024", "01/01/2024", "02/01/2024"}}, []int64{2, 0, 1}},
	} {
		if got, err := ranksOf(test.columns...); err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%q: got the ranks %v (%v), want %v", test.columns, got, err, test.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, cells := range map[string][]string{
		`"soon" is not a number, a date`:       {"2024-01-31", "soon"},
		`"2024-02-30" is not`:                  {"2024-02-30"},
		`"01/13/2024" has its day, month`:      {"13/01/2024", "01/13/2024"},
		"both numbers and dates":               {"2024-01-31", "45322"},
		"start with the day or with the month": {"01/02/2024", "02/01/2024", "01/01/2024", "03/03/2024"},
	} {
		if _, err := ranksOf(cells); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got the error %v, want %s", cells, err, want)
		}
	}
}
