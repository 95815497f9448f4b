// Package parser turns netc source into a syntax tree.
// It parses one statement at a time, so a fault in one does not hide the next.
package parser

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/netc/netc/dsl"
)

// Limits on a source file.
const (
	MaxBytes  = 32 << 20
	MaxTokens = 1 << 19 // of one statement
	MaxDepth  = 2000    // of blocks in blocks, and of operations in an expression
)

// ReadFile reads a source file, or enough of it for Parse to refuse it.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxBytes+1))
}

// Parse returns the tree of a file, or its faults as dsl.Diagnostics.
func Parse(path string, text []byte) (*dsl.File, error) {
	file, err := ParsePartly(path, text)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// ParsePartly is Parse for a file that is being written. Beside the faults, it returns the tree of the sound statements.
func ParsePartly(path string, text []byte) (*dsl.File, error) {
	file := &dsl.File{Path: path}
	if len(text) > MaxBytes {
		return file, fmt.Errorf("%s: a source file may have at most %d MiB", path, MaxBytes>>20)
	}
	if isUTF16(text) {
		return file, dsl.Diagnostics{file.Diagnose(file.Start(), "this file is in UTF-16; save it as UTF-8")}
	}
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	file.Text = string(text)
	p := &parser{file: file}
	p.scanner = newScanner(file)
	for {
		block, closed := p.block(0)
		file.Body = append(file.Body, block.Body...)
		if !closed {
			break
		}
		p.report(block.End, "this } closes nothing")
	}
	file.Comments = p.comments
	return file, p.faults.Err()
}

// isUTF16 looks for a byte order mark, or for the zero halves of two first characters that are ASCII.
func isUTF16(text []byte) bool {
	if bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff")) {
		return true
	}
	return len(text) >= 4 && (text[0]|text[2] == 0) != (text[1]|text[3] == 0)
}

type parser struct {
	lineReader
	file      *dsl.File
	faults    dsl.Diagnostics
	abandoned bool
}

// syntaxError abandons a statement, by way of panic.
type syntaxError struct {
	pos     lexer.Position
	message string
}

func fail(pos lexer.Position, format string, args ...any) {
	panic(syntaxError{pos, fmt.Sprintf(format, args...)})
}

func (p *parser) report(pos dsl.Pos, message string) {
	if !p.abandoned {
		const shown = 1000 // more than a report shows of a line, which may be a whole file
		fault := p.file.Diagnose(pos, message)
		fault.Source = fault.Source[:min(len(fault.Source), utf8.UTFMax*(int(pos.Column)+shown))]
		p.faults = append(p.faults, fault)
		p.abandoned = len(p.faults) == dsl.MaxDiagnostics
	}
}

// block parses statements up to a closing brace or the end of the file.
func (p *parser) block(depth int) (block dsl.Block, closed bool) {
	var nextElse **dsl.Else // where an else would belong
	for !p.abandoned {
		l := p.read()
		if len(l.tokens) > MaxTokens {
			p.report(dsl.PosOf(l.tokens[0].Pos), fmt.Sprintf("a statement may have at most %d names, numbers and signs", MaxTokens))
			p.abandoned = true
			break
		}
		statement := p.statement(l)
		if l.end.Value == "{" {
			p.body(statement, dsl.PosOf(l.end.Pos), depth+1)
		}
		switch s := statement.(type) {
		case nil:
			nextElse = new(*dsl.Else) // it may have been an if
		case *dsl.If:
			block.Body = append(block.Body, s)
			nextElse = &s.Else
		case *dsl.Else:
			if nextElse == nil {
				p.report(s.Start, "this else follows no if")
				break
			}
			*nextElse = s
			nextElse = &s.Else
			if s.Condition == nil {
				nextElse = nil
			}
		default:
			block.Body = append(block.Body, s)
			nextElse = nil
		}
		closed = l.end.Value == "}"
		if closed || l.end.EOF() {
			block.End = dsl.PosOf(l.end.Pos)
			break
		}
	}
	return block, closed
}

// body parses the block that opens at a brace, for a statement that is nil if it was faulty.
func (p *parser) body(owner dsl.Statement, brace dsl.Pos, depth int) {
	if depth > MaxDepth {
		p.report(brace, fmt.Sprintf("blocks are nested more than %d deep", MaxDepth))
		p.abandoned = true
	}
	block, closed := p.block(depth)
	if !closed {
		p.report(brace, "this { is not closed")
	}
	if compound, ok := owner.(dsl.Compound); ok {
		*compound.Braces() = block
	}
}

// statement returns nil for a line that is empty or faulty.
func (p *parser) statement(l line) dsl.Statement {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case syntaxError:
			failure = l.explain(failure)
			p.report(dsl.PosOf(failure.pos), failure.message)
		default:
			panic(failure)
		}
	}()
	opens := l.end.Value == "{"
	if len(l.tokens) == 0 {
		if opens {
			fail(l.end.Pos, "a { belongs on the line of its statement")
		}
		return nil
	}
	l.refuseInvisible()
	statement := l.statement()
	l.refuseFloorDivision(statement)
	_, compound := statement.(dsl.Compound)
	switch needsBlock := compound && l.tokens[0].Value != "builtin"; {
	case needsBlock && !opens && !p.follows("{"):
		fail(l.end.Pos, `expected "{" at the end of this statement`)
	case opens && !needsBlock:
		fail(l.end.Pos, "this statement takes no block")
	}
	*statement.Head() = dsl.Line{Start: dsl.PosOf(l.tokens[0].Pos), Text: l.text(p.file.Text), Doc: strings.Join(l.doc, "\n")}
	return statement
}

// refuseInvisible names a stray character that an editor does not show, and that would make any other message a riddle.
func (l line) refuseInvisible() {
	for _, token := range l.tokens {
		switch r, _ := utf8.DecodeRuneInString(token.Value); {
		case token.Type != punctuationToken:
		case !utf8.ValidString(token.Value):
			fail(token.Pos, "the byte %#x is not UTF-8; save the file as UTF-8", token.Value)
		case unicode.IsControl(r):
			fail(token.Pos, "the control character %U (%q) cannot stand here; delete it", r, token.Value)
		case !unicode.IsGraphic(r):
			fail(token.Pos, "the invisible character %U (%q) cannot stand here; delete it", r, token.Value)
		}
	}
}
