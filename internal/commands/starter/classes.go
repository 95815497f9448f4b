package starter

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/netc/netc/internal/input/data"
)

// class is the cells of a column that differ at most in spelling.
type class struct {
	name  string
	count int
}

// classes joins the spellings that the readers take for one class, under the commonest. A lone letter keeps its case.
func (p *profile) classes() []class {
	spellings := slices.SortedFunc(maps.Keys(p.values), func(a, b string) int {
		return cmp.Or(p.values[b].count-p.values[a].count, cmp.Compare(a, b))
	})
	var classes []class
	index := map[string]int{}
	for _, spelling := range spellings {
		name := data.Tidy(spelling)
		key := data.Fold(spelling)
		if _, err := strconv.Atoi(key); err == nil {
			name = key
		} else if utf8.RuneCountInString(name) == 1 {
			key = name
		}
		if _, known := index[key]; !known {
			index[key] = len(classes)
			classes = append(classes, class{name: name})
		}
		classes[index[key]].count += p.values[spelling].count
	}
	data.SortNames(classes, func(c class) string { return c.name })
	return classes
}

func namesOf(classes []class) []string {
	names := make([]string, len(classes))
	for i, c := range classes {
		names[i] = c.name
	}
	return names
}

// singletons names the classes with one row. Their share of the rows estimates how often a new row has a new class.
func singletons(classes []class) []string {
	return namesOf(slices.DeleteFunc(slices.Clone(classes), func(c class) bool { return c.count > 1 }))
}

// areIndices reports whether the names are 0, 1, 2 and so on, which Go programs are better off with as plain numbers.
func areIndices(names []string) bool {
	for i, name := range names {
		if name != strconv.Itoa(i) {
			return false
		}
	}
	return true
}
