package data

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/internal/spelling"
	"github.com/netc/netc/ir"
	rt "github.com/netc/netc/runtime"
)

// classes finds the named classes of a variable, in one column.
type classes struct {
	rt.Classes
	variable *ir.Variable

	// A class such as NA takes the missing values, unless the column turns out to have both the name and those.
	standIn           int // or -1
	hasName, hasOther bool
}

// newClasses returns nil if the variable's classes have no names.
func newClasses(v *ir.Variable) *classes {
	if len(v.Names) == 0 {
		return nil
	}
	c := &classes{Classes: rt.Classes{Names: v.Names, Variants: spelling.Variants(v.Names)}, variable: v, standIn: -1}
	if blank := c.Find("", v.IsLabel()); len(blank) == 1 && !rt.IsMissingMark(v.Names[blank[0]]) {
		c.standIn = blank[0]
	}
	return c
}

// Fold drops what differs between spellings of one class in a file.
func Fold(name string) string { return rt.Fold(spelling.OneForm(unguard(name))) }

// find returns the index of a class, or missing if the variable allows that.
func (c *classes) find(name string) (float32, error) {
	v := c.variable
	matches := c.Find(name, v.IsLabel())
	if matches == nil {
		matches = c.Named(unguard(name))
	}
	switch {
	case len(matches) == 1 && matches[0] == c.standIn:
		return float32(c.standIn), c.noteStandIn(name)
	case len(matches) == 1:
		return float32(matches[0]), nil
	case len(matches) > 1:
		return 0, fmt.Errorf("%s could be the class %s or %s", Quote(name), Quote(v.Names[matches[0]]), Quote(v.Names[matches[1]]))
	case !utf8.ValidString(name):
		return 0, NotUTF8(name)
	case !IsMissingNumber(name):
		return 0, c.lacks(Tidy(name), c.whyUnknown(name))
	case allowsMissing(v):
		return missing, nil
	}
	return 0, c.lacks(MissingClass, fmt.Sprintf("the value is missing (%q)", strings.TrimSpace(name)))
}

func (c *classes) noteStandIn(name string) error {
	if c.Named(name) != nil {
		c.hasName = true
	} else {
		c.hasOther = true
	}
	if c.hasName && c.hasOther {
		return c.lacks(MissingClass, fmt.Sprintf("%s has both the class %s and missing values, which would be taken for it",
			c.variable.Name, Quote(c.Names[c.standIn])))
	}
	return nil
}

func (c *classes) whyUnknown(name string) string {
	const slips = 2
	v := c.variable
	folded := Fold(name)
	for _, near := range v.Names {
		if len(folded) > 2*slips && len(folded) <= len(near)+slips && levenshtein.ComputeDistance(folded, Fold(near)) <= slips {
			return fmt.Sprintf("%s is not a class of %s; did you mean %s?", Quote(name), v.Name, Quote(near))
		}
	}
	return fmt.Sprintf("%s is not a class of %s, which has %s", Quote(name), v.Name, Quote(v.Names...))
}

// areNumerals reports whether every name is a whole number, so that a number in a tensor is a name and not an index.
func (c *classes) areNumerals() bool {
	return !slices.ContainsFunc(c.variable.Names, func(name string) bool {
		_, err := strconv.Atoi(Fold(name))
		return err != nil && !IsMissing(name)
	})
}

// newClassError is for classes that the data have and the net lacks.
type newClassError struct {
	cause   string // of the first
	classes []newClass
}

type newClass struct{ variable, name string }

func (c *classes) lacks(name, cause string) error {
	return &newClassError{cause, []newClass{{c.variable.Name, name}}}
}

// add takes in another class, unless it is only another spelling.
func (e *newClassError) add(c newClass) {
	if !slices.ContainsFunc(e.classes, func(known newClass) bool { return known.variable == c.variable && Fold(known.name) == Fold(c.name) }) {
		e.classes = append(e.classes, c)
	}
}

func (e *newClassError) Error() string {
	names := map[string][]string{}
	for _, c := range e.classes {
		names[c.variable] = append(names[c.variable], dsl.Quote(Plain(c.name)))
	}
	text := e.cause + "\n\tcorrect the data, or add these classes in the net's source and train it again:"
	for _, variable := range slices.Sorted(maps.Keys(names)) {
		text += fmt.Sprintf("\n\t%s class(…, %s)", variable, strings.Join(names[variable], ", "))
	}
	return text
}
