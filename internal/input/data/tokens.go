package data

import (
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/tokens"
)

// isText reports whether a table holds a variable as text, which the net takes as bytes or as tokens.
func isText(v *ir.Variable) bool { return v.IsText() || v.Text != nil }

// areOfOneText reports whether two variables are the tokens of a text and their types.
func areOfOneText(a, b *ir.Variable) bool { return a != b && a.Text != nil && a.Text == b.Text }

// textEncoder runs the code that a generated package does.
type textEncoder struct {
	tokens.Input
	tokens, types []int32
}

// newTextEncoder returns nil for a variable that has no tokenizer.
func newTextEncoder(v *ir.Variable) *textEncoder {
	t := v.Text
	if t == nil {
		return nil
	}
	e := &textEncoder{Input: tokens.Input{Tokenizer: tokens.Open(t.Tables), Longest: t.Bound(), Prefix: t.Prefix, Trims: t.Trims}}
	if t.TakesTokens {
		e.Longest = math.MaxInt // as in Go, too many are an error
	}
	return e
}

// addTokens appends to the column of the i'th variable, from the one or two texts of a row.
func (c *cells) addTokens(i int, column *Column, row []string) error {
	var texts []string
	for _, place := range c.places[i] {
		if !utf8.ValidString(row[place]) {
			return c.explain(NotUTF8(row[place]), place)
		}
		texts = append(texts, row[place])
	}
	e, v := c.texts[i], column.Variable
	e.tokens, e.types = e.Encode(e.tokens, e.types, texts...)
	if len(e.tokens) == 0 || len(e.tokens) > column.Width() {
		return c.explain(fmt.Errorf("the text has %d tokens, but %s takes 1 to %d", len(e.tokens), v.Name, column.Width()), c.places[i][0])
	}
	classes := e.types
	if v.IsTokens() {
		classes = e.tokens
	}
	values := column.AddRow([]int{len(classes)})
	for k, class := range classes {
		values[k] = float32(class)
	}
	return nil
}
