package dsl

import (
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// Expr is an expression.
type Expr interface {
	// At returns the place that a fault in the expression points to.
	At() Pos
}

// Name is an identifier. With dots it names a weight, and with a final prime a gradient.
type Name struct {
	Pos  Pos
	Text string
}

// Ident is the kind of token that spells a name without dots.
const Ident lexer.TokenType = 1

// Parse implements participle.Parseable for the names that statements declare.
func (e *Name) Parse(tokens *lexer.PeekingLexer) error {
	if tokens.Peek().Type != Ident {
		return participle.NextMatch
	}
	token := tokens.Next()
	e.Pos, e.Text = PosOf(token.Pos), token.Value
	return nil
}

// Number is a numeric literal.
type Number struct {
	Pos   Pos
	Value float64
}

// String is a quoted text. Holes[i] stands in braces between Parts[i] and Parts[i+1].
type String struct {
	Pos   Pos
	Parts []string
	Holes []Expr
}

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `{`, `\{`, "\n", `\n`)

// Quote spells text as a string without holes.
func Quote(text string) string { return `"` + escapes.Replace(text) + `"` }

// List is items in square brackets.
type List struct {
	Pos   Pos
	Items []Expr
}

// Paren is an expression in parentheses.
type Paren struct {
	Pos   Pos
	Inner Expr
}

// Unary is "-" or "not" and its operand.
type Unary struct {
	Pos     Pos
	Op      string
	Operand Expr
}

// Binary is an infix operator other than the pipe.
type Binary struct {
	Pos         Pos // of the operator
	Op          string
	Left, Right Expr
}

// BoundedLength reads the left side of NAME <= BOUND or multiple(NAME, FACTOR) <= BOUND. For any other, name is nil.
func (e *Binary) BoundedLength() (name *Name, factor Expr) {
	written := e.Left
	if call, ok := written.(*Call); ok && call.Layer.Text == "multiple" && len(call.Arguments) == 2 {
		written, factor = call.Arguments[0].Value, call.Arguments[1].Value
	}
	name, _ = written.(*Name)
	return name, factor
}

// Call applies a layer.
type Call struct {
	Layer     *Name
	Arguments []Argument
	Bare      bool // a stage of a pipe, written without parentheses
}

// Argument is given by position if Name is nil.
type Argument struct {
	Name  *Name
	Value Expr
}

// Pipe passes Input as the first argument of Stage.
type Pipe struct {
	Input Expr
	Stage *Call
}

// Index selects from a tensor, a list or an array of neurons.
type Index struct {
	Pos        Pos // of the bracket
	Operand    Expr
	Subscripts []Expr
}

// Slice is a subscript start:stop:step, of which any part may be nil.
type Slice struct {
	Pos               Pos
	Start, Stop, Step Expr
}

// At implements Expr.
func (e *Name) At() Pos { return e.Pos }

// At implements Expr.
func (e *Number) At() Pos { return e.Pos }

// At implements Expr.
func (e *String) At() Pos { return e.Pos }

// At implements Expr.
func (e *List) At() Pos { return e.Pos }

// At implements Expr.
func (e *Paren) At() Pos { return e.Pos }

// At implements Expr.
func (e *Unary) At() Pos { return e.Pos }

// At implements Expr.
func (e *Binary) At() Pos { return e.Pos }

// At implements Expr.
func (e *Call) At() Pos { return e.Layer.Pos }

// At implements Expr.
func (e *Pipe) At() Pos { return e.Stage.At() }

// At implements Expr.
func (e *Index) At() Pos { return e.Pos }

// At implements Expr.
func (e *Slice) At() Pos { return e.Pos }
