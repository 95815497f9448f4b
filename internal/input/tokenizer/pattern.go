package tokenizer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/netc/netc/runtime/tokens"
)

// maxPatternBytes is several times the length of published patterns.
const maxPatternBytes = 2000

// compilePattern compiles the pattern of a Replace or a Split.
func (c *component) compilePattern() (tokens.Pattern, error) {
	source := cmp.Or(c.Pattern.Regex, regexp.QuoteMeta(c.Pattern.String))
	if len(source) > maxPatternBytes {
		return tokens.Pattern{}, unimplemented("a pattern of more than %d bytes", maxPatternBytes)
	}
	pattern, err := compileRegex(source)
	if err != nil {
		return pattern, fmt.Errorf("the pattern %#q: %w", source, err)
	}
	return pattern, nil
}

// builtIn compiles one of our own patterns, with the ranges of a set for each %s.
func builtIn(format string, sets ...*runeSet) tokens.Pattern {
	var ranges []any
	for _, set := range sets {
		ranges = append(ranges, set.ranges())
	}
	pattern, err := compileRegex(fmt.Sprintf(format, ranges...))
	if err != nil {
		panic(err)
	}
	return pattern
}

// compileRegex takes a regular expression in Oniguruma's syntax.
func compileRegex(source string) (tokens.Pattern, error) {
	translated, err := translate(source)
	if err != nil {
		return tokens.Pattern{}, err
	}
	tree, err := syntax.Parse(translated, syntax.Perl)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return tokens.Pattern{}, unimplemented("%#.20q: %s", fault.Expr, fault.Code)
	}
	ahead := lookAheads{}
	if err := ahead.takeFrom(tree); err != nil {
		return tokens.Pattern{}, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return tokens.Pattern{}, err
	}
	return determinise(program, ahead)
}

// Go's syntax has no look-ahead, so groups of these names stand for it.
const requireGroup, forbidGroup = "require", "forbid"

var lexeme = regexp.MustCompile(`(?s)\\[pPx]\{[^}]*\}|\\u[[:xdigit:]]{4}|\\.|\(\?(?:i?:|.)|\[\^?|&&|\{,|\{\d+\}\?|.`)

// translate respells a regular expression for Go's parser, which has other classes.
func translate(source string) (string, error) {
	var out strings.Builder
	inClass := false
	for _, word := range lexeme.FindAllString(source, -1) {
		switch {
		case word[0] == '\\':
			spelling, err := translateEscape(word, inClass)
			if err != nil {
				return "", err
			}
			word = spelling
		case inClass && (word[0] == '[' || word == "&&"):
			return "", unimplemented("%s within a class", word)
		case inClass:
			inClass = !strings.HasSuffix(word, "]")
		case word[0] == '[':
			inClass = true
		case word == "(?=":
			word = "(?P<" + requireGroup + ">"
		case word == "(?!":
			word = "(?P<" + forbidGroup + ">"
		case word == "^", word == "$", len(word) > 1 && word[0] == '{', strings.HasPrefix(word, "(?") && !strings.HasSuffix(word, ":"):
			return "", unimplemented("%s", word)
		}
		out.WriteString(word)
	}
	return out.String(), nil
}

func translateEscape(escape string, inClass bool) (string, error) {
	var set *runeSet
	letter, argument := escape[1:min(2, len(escape))], escape[min(2, len(escape)):]
	switch letter {
	case "s", "S":
		set = setOf(spaces)
	case "d", "D":
		set = category("Nd")
	case "w", "W":
		set = onigurumaWordCharacters()
		if inClass {
			set = wordCharacters()
		}
	case "p", "P":
		set = category(strings.Trim(argument, "{}"))
	case "u":
		return `\x{` + argument + `}`, nil
	default:
		if !strings.ContainsAny(letter, "ABCQbz0123456789") {
			return escape, nil
		}
	}
	if set == nil {
		return "", unimplemented("%s", escape)
	}
	if letter == strings.ToUpper(letter) {
		set = set.inverted()
	}
	if inClass {
		return set.ranges(), nil
	}
	return "[" + set.ranges() + "]", nil
}

// lookAhead is a condition on the next character. At the end of the text there is none to match.
type lookAhead struct {
	character *syntax.Inst
	isWanted  bool
}

// lookAheads has each by the argument of the instruction that opens its group.
type lookAheads map[uint32]lookAhead

// takeFrom empties the groups that stand for look-ahead.
func (l lookAheads) takeFrom(tree *syntax.Regexp) error {
	if tree.Op == syntax.OpCapture && tree.Name != "" {
		program, err := syntax.Compile(tree.Sub[0].Simplify())
		if err != nil {
			return err
		}
		first := &program.Inst[program.Start]
		if len(first.Rune) == 0 || program.Inst[first.Out].Op != syntax.InstMatch {
			return unimplemented("look-ahead past one character")
		}
		l[uint32(2*tree.Cap)] = lookAhead{first, tree.Name == requireGroup}
		tree.Sub[0] = &syntax.Regexp{Op: syntax.OpEmptyMatch}
	}
	for _, sub := range tree.Sub {
		if err := l.takeFrom(sub); err != nil {
			return err
		}
	}
	return nil
}
