package parser

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/netc/netc/dsl"
)

// How tightly operators bind. The pipe is looser than all.
const (
	orLevel = iota + 1
	andLevel
	comparisonLevel
	sumLevel
	productLevel
	powerLevel
)

var precedence = map[string]int{
	"or": orLevel, "and": andLevel,
	"==": comparisonLevel, "!=": comparisonLevel,
	"<": comparisonLevel, "<=": comparisonLevel, ">": comparisonLevel, ">=": comparisonLevel,
	"+": sumLevel, "-": sumLevel, "*": productLevel, "/": productLevel, "%": productLevel, "**": powerLevel,
}

// expressionParser climbs precedences, which a grammar of struct tags could do only with a type for each level.
type expressionParser struct {
	*lexer.PeekingLexer
	depth int
}

func parseExpression(tokens *lexer.PeekingLexer) (dsl.Expr, error) {
	return expressionParser{PeekingLexer: tokens}.pipeline(), nil
}

// descend counts a level of the tree. Parsers are passed by value, so the count lasts until the caller returns.
func (p *expressionParser) descend() {
	p.depth++
	if p.depth > MaxDepth {
		fail(p.Peek().Pos, "the expression is more than %d operations deep", MaxDepth)
	}
}

func (p expressionParser) sees(text string) bool { return p.Peek().Value == text }

func (p expressionParser) accept(text string) bool { return p.sees(text) && p.Next() != nil }

func (p expressionParser) pipeline() dsl.Expr {
	e := p.binary(orLevel)
	for p.accept("|>") {
		p.descend()
		token := p.Next()
		if !isName(token) {
			fail(token.Pos, "a layer's name or a call must follow |>, not %s", describe(token))
		}
		e = &dsl.Pipe{Input: e, Stage: p.call(token)}
		if next := p.Peek(); precedence[next.Value] > 0 || next.Value == "[" {
			fail(next.Pos, "|> takes only a name or a call on its right; use parentheses: (… |> %s) %s …", token.Value, next.Value)
		}
	}
	return e
}

func (p expressionParser) binary(lowest int) dsl.Expr {
	left := p.unary()
	for precedence[p.Peek().Value] >= lowest {
		p.descend()
		op := p.Next()
		var right dsl.Expr
		if level := precedence[op.Value]; level == powerLevel {
			right = p.binary(level)
		} else {
			right = p.binary(level + 1)
		}
		if precedence[op.Value] == comparisonLevel && precedence[p.Peek().Value] == comparisonLevel {
			fail(p.Peek().Pos, "comparisons do not chain; join them with and")
		}
		left = &dsl.Binary{Pos: dsl.PosOf(op.Pos), Op: op.Value, Left: left, Right: right}
	}
	return left
}

func (p expressionParser) unary() dsl.Expr {
	p.descend()
	switch op := p.Peek(); {
	case p.accept("-"):
		return &dsl.Unary{Pos: dsl.PosOf(op.Pos), Op: op.Value, Operand: p.binary(powerLevel)}
	case p.accept("not"):
		return &dsl.Unary{Pos: dsl.PosOf(op.Pos), Op: op.Value, Operand: p.binary(comparisonLevel)}
	}
	e := p.operand()
	for p.sees("[") {
		p.descend()
		open := p.Next()
		e = &dsl.Index{Pos: dsl.PosOf(open.Pos), Operand: e, Subscripts: sequence(p, open, "]", p.subscript)}
	}
	return e
}

func (p expressionParser) operand() dsl.Expr {
	switch token := p.Next(); {
	case isName(token) && p.sees("("):
		return p.call(token)
	case isName(token):
		return name(token)
	case token.Type == numberToken:
		value, err := strconv.ParseFloat(token.Value, 64)
		if err != nil {
			fail(token.Pos, "%s is not a number", token.Value)
		}
		return &dsl.Number{Pos: dsl.PosOf(token.Pos), Value: value}
	case token.Type == stringToken:
		return p.quoted(token)
	case token.Value == "[":
		return &dsl.List{Pos: dsl.PosOf(token.Pos), Items: sequence(p, token, "]", p.pipeline)}
	case token.Value == "(":
		inner := p.pipeline()
		if p.sees(",") {
			fail(token.Pos, "a list stands in square brackets, as in [3, 3]")
		}
		p.close(token, ")")
		return &dsl.Paren{Pos: dsl.PosOf(token.Pos), Inner: inner}
	default:
		fail(token.Pos, "expected a value, found %s", describe(token))
		return nil
	}
}

