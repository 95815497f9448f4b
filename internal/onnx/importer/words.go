package importer

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/netc/netc/internal/onnx/term"
	"github.com/netc/netc/ir"
)

// words is a tensor of strings, as indices into a list. It serves the labels of a classifier, which become named classes.
type words struct {
	indices tensor
	names   []string
}

func (words) isValue() {}

// wordList returns a vector of different strings.
func (c *converter) wordList(list [][]byte) words {
	w := words{indices: plain(c.b.Positions(ir.Dim{Size: len(list)}), int64Kind)}
	for _, name := range list {
		w.names = append(w.names, string(name))
	}
	isOdd := func(name string) bool { return name == "" || !utf8.ValidString(name) || printable(name) != name }
	if len(slices.Compact(slices.Sorted(slices.Values(w.names)))) < max(len(list), 1) || slices.ContainsFunc(w.names, isOdd) {
		panic(term.Refusal("strings are supported only as a list of different, printable labels"))
	}
	return w
}

// movesWords lets an operator that only moves the elements of its first input take words there.
func movesWords(convert func(*node) tensor) conversion {
	return func(n *node) []value {
		if w, ok := n.words(); ok {
			n.inputs[0] = w.indices
			return []value{words{convert(n), w.names}}
		}
		return []value{convert(n)}
	}
}

func (n *node) words() (words, bool) {
	if !n.has(0) {
		return words{}, false
	}
	w, ok := n.inputs[0].(words)
	return w, ok
}

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `{`, `\{`)

// named returns indices as classes that have the words for their names.
func (w words) named(x *term.Term) *term.Term {
	quoted := make([]string, len(w.names))
	for i, name := range w.names {
		quoted[i] = `"` + escapes.Replace(name) + `"`
	}
	return x.Call("as_class", x.Shape, term.Source("", "["+strings.Join(quoted, ", ")+"]"))
}
