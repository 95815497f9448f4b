package runtime

import (
	"fmt"
	"slices"
	"strconv"
)

// Classes names the values of a generated type, which count from 1 so that 0 can mean "not set".
type Classes struct {
	Type  string
	Names []string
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

// Unmarshal is the inverse of Marshal.
func (c *Classes) Unmarshal(class *int32, text []byte) error {
	const listed = 20
	found := slices.Index(c.Names, string(text))
	switch {
	case found >= 0 || len(text) == 0:
		*class = int32(found + 1)
		return nil
	case len(c.Names) > listed:
		return fmt.Errorf("%q is none of the %d classes of %s", text, len(c.Names), c.Type)
	}
	return fmt.Errorf("%q is not a class of %s, which are %q", text, c.Type, c.Names)
}