// isName lets x.view(…) parse, so that the fault is reported where the layers are known.
func isName(token *lexer.Token) bool { return token.Type == identToken || token.Type == pathToken }

func name(token *lexer.Token) *dsl.Name {
	return &dsl.Name{Pos: dsl.PosOf(token.Pos), Text: token.Value}
}

func (p expressionParser) call(layer *lexer.Token) *dsl.Call {
	if !p.sees("(") {
		return &dsl.Call{Layer: name(layer), Bare: true}
	}
	return &dsl.Call{Layer: name(layer), Arguments: sequence(p, p.Next(), ")", p.argument)}
}

func (p expressionParser) argument() dsl.Argument {
	value := p.pipeline()
	label, isLabel := value.(*dsl.Name)
	switch {
	case isLabel && p.accept(":"):
		return dsl.Argument{Name: label, Value: p.pipeline()}
	case isLabel && p.sees("="):
		fail(p.Peek().Pos, "an argument is named with a colon: write %s: …", label.Text)
	}
	return dsl.Argument{Value: value}
}

func (p expressionParser) subscript() dsl.Expr {
	bound := func() dsl.Expr {
		if p.sees(":") || p.sees(",") || p.sees("]") {
			return nil
		}
		return p.pipeline()
	}
	slice := &dsl.Slice{Pos: dsl.PosOf(p.Peek().Pos)}
	if !p.sees(":") {
		slice.Start = p.pipeline()
	}
	if !p.accept(":") {
		return slice.Start
	}
	slice.Stop = bound()
	if p.accept(":") {
		slice.Step = bound()
	}
	return slice
}

// sequence parses items between commas, up to and including the closing bracket.
func sequence[T any](p expressionParser, open *lexer.Token, closing string, item func() T) []T {
	var items []T
	for !p.sees(closing) && !p.Peek().EOF() {
		items = append(items, item())
		if !p.accept(",") {
			break
		}
	}
	p.close(open, closing)
	return items
}

func (p expressionParser) close(open *lexer.Token, closing string) {
	switch next := p.Peek(); {
	case p.accept(closing):
	case next.EOF() || next.Pos.Line > open.Pos.Line:
		fail(open.Pos, "this %s is not closed; %s is on line %d", open.Value, describe(next), next.Pos.Line)
	default:
		fail(next.Pos, "expected %q, found %s", closing, describe(next))
	}
}

// escapes has the meaning of what may follow a backslash.
var escapes = map[byte]byte{'\\': '\\', '"': '"', '{': '{', '}': '}', 'n': '\n'}

// quoted parses a string, in which braces hold an expression.
func (p expressionParser) quoted(token *lexer.Token) *dsl.String {
	if !utf8.ValidString(token.Value) {
		fail(token.Pos, "this string is in another encoding; save the file as UTF-8")
	}
	result := &dsl.String{Pos: dsl.PosOf(token.Pos)}
	var part strings.Builder
	text := scanner{token.Value, token.Pos}
	for text.take(1); ; {
		part.WriteString(text.take(span(text.rest, func(r rune) bool { return !strings.ContainsRune(`"\{`, r) })))
		if text.rest == "" || text.rest == `\` {
			fail(token.Pos, "this string is not closed")
		}
		switch text.take(1) {
		case `\`:
			meaning, isEscape := escapes[text.rest[0]]
			if !isEscape {
				fail(text.pos, `a backslash may come only before \, ", {, } or n; write \\ for a backslash itself`)
			}
			text.take(1)
			part.WriteByte(meaning)
		case `"`:
			result.Parts = append(result.Parts, part.String())
			return result
		case "{":
			result.Parts = append(result.Parts, part.String())
			result.Holes = append(result.Holes, p.hole(&text))
			part.Reset()
		}
	}
}

// hole parses what stands between braces in a string.
func (p expressionParser) hole(text *scanner) dsl.Expr {
	var l line
	for l.end = text.next(); l.end.Value != "}"; l.end = text.next() {
		if l.end.EOF() || l.end.Type == stringToken {
			fail(l.end.Pos, `a { in this string is not closed; write \{ for a brace`)
		}
		l.tokens = append(l.tokens, l.end)
	}
	p.PeekingLexer = l.stream()
	e := p.pipeline()
	if next := p.Peek(); !next.EOF() {
		fail(next.Pos, `expected "}", found %s`, describe(next))
	}
	return e
}

func describe(token *lexer.Token) string {
	switch token.Type {
	case lexer.EOF:
		return "the end of the statement"
	case stringToken:
		return token.Value
	}
	return strconv.Quote(token.Value)
}
