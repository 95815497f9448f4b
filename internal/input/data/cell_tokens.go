package data

import (
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/tokens"
)

// isText reports whether a table holds a variable as text, which the net takes as bytes, tokens or words.
func isText(v *ir.Variable) bool { return v.IsText() || v.Text != nil || v.Raw.Kind == ir.WordsKind }

// areOfOneText reports whether two variables are the tokens of a text and their types.
func areOfOneText(a, b *ir.Variable) bool { return a != b && a.Text != nil && a.Text == b.Text }

// textEncoder runs the code that a generated package does.
type textEncoder struct {
	tokens.Input
	tokens, types []int32
}

func newTextEncoder(v *ir.Variable) *textEncoder {
	t := v.Text
	e := &textEncoder{Input: tokens.Input{Tokenizer: tokens.Open(t.Tables), Longest: t.Bound(), Prefix: t.Prefix, Trims: t.Trims}}
	if t.TakesTokens {
		e.Longest = math.MaxInt // as in Go, too many are an error
	}
	return e
}

// add takes the one or two texts of a row.
func (e *textEncoder) add(to *Column, t *Table, places []int) (place int, err error) {
	for _, place := range places {
		if !utf8.ValidString(t.row[place]) {
			return place, NotUTF8(t.row[place])
		}
	}
	e.tokens, e.types = e.Encode(e.tokens, e.types, ints.Pick(t.row, places)...)
	switch v := to.Variable; {
	case len(e.tokens) == 0 || len(e.tokens) > to.Width():
		return places[0], fmt.Errorf("the text has %d tokens, but %s takes 1 to %d", len(e.tokens), v.Name, to.Width())
	case v.IsTokens():
		to.addClasses(e.tokens)
	default:
		to.addClasses(e.types)
	}
	return 0, nil
}
