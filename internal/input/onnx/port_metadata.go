package onnx

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

// meaning is what netc's own export has recorded of an input or an output.
type meaning struct {
	count   int // of its classes, or 0
	names   []string
	isByte  bool
	medium  string // an image or audio, as the source spells it
	column  string
	columns []string // of each element
}

// imageConversion matches what ir.Image prints. The front end checks its numbers against the input's shape.
var imageConversion = regexp.MustCompile(`^image\(((resize: \d+, )?crop: (true|false)|letterbox: [-.e\d]+), range: \[[-+.e\d]+, [-+.e\d]+\]\)$`)

// audioConversion matches what ir.Audio prints.
var audioConversion = regexp.MustCompile(`^audio\(rate: \d+, cut: (true|false)\)$`)

// meaningOf reads a port's metadata. Any tool may have written that, or changed the graph since.
func (c *converter) meaningOf(p *port) (m meaning) {
	read := func(key, expected string, accept func(text string) bool) {
		key = "netc." + key + "." + p.name
		if text, ok := c.metadata[key]; ok && !accept(text) {
			panic(term.Refusef("the metadata %q must be %s; correct or remove it", key, expected))
		}
	}
	read("count", "the number of classes of a tensor of integers", func(text string) bool {
		m.count, _ = strconv.Atoi(text)
		if text == "byte" {
			m.count = 1 << 8
			m.isByte = true
		}
		return m.count > 0 && !p.kind.IsFloat()
	})
	if p.declared != nil || m.count > 0 { // or else the names are a target's
		read("classes", "a JSON list with a different name for each class of a tensor of integers", func(text string) bool {
			if json.Unmarshal([]byte(text), &m.names) != nil || m.count > 0 && m.count != len(m.names) {
				return false
			}
			m.count = len(m.names)
			return !p.kind.IsFloat() && areDifferent(m.names) && areLines(m.names)
		})
	}
	read("image", "an image conversion for a floating-point input", func(text string) bool {
		m.medium = text
		return p.kind.IsFloat() && imageConversion.MatchString(text)
	})
	read("audio", "a conversion of sound for a floating-point input", func(text string) bool {
		m.medium = text
		return p.kind.IsFloat() && audioConversion.MatchString(text)
	})
	read("from", "one line of text", func(text string) bool {
		m.column = text
		return isLine(text)
	})
	read("from_each", "a JSON list of the names of columns", func(text string) bool {
		return json.Unmarshal([]byte(text), &m.columns) == nil && areLines(m.columns)
	})
	return m
}

// isLine reports whether text is not empty, and a string of the language can hold it.
func isLine(text string) bool {
	return text != "" && utf8.ValidString(text) && !strings.Contains(text, "\n")
}

func areLines(texts []string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return !isLine(text) })
}

// restore makes classes of an output that was, where the compiler can show that this changes no value.
func (m meaning) restore(x *term.Term) *term.Term {
	switch {
	case m.count == 0 || m.count > ir.MaxElements:
		return x
	case m.names != nil:
		return x.Call("as_class_if_known", x.Shape, nameList(m.names))
	}
	return x.Call("as_class_if_known", x.Shape, term.Int("", m.count))
}
