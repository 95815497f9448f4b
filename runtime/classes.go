package runtime

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
)

// Classes names the values of a generated type, which count from 1 so that 0 can mean "not set".
type Classes struct {
	Type     string
	Names    []string
	Variants []Variant

	indexed       sync.Once
	exact, folded map[string][]int
	forMissing    []int // the class whose name most surely says "missing", if there is one
}

// Variant is another of Unicode's forms of a name.
type Variant struct {
	Text  string
	Class int // the index of the name
}

func (c *Classes) index() {
	c.exact = make(map[string][]int, len(c.Names))
	c.folded = make(map[string][]int, len(c.Names))
	// pandas reads None as missing, and writes it back as a blank.
	surest := MissingRank("None") + 1
	for i, name := range c.Names {
		c.exact[name] = []int{i}
		c.folded[Fold(name)] = append(c.folded[Fold(name)], i)
		if ranksBefore(name, surest) {
			surest = MissingRank(name)
			c.forMissing = c.exact[name]
		}
	}
	for _, v := range c.Variants {
		c.folded[Fold(v.Text)] = append(c.folded[Fold(v.Text)], v.Class)
	}
}

// Named returns the index of each name that some text could be a spelling of. An exact match is the only one.
func (c *Classes) Named(text string) []int {
	c.indexed.Do(c.index)
	if match := c.exact[text]; match != nil {
		return match
	}
	if match := c.exact[strings.TrimSpace(text)]; match != nil {
		return match
	}
	var room [foldRoom]byte
	return c.folded[string(appendFolded(room[:0], text))]
}

// Find is Named, except that a missing value goes to the class that takes those.
// For a label, a name such as NA does not take them: an example is better left out than given the wrong answer.
func (c *Classes) Find(text string, isLabel bool) []int {
	if matches := c.Named(text); matches != nil || !MayBeMissing(text) {
		return matches
	}
	if c.forMissing == nil || isLabel && !IsMissingMark(c.Names[c.forMissing[0]]) {
		return nil
	}
	return c.forMissing
}

// Name returns the name of a class, or its type and number if there is no such class.
func (c *Classes) Name(class int32) string {
	if class < 1 || int(class) > len(c.Names) {
		return c.Type + "(" + strconv.Itoa(int(class)) + ")"
	}
	return c.Names[class-1]
}

// Marshal returns the name of a class, or no text for one that is not set.
func (c *Classes) Marshal(class int32) ([]byte, error) {
	switch {
	case class == 0:
		return nil, nil
	case class < 0 || int(class) > len(c.Names):
		return nil, fmt.Errorf("%s is not a class", c.Name(class))
	}
	return []byte(c.Name(class)), nil
}

// Unmarshal sets class to the one that some text spells. No text leaves it not set, unless a class takes missing values.
func (c *Classes) Unmarshal(class *int32, text []byte) error {
	found, err := c.parse(string(text), false)
	if err == nil {
		*class = found
	}
	return err
}

func (c *Classes) parse(text string, isLabel bool) (int32, error) {
	const listed = 20
	switch matches := c.Find(text, isLabel); {
	case len(matches) == 1:
		return int32(matches[0] + 1), nil
	case len(matches) > 1:
		return 0, fmt.Errorf("%q could be the class %q or %q", text, c.Names[matches[0]], c.Names[matches[1]])
	case text == "":
		return 0, nil
	case len(c.Names) > listed:
		return 0, fmt.Errorf("%q is none of the %d classes of %s", text, len(c.Names), c.Type)
	}
	return 0, fmt.Errorf("%q is not a class of %s, which are %q", text, c.Type, c.Names)
}
