package importer

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/internal/onnx/term"
	"github.com/netc/netc/ir"
)

// labels is a tensor of strings, as indices into a list. It serves a classifier, whose output becomes named classes.
type labels struct {
	indices tensor
	names   []string
}

func (labels) isValue() {}

// labelList returns a vector of different strings.
func (c *converter) labelList(list [][]byte) labels {
	l := labels{indices: plain(c.b.Positions(ir.Dim{Size: len(list)}), int64Kind)}
	for _, name := range list {
		l.names = append(l.names, string(name))
	}
	isOdd := func(name string) bool { return name == "" || !utf8.ValidString(name) || printable(name) != name }
	if !areDifferent(l.names) || slices.ContainsFunc(l.names, isOdd) {
		panic(term.Refusal("strings are supported only as a list of different, printable labels"))
	}
	return l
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
	return x.Call("as_class", x.Shape, nameList(l.names))
}

func nameList(names []string) term.Arg { return term.Source("", "["+quote(names...)+"]") }
