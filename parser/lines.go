package parser

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/netc/netc/dsl"
)

// line is the tokens of one statement, which may cover several lines of text.
type line struct {
	tokens []lexer.Token
	end    lexer.Token // a newline, a semicolon, a brace or the end of the file
	doc    []string
	remark lexer.Token // the first comment that follows a token
}

// lineReader groups tokens into statements and sets the comments aside.
type lineReader struct {
	scanner
	comments []dsl.Comment
	tokens   []lexer.Token // of the last line, whose room the next one takes
}

// read returns the next line, which lasts until the next call. It has no tokens only if it ends with a brace or the file.
// It stops just past MaxTokens.
func (r *lineReader) read() line {
	l := line{tokens: r.tokens[:0]}
	depth := 0
	afterBrace := r.pos.Column > 1 // a comment here belongs to the line before
	blank := true                  // nothing has come since the last newline
	piped := false                 // the next token is known to be a pipe
	for len(l.tokens) <= MaxTokens {
		token := r.next()
		switch {
		case token.Type == commentToken:
			r.comments = append(r.comments, dsl.Comment{Pos: dsl.PosOf(token.Pos), Text: token.Value})
			if !blank && len(l.tokens) > 0 && l.remark.Value == "" {
				l.remark = token
			}
			if !afterBrace {
				l.doc = append(l.doc, strings.TrimRight(strings.TrimPrefix(token.Value[2:], " "), " \t\r"))
			}
		case len(l.tokens) == 0 && (token.Type == newlineToken || token.Value == ";"):
			afterBrace = false
			if blank {
				l.doc = nil
			}
		case token.Type == newlineToken && (depth > 0 || piped || isUnfinished(l.tokens)):
		case token.Type == newlineToken && r.follows("|>"):
			piped = true
		case token.Type == newlineToken, token.EOF(), token.Value == ";", token.Value == "{", token.Value == "}":
			l.end, r.tokens = token, l.tokens
			return l
		default:
			depth, piped = depth+bracketDepth(token), false
			l.tokens = append(l.tokens, token)
		}
		blank = token.Type == newlineToken
	}
	return l
}

func bracketDepth(token lexer.Token) int {
	switch token.Value {
	case "(", "[":
		return 1
	case ")", "]":
		return -1
	}
	return 0
}

func isUnfinished(tokens []lexer.Token) bool {
	last := tokens[len(tokens)-1].Value
	return precedence[last] > 0 || slices.Contains([]string{",", "=", "+=", "->", "|>"}, last)
}

// follows reports whether the next token, past blank lines and comments, is the given one.
func (r *lineReader) follows(punctuation string) bool {
	for ahead := r.scanner; ; {
		if token := ahead.next(); token.Type != newlineToken && token.Type != commentToken {
			return token.Value == punctuation
		}
	}
}

func (l line) has(punctuation string) bool {
	return slices.ContainsFunc(l.tokens, func(t lexer.Token) bool { return t.Value == punctuation })
}

// text returns the statement on one line, with one space wherever the source has any.
func (l line) text(source string) string {
	var b strings.Builder
	start := l.tokens[0].Pos.Offset
	end := start
	for _, token := range l.tokens {
		if token.Pos.Offset > end {
			b.WriteByte(' ')
		}
		b.WriteString(token.Value)
		end = token.Pos.Offset + len(token.Value)
	}
	if b.String() == source[start:end] {
		return source[start:end] // which takes no memory
	}
	return b.String()
}

// Next implements lexer.Lexer by using up the tokens.
func (l *line) Next() (lexer.Token, error) {
	if len(l.tokens) == 0 {
		return lexer.EOFToken(l.end.Pos), nil
	}
	token := l.tokens[0]
	l.tokens = l.tokens[1:]
	return token, nil
}

// stream returns the tokens in the form that participle reads.
func (l line) stream() *lexer.PeekingLexer {
	stream, _ := lexer.Upgrade(&l) // only Next could fail
	return stream
}
