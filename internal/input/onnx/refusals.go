package onnx

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/netc/netc/internal/input/onnx/term"
)

// refusals lists why a model cannot be imported. Nodes of one operator that have the same reason share a line.
type refusals struct {
	list  []*refusal
	count int
	needs needs
}

type refusal struct {
	what, reason string
	names        []string // the first few
	count        int
}

const (
	maxRefusals   = 100
	maxNamesShown = 5
)

// subject names an operator's node, an input or an output, as in `Conv "stem"`.
func subject(what, name string) string { return what + " " + strconv.Quote(name) }

func (r *refusals) add(subject, reason string) {
	what, name, _ := strings.Cut(subject, ` "`)
	r.count++
	i := slices.IndexFunc(r.list, func(known *refusal) bool { return known.what == what && known.reason == reason })
	if i < 0 && len(r.list) == maxRefusals {
		return
	}
	if i < 0 {
		i = len(r.list)
		r.list = append(r.list, &refusal{what: what, reason: reason})
	}
	r.list[i].count++
	if len(r.list[i].names) < maxNamesShown && name != "" {
		r.list[i].names = append(r.list[i].names, `"`+name)
	}
}

func (r *refusals) Error() string { return "it cannot be imported:" + r.lines() }

func (r *refusals) lines() string {
	text, shown := "", 0
	for _, item := range r.list {
		line := strings.TrimSpace(item.what + " " + strings.Join(item.names, ", "))
		shown += item.count
		if item.count > maxNamesShown {
			line += fmt.Sprintf(" and %d more", item.count-len(item.names))
		}
		text += "\n\t" + printable(line+": "+item.reason)
	}
	if shown < r.count {
		text += fmt.Sprintf("\n\tand %d more", r.count-shown)
	}
	return text
}

// printable keeps a file's text from acting on a terminal or ending a comment.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}

// attempt records a refusal, under the subject that it is of.
func (c *converter) attempt(subject string, action func()) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case term.Refusal:
			c.refusals.add(cmp.Or(subject, c.b.Origin), string(cause))
		case needsPin:
			c.refusals.add(subject, c.askForPins(cause))
		case runtime.Error: // operands that ONNX does not allow, and that nothing above has named
			c.refusals.add(subject, "its operands or attributes are not valid ("+cause.Error()+")")
		default:
			panic(cause)
		}
	}()
	c.b.Origin = subject
	action()
}

// askForPins notes the inputs that a value depends on, unless they are all that the net has, as a detector's picture is.
func (c *converter) askForPins(need needsPin) string {
	deciding, areAll := c.inputsNamed(need.inputs)
	if len(deciding) == 0 {
		return need.what + " must be known at import, but depends on an open size or on an operator that does not fold"
	}
	var names []string
	for _, p := range deciding {
		names = append(names, p.name)
	}
	reason := need.what + " must be known at import, but depends on the values of " + quote(names...)
	if !areAll {
		c.pins = append(c.pins, names...)
	}
	if !c.areSettings(need.inputs) {
		return reason
	}
	c.refusals.needs.pins = append(c.refusals.needs.pins, names...)
	return reason + ", which can be pinned"
}

// inputsNamed returns inputs by their names in the net, and whether it has no others.
func (c *converter) inputsNamed(netNames []string) (named []*port, areAll bool) {
	areAll = true
	for _, p := range c.inputs {
		if slices.Contains(netNames, p.netName) {
			named = append(named, p)
		} else if p.declared != nil {
			areAll = false
		}
	}
	return named, areAll
}

// areSettings reports whether some inputs are a few numbers beside the model's data, which a user would pin.
func (c *converter) areSettings(netNames []string) bool {
	inputs, areAll := c.inputsNamed(netNames)
	return !areAll && !slices.ContainsFunc(inputs, func(p *port) bool { return p.netShape.Len() > maxNumbersPinned })
}

// needsPin is the refusal of a value that must be known at import, but follows from inputs of the model.
type needsPin struct {
	what   string
	inputs []string // by their names in the net
}
