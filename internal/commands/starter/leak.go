package starter

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/netc/netc/internal/input/data"
)

// This file finds columns that are filled in, or cleared, only once the target is known, such as the fee for leaving.

// outcomes counts the rows that have each value of the target.
type outcomes struct {
	numbers map[string]int // of the spellings, which index the rest
	names   []string
	rows    []int
}

// add returns the number of a value. Those beyond any that could be classes share one, unless they are 0.
func (o *outcomes) add(cell string) int {
	name := data.Fold(cell)
	if _, isKnown := o.numbers[name]; !isKnown && len(o.names) >= maxClasses && name != "0" {
		name = ""
	}
	number, isKnown := o.numbers[name]
	if !isKnown {
		number = len(o.names)
		o.numbers[strings.Clone(name)] = number
		o.names = append(o.names, strings.Clone(data.Plain(cell)))
		o.rows = append(o.rows, 0)
	}
	o.rows[number]++
	return number
}

// presence is what is known about the rows in which a column has no value.
type presence struct {
	absences map[int]int // by outcome
	relation correlation // of having a value with the target
}

func (p *presence) add(isPresent bool, a answer) {
	indicator := 1.0
	if !isPresent {
		indicator = 0
		p.absences[a.outcome]++
	}
	if a.isNumber {
		p.relation.add(indicator, a.value)
	}
}

// share is how many of the rows with some outcomes are marked, by having a value or else by lacking one.
type share struct {
	name         string
	marked, rows int
}

func (s *share) add(other share) {
	s.marked += other.marked
	s.rows += other.rows
}

func (s share) rate() float64 { return float64(s.marked) / float64(s.rows) }

// leak says how a column's presence gives the target away, if it does so more often than by chance among so many columns.
func (s *survey) leak(p *profile, isQuantity bool) string {
	const advice = ", so it can hardly be known beforehand"
	if len(p.presence.absences) == 0 {
		return ""
	}
	chance := 0.01 / float64(len(s.columns))
	for _, mark := range []string{"filled", "blank"} {
		if names := s.sharesOf(p, mark == "filled", isQuantity).told(chance); names != nil {
			return fmt.Sprintf("it is %s almost only where the target is %s%s", mark, strings.Join(names, " or "), advice)
		}
	}
	const closely, enough = 0.9, 30
	if r := &p.presence.relation; isQuantity && r.count >= enough && math.Abs(r.value()) > closely {
		return "whether it is filled all but tells the target" + advice
	}
	return ""
}

// shares has a share for each class of the target. A quantity has two: it is 0, or it is not.
type shares []share

func (s *survey) sharesOf(p *profile, marksPresence, isQuantity bool) shares {
	all := shares{{name: "0"}, {name: "not 0"}}
	zero := -1
	if number, occurs := s.outcomes.numbers["0"]; occurs {
		zero = number
	}
	if !isQuantity {
		all = nil
	}
	for outcome, rows := range s.outcomes.rows {
		some := share{data.Quote(s.outcomes.names[outcome]), p.presence.absences[outcome], rows}
		if marksPresence {
			some.marked = rows - some.marked
		}
		switch {
		case !isQuantity:
			all = append(all, some)
		case outcome == zero:
			all[0].add(some)
		default:
			all[1].add(some)
		}
	}
	return all
}

// told names the outcomes that the mark tells from the others, unless luck would do as much with more than some chance.
func (all shares) told(chance float64) (names []string) {
	const (
		common   = 0.25 // the least rate of the mark for an outcome that it tells
		complete = 0.9  // the same, if it tells only that the outcome is one of several
		strays   = 0.05 // the most that other outcomes may have: of the marks, and of that rate
	)
	var told, others share
	for _, s := range all {
		if s.rate() >= common {
			told.add(s)
			names = append(names, s.name)
		} else {
			others.add(s)
		}
	}
	switch {
	case told.rows == 0 || others.rows == 0, len(names) > 1 && told.rate() < complete:
		return nil
	case float64(others.marked) > strays*float64(told.marked), others.rate() > strays*told.rate():
		return nil
	case hypergeometric(told, others) > chance:
		return nil
	}
	return names
}

// hypergeometric is the chance that marks which fall at random divide just so.
func hypergeometric(a, b share) float64 {
	logWays := func(s share) float64 { return combin.LogGeneralizedBinomial(float64(s.rows), float64(s.marked)) }
	both := a
	both.add(b)
	return math.Exp(logWays(a) + logWays(b) - logWays(both))
}
