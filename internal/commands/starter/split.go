package starter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/internal/input/data/chrono"
)

// This file finds the columns that decide which rows are held out: their time, and their group.

// fewestKeys is how many different times or groups it takes for a tenth of them to validate.
const fewestKeys = 10

var (
	dateWords  = strings.Fields("date datetime timestamp datum fecha")
	epochWords = strings.Fields("ts time unix epoch at")
	// These dates describe a row, and do not say when it came about.
	traitWords = strings.Fields("birth birthday birthdate born dob built expiry expiration expires")

	// timeUnits has the names of each part of a time, from the largest.
	timeUnits = [][]string{
		{"year", "yr"}, {"quarter"}, {"month", "mnth"}, {"week"}, {"day"}, {"hour", "hr"}, {"minute"}, {"second"},
		{"time", "t", "timestamp", "step", "period"},
	}

	// memberWords name those who give several rows, and of whom a net in use meets new ones.
	memberWords = strings.Fields(`customer cust client user patient subject participant person individual member student
		employee player speaker driver household account session visitor`)
)

func (p *profile) mentions(some []string) bool {
	return slices.ContainsFunc(p.words, func(word string) bool { return slices.Contains(some, word) })
}

// timeUnit returns the index of the unit that ends a column's name, or -1.
func (p *profile) timeUnit() int { return slices.IndexFunc(timeUnits, p.endsWith) }

func (p *profile) isNamedLikeTime() bool {
	return p.mentions(dateWords) || p.mentions(epochWords) || p.timeUnit() >= 0
}

func (p *profile) isMostlyFilled() bool { return 20*p.blank <= p.rows }

// chooseTime returns the columns that hold the time of a row, if any do.
func chooseTime(columns []*profile) ([]*profile, error) {
	columns = slices.DeleteFunc(slices.Clone(columns), func(p *profile) bool { return !p.isMostlyFilled() || p.mentions(traitWords) })
	readable := slices.DeleteFunc(slices.Clone(columns), func(p *profile) bool { return p.whyNoTime() != nil })
	for _, candidate := range slices.Concat(dateCandidates(readable), partCandidates(readable)) {
		if ranks := sampledRanks(candidate); ranks != nil && slices.Max(ranks)+1 >= fewestKeys {
			return candidate, nil
		}
	}
	// To hold out rows at random instead would flatter the net.
	for _, p := range columns {
		if err := p.whyNoTime(); err != nil && p.mentions(dateWords) && len(p.values) >= fewestKeys && p.holdsDates() {
			return nil, toMend(err)
		}
	}
	return nil, nil
}

func (p *profile) whyNoTime() error {
	if err := p.order.Check(); err != nil && p.badOrder == nil {
		return fmt.Errorf("column %s: %w", data.Plain(p.header), err)
	}
	return p.badOrder
}

// dateCandidates offers each column of dates, alone and then with a time of day. Those by which the rows are sorted come first.
func dateCandidates(columns []*profile) [][]*profile {
	clock := slices.IndexFunc(columns, func(p *profile) bool { return !p.order.HasDates() && !p.isNumeric() && p.holdsDates() })
	var sorted, unsorted [][]*profile
	for _, p := range columns {
		isDated := p.order.HasDates() || p.isNumeric() && p.holdsSerialDates()
		if !isDated {
			continue
		}
		offers := [][]*profile{{p}}
		if clock >= 0 {
			offers = append(offers, []*profile{p, columns[clock]})
		}
		if p.order.IsSorted() {
			sorted = append(sorted, offers...)
		} else {
			unsorted = append(unsorted, offers...)
		}
	}
	return append(sorted, unsorted...)
}

// partCandidates offers columns such as year and month, or order_year and order_month. Without a year they could as well
// describe a row, like the hour of a meal, so then the rows must be sorted by them.
func partCandidates(columns []*profile) (candidates [][]*profile) {
	var prefixes []string
	parts := map[string][]*profile{}
	for _, p := range columns {
		if p.timeUnit() < 0 || p.mentions([]string{"of", "per"}) {
			continue
		}
		prefix := strings.Join(p.words[:len(p.words)-1], " ")
		if parts[prefix] == nil {
			prefixes = append(prefixes, prefix)
		}
		parts[prefix] = append(parts[prefix], p)
	}
	for _, prefix := range prefixes {
		some := parts[prefix]
		slices.SortStableFunc(some, func(a, b *profile) int { return a.timeUnit() - b.timeUnit() })
		hasYear := some[0].timeUnit() == 0 && (prefix == "" || len(some) > 1)
		if hasYear || slices.IsSorted(sampledRanks(some)) {
			candidates = append(candidates, some)
		}
	}
	return candidates
}

// areDateParts recognises a date with its time of day, and a year, a month and so on with no unit left out.
func areDateParts(time []*profile) bool {
	units := []string{"year", "month", "day", "hour", "minute", "second"}
	isUnit := func(p *profile, unit string) bool { return p.timeUnit() >= 0 && timeUnits[p.timeUnit()][0] == unit }
	return time[0].order.HasDates() || slices.EqualFunc(time, units[:min(len(time), len(units))], isUnit)
}

// calendarParts returns the parts of a date that say which one it is, unlike the month or the hour, which say what it is like.
func calendarParts(time []*profile) []*profile {
	if len(time) < 2 || time[0].timeUnit() != 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(time), func(p *profile) bool { return p != time[0] && !p.endsWith([]string{"day"}) })
}

// sampledRanks orders the sampled rows by some columns, or returns nil if they cannot be.
func sampledRanks(columns []*profile) []int64 {
	var read []*chrono.Column
	for _, p := range columns {
		column := &chrono.Column{}
		for _, cell := range p.sampled {
			_ = column.Add(cell) // the whole column has passed
		}
		read = append(read, column)
	}
	ranks, _ := chrono.Ranks(read)
	return ranks
}

// subject returns what a column may identify: user for userID and user_name, but age for user_age.
func (p *profile) subject() string {
	name := p.words
	if len(name) > 1 && (p.isNamedLikeCode() || p.endsWith([]string{"name"})) {
		name = name[:len(name)-1]
	}
	if len(name) == 0 {
		return ""
	}
	last := name[len(name)-1]
	return cmp.Or(strings.TrimSuffix(last, "id"), last)
}

func (p *profile) isNamedLikeMember() bool {
	subject := p.subject()
	return slices.Contains(memberWords, subject) || subject == "id" || subject == "group" && len(p.words) <= 2 && p.words[0] == subject
}

func (p *profile) isNamedLikeGroup() bool { return p.isNamedLikeMember() || p.endsWith([]string{"id"}) }

// chooseGroup returns a column that says which rows belong together, or nil. One that is not named for a member, such as
// store_id, is a group only if each value has too few rows to learn from, as those of order_id do.
func chooseGroup(columns []*profile) *profile {
	const enoughRows = 5
	var other *profile
	for _, p := range columns {
		if !p.isNamedLikeGroup() || p.hasFractions || len(p.values) < fewestKeys || !p.recurs() {
			continue
		}
		if p.isNamedLikeMember() {
			return p
		}
		if other == nil && p.rowsPerValue() < enoughRows {
			other = p
		}
	}
	return other
}

// recurs reports whether values come again in more than a stray row.
func (p *profile) recurs() bool { return p.rowsPerValue() >= 1.05 }

// rowsPerValue is that of the remembered values, which come first and so lean to the common ones.
func (p *profile) rowsPerValue() float64 {
	rows := 0
	for _, t := range p.values {
		rows += t.count
	}
	return float64(rows) / float64(len(p.values))
}
