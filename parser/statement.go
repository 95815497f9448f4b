package parser

import (
	"errors"
	"io"
	"maps"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/netc/netc/dsl"
)

// form is one kind of statement.
type form struct {
	usage string // shown when the grammar does not match
	parse func(*lexer.PeekingLexer) (dsl.Statement, error)
}

// Keywords count only at the start of a statement, so they stay free as names.
var keywordForms = map[string]form{
	"import":    formOf[dsl.Import](`import "FILE"`),
	"net":       formOf[dsl.Net]("net NAME {"),
	"layer":     formOf[dsl.Layer]("layer NAME(x, OPTION = DEFAULT) {"),
	"optimizer": formOf[dsl.Layer]("optimizer NAME(w, rate = DEFAULT) {"),
	"builtin":   formOf[dsl.Layer]("builtin NAME(x)"),
	"const":     formOf[dsl.Const]("const NAME = VALUE"),
	"shared":    formOf[dsl.Shared]("shared NAME = LAYER |> LAYER"),
	"input":     formOf[dsl.Data]("input NAME [SHAPE], with class(COUNT), byte or a type such as int64 after it for integers"),
	"target":    formOf[dsl.Data]("target NAME [SHAPE], with class(COUNT), byte or a type such as int64 after it for integers"),
	"output":    formOf[dsl.Output]("output NAME or output NAME = VALUE"),
	"loss":      formOf[dsl.Loss]("loss VALUE"),
	"train":     formOf[dsl.Train]("train OPTIMIZER(rate: RATE), batch: SIZE, epochs: COUNT"),
	"param":     formOf[dsl.Weight]("param NAME [SHAPE] = START"),
	"buffer":    formOf[dsl.Weight]("buffer NAME [SHAPE] = START"),
	"statistic": formOf[dsl.Statistic]("statistic NAME = VALUE"),
	"entry":     formOf[dsl.Entry]("entry NAME {"),
	"objective": formOf[dsl.Objective]("objective WEIGHTS {"),
	"state":     formOf[dsl.State]("state NAME, NAME [SHAPE] = START"),
	"update":    formOf[dsl.Update]("update NAME = VALUE"),
	"return":    formOf[dsl.Return]("return VALUE"),
	"require":   formOf[dsl.Require](`require CONDITION, "MESSAGE"`),
	"if":        formOf[dsl.If]("if CONDITION {"),
	"else":      formOf[dsl.Else]("else { or else if CONDITION {"),
	"for":       formOf[dsl.For]("for NAME in LIST {"),
	"scan":      formOf[dsl.Scan]("scan NAME in SEQUENCE, NAME in SEQUENCE {"),
	"over":      formOf[dsl.Over]("over INDEX < SIZE, INDEX < SIZE {"),
	"gradient":  formOf[dsl.Gradient]("gradient NAME {"),
	"neurons":   formOf[dsl.Neurons]("neurons NAME, NAME [COUNT]: ACTIVATION"),
}

// Usages returns, by keyword, how each statement that starts with one is written.
func Usages() map[string]string {
	usages := map[string]string{}
	for keyword, form := range keywordForms {
		usages[keyword] = form.usage
	}
	return usages
}

var (
	assignForm = formOf[dsl.Assign]("NAME = VALUE")
	defineForm = formOf[dsl.Define]("NAME[INDICES] = VALUE or NAME[INDICES] += VALUE")
	edgesForm  = formOf[dsl.Edges]("SOURCES -> NEURONS or SOURCES -> NEURONS = WEIGHT")
)

// formOf builds the parser for a statement when it is first needed.
func formOf[T any, P interface {
	*T
	dsl.Statement
}](usage string) form {
	grammar := sync.OnceValue(func() *participle.Parser[T] {
		return participle.MustBuild[T](participle.Lexer(tokenKinds{}), participle.ParseTypeWith(parseExpression))
	})
	return form{usage, func(tokens *lexer.PeekingLexer) (dsl.Statement, error) {
		statement, err := grammar().ParseFromLexer(tokens)
		return P(statement), err
	}}
}

// tokenKinds names the tokens for participle, which gets them ready scanned.
type tokenKinds struct{}

func (tokenKinds) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{"EOF": lexer.EOF, "Ident": identToken, "String": stringToken}
}

func (tokenKinds) Lex(string, io.Reader) (lexer.Lexer, error) { return nil, errors.ErrUnsupported }

// form tells from the first two tokens what a line sets out to be.
func (l line) form() form {
	first, second := l.tokens[0], l.end
	if len(l.tokens) > 1 {
		second = l.tokens[1]
	}
	keywordForm, isKeyword := keywordForms[first.Value]
	switch {
	case l.has("->"):
		return edgesForm
	case second.Value == "=" || second.Value == ",":
		return assignForm
	case second.Value == "[" && (!isKeyword || l.has("=") || l.has("+=")):
		return defineForm
	case isKeyword:
		return keywordForm
	case first.Type == identToken && (second.Value == "(" || second.Value == "|>"):
		fail(first.Pos, "this value is not used; write NAME = %s …", first.Value)
	case first.Type == identToken && second.Type != identToken:
		return assignForm
	}
	fail(first.Pos, "a statement cannot start with %s%s", describe(&first), dsl.Suggest(first.Value, maps.Keys(keywordForms)))
	return form{}
}

func (l line) statement() dsl.Statement {
	form := l.form()
	statement, err := form.parse(l.stream())
	if err != nil {
		found := l.tokenAt(err)
		fail(found.Pos, "did not expect %s; write %s", describe(&found), form.usage)
	}
	return statement
}

// tokenAt returns the token at which participle gave up.
func (l line) tokenAt(err error) lexer.Token {
	if mismatch, ok := errors.AsType[participle.Error](err); ok {
		for _, token := range l.tokens {
			if token.Pos == mismatch.Position() {
				return token
			}
		}
	}
	return lexer.EOFToken(l.end.Pos)
}
