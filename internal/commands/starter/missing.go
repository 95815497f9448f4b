package starter

import (
	"cmp"
	"maps"
	"slices"

	"github.com/netc/netc/internal/input/data"
	rt "github.com/netc/netc/runtime"
)

// addBlank counts a cell that may stand for a missing value.
func (p *profile) addBlank(cell string) {
	if p.blanks == nil {
		p.blanks = map[string]int{}
	}
	p.blank++
	p.blanks[data.Tidy(cell)]++
}

// withWordsForMissing adds a class for each word, such as NA, that a column has beside a surer spelling of a missing value.
func (p *profile) withWordsForMissing(classes []class) []class {
	spellings := slices.SortedFunc(maps.Keys(p.blanks), func(a, b string) int {
		return cmp.Or(rt.MissingRank(a)-rt.MissingRank(b), p.blanks[b]-p.blanks[a], cmp.Compare(a, b))
	})
	for i, spelling := range spellings {
		switch rank := rt.MissingRank(spelling); {
		case p.isNumeric(), rt.IsMissingMark(spelling), rank == rt.MissingRank(spellings[0]):
		case rank == rt.MissingRank(spellings[i-1]):
			classes[len(classes)-1].count += p.blanks[spelling]
		default:
			classes = append(classes, class{spelling, p.blanks[spelling]})
		}
	}
	data.SortNames(classes, func(c class) string { return c.name })
	return classes
}
