package onnx

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime"
)

// labels is a tensor of strings, as indices into a list. As an input or an output of the net it is named classes.
type labels struct {
	indices tensor
	names   []string
}

func (labels) isValue() {}

// labelList returns a vector of strings.
func (c *converter) labelList(list [][]byte) labels {
	l := labels{indices: plain(c.b.Positions(ir.Dim{Size: len(list)}), int64Kind)}
	for _, name := range list {
		l.names = append(l.names, string(name))
	}
	return l
}

// indicesOf returns a tensor as it is, and the indices of labels.
func indicesOf(v value) tensor {
	if l, ok := v.(labels); ok {
		return l.indices
	}
	return v.(tensor)
}

// numbered returns names without their repeats, and the position among those of each.
func numbered(names []string) (distinct []string, positions []int) {
	found := map[string]int{}
	for _, name := range names {
		if _, known := found[name]; !known {
			found[name] = len(distinct)
			distinct = append(distinct, name)
		}
		positions = append(positions, found[name])
	}
	return distinct, positions
}

// withoutRepeats returns the same strings, as indices into a list that has each once.
func (c *converter) withoutRepeats(l labels) labels {
	names, positions := numbered(l.names)
	if len(names) == len(l.names) {
		return l
	}
	return labels{c.indexVector(positions).take(0, l.indices), names}
}

// classNames returns different strings as the names of classes. An empty one becomes a name that takes a table's blank cells.
func classNames(texts []string) []string {
	names := slices.Clone(texts)
	for i, name := range names {
		switch {
		case !utf8.ValidString(name) || printable(name) != name:
			panic(term.Refusef("the string %q cannot name a class", name))
		case name == "" && slices.Contains(texts, runtime.MissingClass):
			names[i] = "<NA>"
		case name == "":
			names[i] = runtime.MissingClass
		}
	}
	return names
}

// areDifferent reports whether there are names, and no two are the same.
func areDifferent(names []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) == max(len(names), 1)
}

// movesLabels lets an operator that only moves the elements of its first input take labels there.
func movesLabels(convert func(*node) tensor) conversion {
	return func(n *node) []value {
		if l, ok := n.labels(); ok {
			n.inputs[0] = l.indices
			return []value{labels{convert(n), l.names}}
		}
		return []value{convert(n)}
	}
}

// joinsLabels is movesLabels for an operator that moves the elements of all its inputs from one on.
func joinsLabels(first int, convert func(*node) tensor) conversion {
	return func(n *node) []value {
		var names []string
		for i := first; i < len(n.inputs); i++ {
			if l, ok := n.inputs[i].(labels); ok {
				n.inputs[i] = l.indices.cast(floatKind).by("+", float64(len(names))).as(int64Kind)
				names = append(names, l.names...)
			}
		}
		if names != nil {
			return []value{labels{convert(n), names}}
		}
		return []value{convert(n)}
	}
}

func (n *node) labels() (labels, bool) {
	if !n.has(0) {
		return labels{}, false
	}
	l, ok := n.inputs[0].(labels)
	return l, ok
}

// quote spells texts as strings of the language, with commas between.
func quote(texts ...string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = dsl.Quote(text)
	}
	return strings.Join(quoted, ", ")
}

// named returns indices as classes that are named by the labels.
func (l labels) named(x *term.Term) *term.Term {
	return x.Call("as_class", x.Shape, nameList(classNames(l.names)))
}

func nameList(names []string) term.Arg { return term.Source("", "["+quote(names...)+"]") }
