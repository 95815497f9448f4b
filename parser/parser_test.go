package parser_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/parser"
)

func parse(t *testing.T, text string) *dsl.File {
	t.Helper()
	file, err := parser.Parse("test.net", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// grouped spells an expression with every operation in parentheses.
func grouped(e dsl.Expr) string {
	switch e := e.(type) {
	case *dsl.Name:
		return e.Text
	case *dsl.Number:
		return fmt.Sprint(e.Value)
	case *dsl.Paren:
		return grouped(e.Inner)
	case *dsl.Unary:
		return "(" + e.Op + " " + grouped(e.Operand) + ")"
	case *dsl.Binary:
		return "(" + grouped(e.Left) + " " + e.Op + " " + grouped(e.Right) + ")"
	case *dsl.Pipe:
		return e.Stage.Layer.Text + "(" + grouped(e.Input) + ")"
	}
	return fmt.Sprintf("%T", e)
}

func TestPrecedence(t *testing.T) {
	for source, want := range map[string]string{
		"a - b - c * d":         "((a - b) - (c * d))",
		"-a ** -b ** c":         "(- (a ** (- (b ** c))))",
		"not a < b and c or d":  "(((not (a < b)) and c) or d)",
		"a / 16 |> f |> g":      "g(f((a / 16)))",
		"(a |> f) + b.0.c * y'": "(f(a) + (b.0.c * y'))",
		"1e-3-.5":               "(0.001 - 0.5)",
	} {
		if got := grouped(parse(t, "y = "+source).Body[0].(*dsl.Assign).Value); got != want {
			t.Errorf("%s parses as %s, want %s", source, got, want)
		}
	}
}

func TestWhereStatementsEnd(t *testing.T) {
	file := parse(t, "\ufeffa = b +\r\n c; d = f(1,\n 2\n)\ne = g\n\n // why\n |> h\ni, j ->\n k\nloss = input\ninput[0] -> output")
	var got []string
	for _, s := range file.Body {
		got = append(got, fmt.Sprintf("%T %s", s, s.Head().Text))
	}
	want := []string{
		"*dsl.Assign a = b + c", "*dsl.Assign d = f(1, 2 )", "*dsl.Assign e = g |> h", "*dsl.Edges i, j -> k",
		"*dsl.Assign loss = input", "*dsl.Edges input[0] -> output",
	}
	if !slices.Equal(got, want) {
		t.Errorf("the statements are %q, want %q", got, want)
	}
}

func TestComments(t *testing.T) {
	file := parse(t, "// apart\n\n// one\n// two\nnet N { // brace\n\tinput a // beside\n\tinput b\n}")
	net := file.Body[0].(*dsl.Net)
	docs := []string{net.Doc, net.Body[0].Head().Doc, net.Body[1].Head().Doc}
	if !slices.Equal(docs, []string{"one\ntwo", "beside", ""}) || len(file.Comments) != 5 {
		t.Errorf("the docs are %q and the comments %v", docs, file.Comments)
	}
}

func TestFaults(t *testing.T) {
	for source, want := range map[string]string{
		"}":                     "1:1: this } closes nothing",
		"net N\n{\n}":           "2:1: a { belongs on the line of its statement",
		"net N":                 `1:6: expected "{"`,
		"a = 1 {}":              "1:7: this statement takes no block",
		"a = 1\nelse {}":        "2:1: this else follows no if",
		`é = "a`:                "1:5: this string is not closed",
		`a = "{b"`:              "1:8: a { in this string is not closed",
		`a = "{b c}"`:           `1:9: expected "}"`,
		"a = b < c < d":         "1:11: comparisons do not chain",
		"a = b |> 3":            "1:10: a layer's name or a call must follow |>",
		"a = \xff":              "1:5: the byte 0xff is not UTF-8",
		"a = b.c(1).d":          `1:11: did not expect "."; a value has no methods`,
		"a = f(b, (3, 3))":      "1:10: a list stands in square brackets",
		"a = b # c":             `1:7: did not expect "#"; a comment starts with //`,
		"a = f('same')":         `1:7: did not expect "'"; a string stands in double quotes`,
		"a = b // 2":            "1:7: // starts a comment; to divide",
		"a = f(b // 2)\nc = d":  "1:9: // starts a comment; to divide",
		"\xff\xfea\x00":         "1:1: this file is in UTF-16",
		"/\x00/\x00":            "1:1: this file is in UTF-16",
		"a = \"tr\xe8s\"":       "1:5: this string is in another encoding; save the file as UTF-8",
		"// c\ra = b c\r":       `2:7: did not expect "c"`,
		"a = b − 1":             `1:7: did not expect "−"; a minus is written -`,
		"a *= 2":                `1:3: did not expect "*"; write a = a * …`,
		"a = b if c else d":     `1:7: did not expect "if"; write where(`,
		"self.a = b":            `1:1: did not expect "self.a"; there is no self; write a`,
		"def f(x):":             `1:1: did not expect "def"; a function is written layer`,
		"for i in a:":           `1:11: did not expect ":"; a block stands in braces`,
		"loss: a":               `1:5: did not expect ":"; write loss VALUE`,
		"train sgd, batch = 1":  `1:18: did not expect "="; an option is named with a colon: write batch:`,
		"input k [3] long":      `1:13: did not expect "long"; numbers are always float32`,
		"if a b {} else { c=1}": `1:6: did not expect "b"`,
	} {
		_, err := parser.Parse("test.net", []byte(source))
		if faults, _ := errors.AsType[dsl.Diagnostics](err); len(faults) != 1 || !strings.HasPrefix(err.Error(), "test.net:"+want) {
			t.Errorf("%q gives %v, want only %s", source, err, want)
		}
	}
}

func TestEscapes(t *testing.T) {
	for text, sound := range map[string]bool{`\"\{\}\\n`: true, `\n`: true, `\t`: false, `dir\é`: false} {
		if _, err := parser.Parse("a.net", []byte(`const a = "`+text+`"`)); (err == nil) != sound {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

func TestInvisibleCharactersAreNamed(t *testing.T) {
	for source, want := range map[string]string{
		"\x00a = 1":            "1:1: the control character U+0000",
		"a = 1\n\x01b = 2":     "2:1: the control character U+0001",
		"\x1b[0m a = 1":        "1:1: the control character U+001B",
		"a = 1\n\x1a":          "2:1: the control character U+001A",
		"a = f(1,\n\x7f2)":     "2:1: the control character U+007F",
		"a\u200b = 1":          "1:2: the invisible character U+200B",
		"a\x00 \x00=\x001\x00": "1:1: this file is in UTF-16",
	} {
		_, err := parser.Parse("test.net", []byte(source))
		if err == nil || !strings.Contains(err.Error(), want) || strings.ContainsAny(err.Error(), "\x00\x01\x1a\x1b\x7f") {
			t.Errorf("%q gives %q, want %q and no raw control character", source, err, want)
		}
	}
}
