package parser

import (
	"bytes"
	"reflect"
	"strings"
	"unicode"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/netc/netc/dsl"
)

// Format returns a file in the canonical form, or its faults as dsl.Diagnostics.
//
// It settles indentation, spaces and blank lines, and gives each statement a line of its own.
// As with gofmt, the comments stay, and so do the places at which the author broke a long statement.
func Format(path string, text []byte) ([]byte, error) {
	file, err := Parse(path, text)
	if err != nil {
		return nil, err
	}
	f := &formatter{comments: file.Comments, operands: map[int]bool{}}
	f.findOperands(reflect.ValueOf(file.Body))
	f.scanner = newScanner(file)
	f.block(f.read(), 0)
	if f.out.Len() > 0 {
		f.out.WriteByte('\n')
	}
	return f.out.Bytes(), nil
}

type formatter struct {
	lineReader
	comments []dsl.Comment // those yet to be written
	operands map[int]bool  // the offsets of each "-", "(" and "[" that starts a value, rather than follows one

	out    bytes.Buffer
	last   lexer.Token // what was written last, a comment included
	indent int         // of the line being written
	opened bool        // nothing but a comment has followed a "{" on its line, so no blank line may come
}

func (f *formatter) findOperands(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		f.findOperands(v.Elem())
	case reflect.Pointer:
		switch e := v.Interface().(type) {
		case *dsl.Unary, *dsl.Paren, *dsl.List:
			f.operands[int(e.(dsl.Expr).At().Offset)] = true
		}
		f.findOperands(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			f.findOperands(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanInterface() {
				f.findOperands(v.Field(i))
			}
		}
	}
}

// block writes statements from l on, up to and including the closing brace.
func (f *formatter) block(l line, depth int) {
	for ; ; l = f.read() {
		if len(l.tokens) > 0 {
			f.writeComments(l.tokens[0], depth)
			if l.tokens[0].Value == "else" && f.last.Value == "}" && (len(l.tokens) == 1 || l.tokens[1].Value == "if") {
				f.out.WriteByte(' ')
			} else {
				f.startLine(l.tokens[0], depth)
			}
			f.statement(l.tokens)
		}
		switch {
		case l.end.Value == "{":
			f.braces(l.end, depth)
		case l.end.Value == "}":
			f.writeComments(l.end, depth)
			f.opened = true
			f.startLine(l.end, depth-1)
			f.write(l.end)
			return
		case l.end.EOF():
			f.writeComments(l.end, depth)
			return
		}
	}
}

// braces writes a block. One that holds at most a statement, all on one line, stays so.
func (f *formatter) braces(open lexer.Token, depth int) {
	f.out.WriteByte(' ')
	f.write(open)
	first := f.read()
	if first.end.Value != "}" || first.end.Pos.Line != open.Pos.Line {
		f.opened = true
		f.block(first, depth+1)
		return
	}
	if len(first.tokens) > 0 {
		f.out.WriteByte(' ')
		f.statement(first.tokens)
		f.out.WriteByte(' ')
	}
	f.write(first.end)
}

// bracket is an open "(" or "[", and the indentation of its line.
type bracket struct {
	text   string
	indent int
}

func (f *formatter) statement(tokens []lexer.Token) {
	open := []bracket{{indent: f.indent}}
	f.write(tokens[0])
	for i, token := range tokens[1:] {
		before := tokens[i]
		if bracketDepth(before) > 0 {
			open = append(open, bracket{before.Value, f.indent})
		}
		within, closes := open[len(open)-1], bracketDepth(token) < 0
		f.writeComments(token, within.indent+1)
		switch {
		case token.Pos.Line > before.Pos.Line && closes:
			f.startLine(token, within.indent)
		case token.Pos.Line > before.Pos.Line:
			f.startLine(token, within.indent+1)
		case f.areSpaced(before, token, within.text == "["):
			f.out.WriteByte(' ')
		}
		f.write(token)
		if closes {
			open = open[:len(open)-1]
		}
	}
}

// areSpaced reports whether a space parts two tokens on one line. In square brackets a colon belongs to a slice.
func (f *formatter) areSpaced(a, b lexer.Token, inSquareBrackets bool) bool {
	switch {
	case bracketDepth(a) > 0, bracketDepth(b) < 0, a.Value == "-" && f.operands[a.Pos.Offset]:
		return false
	case a.Value == ",":
		return true
	case b.Value == ",", b.Value == ":", b.Value == "...", a.Value == ":" && inSquareBrackets:
		return false
	}
	return bracketDepth(b) == 0 || f.operands[b.Pos.Offset]
}

// writeComments writes those that come before a token: beside what they follow, or indented on their own lines.
func (f *formatter) writeComments(next lexer.Token, indent int) {
	for ; len(f.comments) > 0 && int(f.comments[0].Pos.Offset) < next.Pos.Offset; f.comments = f.comments[1:] {
		comment := lexer.Token{Value: strings.TrimRightFunc(f.comments[0].Text, unicode.IsSpace)}
		comment.Pos.Line = int(f.comments[0].Pos.Line)
		if comment.Pos.Line == f.last.Pos.Line {
			f.out.WriteByte(' ')
		} else {
			f.startLine(comment, indent)
		}
		f.write(comment)
	}
}

func (f *formatter) startLine(first lexer.Token, indent int) {
	if f.out.Len() > 0 {
		f.out.WriteByte('\n')
		if first.Pos.Line > f.last.Pos.Line+1 && !f.opened {
			f.out.WriteByte('\n')
		}
	}
	f.out.WriteString(strings.Repeat("\t", indent))
	f.indent, f.opened = indent, false
}

func (f *formatter) write(token lexer.Token) {
	f.out.WriteString(token.Value)
	f.last = token
}
