package starter

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/netc/netc/internal/input/data"
)

// This file sets aside the columns that have another part to play than that of a plain input, or none.

// roles has the columns that say when a row came about, and whose it is.
type roles struct {
	time   []*profile
	group  *profile   // or nil; in a forecast, it tells the series apart
	raters []*profile // the user and the item, or nil
}

// assignRoles gives the reason for each column that is no input whatever its values. It is "" for one that serves otherwise.
func (t *tablePlan) assignRoles(s *survey, ignore []string) (excluded map[*profile]string, err error) {
	if excluded, err = exclusions(s.columns, ignore); err != nil {
		return nil, err
	}
	excluded[s.target] = ""
	var rest []*profile
	for _, p := range s.columns {
		if _, isExcluded := excluded[p]; isExcluded {
			continue
		}
		if reason := s.leak(p, t.Classes == 0); reason != "" {
			excluded[p] = reason
		} else {
			rest = append(rest, p)
		}
	}
	if t.time, err = chooseTime(rest); err != nil {
		return nil, err
	}
	if t.Horizon == 0 && t.Classes == 0 && isSeries(rest, t.time) {
		t.Horizon = 1
		return excluded, nil
	}
	if t.Horizon > 0 {
		t.group, err = chooseSeries(rest, t.time)
		return excluded, err
	}
	t.raters = chooseRaters(rest, t.time, s.target)
	if t.raters != nil {
		return excluded, nil
	}
	t.group = chooseGroup(rest)
	if t.group != nil {
		excluded[t.group] = "it groups the rows, and new rows will come from new groups"
	}
	return excluded, nil
}

// joinTime makes one input of a time that is spread over columns. If they make no date, it excludes those that only count.
func (r *roles) joinTime(excluded map[*profile]string) (joined []input) {
	if len(r.time) < 2 {
		return nil
	}
	var times data.TimeSurvey
	var err error
	cells := make([]string, len(r.time))
	for row := 0; row < len(r.time[0].sampled) && err == nil; row++ {
		for i, p := range r.time {
			cells[i] = p.sampled[row]
		}
		err = times.Add(data.JoinTime(cells))
	}
	option, doubt := times.Option()
	if err != nil || doubt != nil || !areDateParts(r.time) {
		for _, p := range calendarParts(r.time) {
			excluded[p] = "it dates the row, and a net would learn the calendar by heart"
		}
		return nil
	}
	for _, p := range r.time {
		excluded[p] = ""
	}
	return []input{{columns: r.time, kind: moment, typed: withOption("time", option)}}
}

// exclusions gives the reason for each column that is left out whatever it holds.
func exclusions(columns []*profile, ignore []string) (map[*profile]string, error) {
	excluded := map[*profile]string{}
	headers := []string{}
	uses := map[string]int{}
	for _, p := range columns {
		headers = append(headers, p.header)
		uses[p.header]++
	}
	for _, name := range ignore {
		i := slices.Index(headers, data.Tidy(name))
		if i < 0 {
			i = slices.IndexFunc(headers, func(header string) bool { return data.Simplify(header) == data.Simplify(name) })
		}
		if i < 0 {
			return nil, fmt.Errorf("there is no column %s to ignore; the header has %s", data.Quote(name), data.Quote(headers...))
		}
		excluded[columns[i]] = "--ignore names it"
	}
	for _, p := range columns {
		switch {
		case excluded[p] != "":
		case p.header == "":
			excluded[p] = "it has no name"
		case uses[p.header] > 1:
			excluded[p] = "another column has the same name"
		case !utf8.ValidString(p.header):
			return nil, fmt.Errorf("the header's %w", data.NotUTF8(p.header))
		}
	}
	return excluded, nil
}
