package parser

import (
	"strings"

	"github.com/netc/netc/dsl"
)

// Token is a name, a number, a string or a sign, for an editor to find its way by.
type Token struct {
	Text   string
	Offset int
	IsName bool
}

// End returns the offset after the token.
func (t Token) End() int { return t.Offset + len(t.Text) }

// FirstToken returns what text starts with, after any spaces.
func FirstToken(text string) Token {
	s := newScanner(&dsl.File{Text: text})
	token := s.next()
	return Token{token.Value, token.Pos.Offset, isName(&token)}
}

// LastStatement returns the tokens of the statement that text ends in, which are none if the next would start one.
// inCode is false if text ends inside a comment or a string.
func LastStatement(text string) (tokens []Token, inCode bool) {
	r := lineReader{scanner: newScanner(&dsl.File{Text: text})}
	l := r.read()
	for !l.end.EOF() {
		l = r.read()
	}
	inCode = true
	for _, token := range l.tokens {
		tokens = append(tokens, Token{token.Value, token.Pos.Offset, isName(&token)})
		rest := text[token.Pos.Offset:]
		if token.Type == stringToken && rest == token.Value {
			inCode = stringLength(rest+" ") == len(rest) // an open string would take the space in
		}
	}
	if n := len(r.comments); n > 0 && !strings.Contains(text[r.comments[n-1].Pos.Offset:], "\n") {
		inCode = false
	}
	return tokens, inCode
}
