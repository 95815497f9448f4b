package safetensors

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// This file reads and writes the little of JSON that a header uses: objects, strings and lists of sizes.
// encoding/json would add half a megabyte to every program that embeds a model, and accepts repeated keys.

const (
	metadataKey = "__metadata__"
	jsonSpace   = " \t\r\n"
	maxNesting  = 128 // of a field that is skipped, so that no header exhausts the stack
)

// entry is a tensor as the header describes it, before its Data is known.
type entry struct {
	Tensor
	begin, end int
}

func parseHeader(header []byte) (entries []entry, metadata map[string]string, err error) {
	if !utf8.Valid(header) {
		return nil, nil, errors.New("the header is corrupt: it is not UTF-8")
	}
	s := &scanner{rest: string(header), size: len(header)}
	metadata = map[string]string{}
	s.object(func(name string) {
		if name != metadataKey {
			entries = append(entries, s.entry(name))
		} else if !s.accept("null") {
			s.object(func(key string) { metadata[key] = s.text() })
		}
	})
	s.skipSpace()
	if s.rest != "" {
		s.fail("text follows its end")
	}
	return entries, metadata, s.err
}

// scanner consumes a header. After the first error it finds only the end of input, so every loop ends.
type scanner struct {
	rest string
	size int
	err  error
}

func (s *scanner) fail(problem string) {
	if s.err == nil {
		s.err = fmt.Errorf("the header is corrupt at byte %d: %s", lengthSize+s.size-len(s.rest), problem)
	}
	s.rest = ""
}

func (s *scanner) skipSpace() { s.rest = strings.TrimLeft(s.rest, jsonSpace) }

func (s *scanner) accept(token string) (found bool) {
	s.skipSpace()
	s.rest, found = strings.CutPrefix(s.rest, token)
	return found
}

func (s *scanner) expect(token string) {
	if !s.accept(token) {
		s.fail("expected " + token)
	}
}

// list calls item for each of the comma-separated things between two brackets.
func (s *scanner) list(opening, closing string, item func()) {
	s.expect(opening)
	if s.accept(closing) {
		return
	}
	for more := true; more; more = s.accept(",") {
		item()
	}
	s.expect(closing)
}

// object calls value with each key, to consume what follows it.
func (s *scanner) object(value func(key string)) {
	seen := map[string]bool{}
	s.list("{", "}", func() {
		key := s.text()
		if seen[key] {
			s.fail(strconv.Quote(key) + " appears twice")
		}
		seen[key] = true
		s.expect(":")
		value(key)
	})
}

func (s *scanner) entry(name string) entry {
	e := entry{Tensor: Tensor{Name: name}}
	var offsets []int
	s.object(func(key string) {
		switch key {
		case "dtype":
			e.DType = DType(s.text())
		case "shape":
			e.Shape = s.sizes()
		case "data_offsets":
			offsets = s.sizes()
		default:
			s.skipValue(maxNesting)
		}
	})
	if e.DType == "" || e.Shape == nil || len(offsets) != 2 {
		s.fail("tensor " + strconv.Quote(name) + " needs a dtype, a shape and two data_offsets")
		return e
	}
	e.begin, e.end = offsets[0], offsets[1]
	return e
}

// skipValue consumes the value of a field that another writer has added.
func (s *scanner) skipValue(depthLeft int) {
	s.skipSpace()
	switch {
	case depthLeft == 0:
		s.fail("it is nested too deeply")
	case strings.HasPrefix(s.rest, "{"):
		s.object(func(string) { s.skipValue(depthLeft - 1) })
	case strings.HasPrefix(s.rest, "["):
		s.list("[", "]", func() { s.skipValue(depthLeft - 1) })
	case strings.HasPrefix(s.rest, `"`):
		s.text()
	case s.accept("true"), s.accept("false"), s.accept("null"):
	default:
		after := strings.TrimLeft(s.rest, "0123456789+-.eE")
		if after == s.rest {
			s.fail("expected a value")
			return
		}
		s.rest = after
	}
}

func (s *scanner) sizes() []int {
	sizes := []int{}
	s.list("[", "]", func() { sizes = append(sizes, s.natural()) })
	return sizes
}

func (s *scanner) natural() int {
	s.skipSpace()
	after := strings.TrimLeft(s.rest, "0123456789")
	size, err := strconv.Atoi(s.rest[:len(s.rest)-len(after)])
	if err != nil {
		s.fail("expected a size")
		return 0
	}
	s.rest = after
	return size
}

func (s *scanner) text() string {
	s.expect(`"`)
	text := []byte{}
	for {
		stop := strings.IndexAny(s.rest, `"\`)
		if stop < 0 {
			s.fail("a string does not end")
			return ""
		}
		text = append(text, s.rest[:stop]...)
		s.rest = s.rest[stop:]
		if s.accept(`"`) {
			return string(text)
		}
		r := s.escape()
		if utf16.IsSurrogate(r) {
			r = utf16.DecodeRune(r, s.escape())
		}
		text = utf8.AppendRune(text, r)
	}
}

// escape consumes a backslash and the code that follows it.
func (s *scanner) escape() rune {
	const codes, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	if len(s.rest) >= 6 && s.rest[:2] == `\u` {
		if unit, err := strconv.ParseUint(s.rest[2:6], 16, 16); err == nil {
			s.rest = s.rest[6:]
			return rune(unit)
		}
	}
	if len(s.rest) >= 2 && s.rest[0] == '\\' {
		if i := strings.IndexByte(codes, s.rest[1]); i >= 0 {
			s.rest = s.rest[2:]
			return rune(meanings[i])
		}
	}
	s.fail("a string has a bad escape")
	return utf8.RuneError
}

func formatHeader(f *File) (string, error) {
	var members []string
	if len(f.Metadata) > 0 {
		var pairs []string
		for key, value := range f.Metadata {
			pairs = append(pairs, quote(key)+":"+quote(value))
		}
		slices.Sort(pairs)
		members = append(members, quote(metadataKey)+":{"+strings.Join(pairs, ",")+"}")
	}
	taken, position := map[string]bool{metadataKey: true}, 0
	for _, t := range f.Tensors {
		if err := t.Check(); err != nil {
			return "", err
		}
		if taken[t.Name] {
			return "", fmt.Errorf("the tensor name %q is taken", t.Name)
		}
		taken[t.Name] = true
		members = append(members, fmt.Sprintf(`%s:{"dtype":"%s","shape":%s,"data_offsets":[%d,%d]}`,
			quote(t.Name), t.DType, FormatShape(t.Shape), position, position+len(t.Data)))
		position += len(t.Data)
	}
	header := "{" + strings.Join(members, ",") + "}"
	// Padding aligns the data for readers that map the file into memory.
	return header + strings.Repeat(" ", -len(header)&7), nil
}

func quote(text string) string {
	quoted := []byte{'"'}
	for _, r := range text {
		if r < ' ' || r == '"' || r == '\\' {
			quoted = fmt.Appendf(quoted, `\u%04x`, r)
		} else {
			quoted = utf8.AppendRune(quoted, r)
		}
	}
	return string(append(quoted, '"'))
}
