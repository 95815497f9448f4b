package huggingface

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path"
	"slices"
	"strings"
)

// settings is a JSON object of which each member must be read, or be known not to matter.
// A faulty member reads as its default and is recorded, so that one run reports all.
type settings struct {
	path    string
	within  string // the name of the object and a dot, if it is a member of another
	members map[string]json.RawMessage
	isRead  map[string]bool
	faults  *faults
}

// faults is what is wrong with a folder.
type faults []error

func (f *faults) addf(format string, args ...any) { *f = append(*f, fmt.Errorf(format, args...)) }

// maxSettingsBytes leaves room for the names of many thousand labels or added tokens.
const maxSettingsBytes = 64 << 20

// readJSON decodes a file, and reports whether there is one.
func readJSON[T any](path string, into *T, f *faults) (exists bool) {
	content, err := readSmallFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false
	}
	if err != nil {
		f.addf("%w", err)
		return true
	}
	content = bytes.TrimPrefix(content, []byte("\uFEFF"))
	err = json.Unmarshal(content, into)
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case bytes.HasPrefix(content, []byte("version https://git-lfs.")):
		f.addf("%s is a Git LFS pointer, not the file it stands for; run `git lfs pull`", path)
	case isSyntax:
		f.addf("%s:%d: the file is not JSON: %w", path, 1+bytes.Count(content[:syntax.Offset], []byte("\n")), err)
	case err != nil:
		f.addf("%s: the file does not have the form that Hugging Face gives it", path)
	}
	return true
}

func readSmallFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxSettingsBytes+1))
	if len(content) > maxSettingsBytes {
		return nil, fmt.Errorf("%s: a file of settings is at most %d MiB", path, maxSettingsBytes>>20)
	}
	return content, err
}

// readSettings takes a file that does not exist for one without members.
func readSettings(path string, f *faults) *settings {
	s := &settings{path: path, isRead: map[string]bool{}, faults: f}
	readJSON(path, &s.members, f)
	return s
}

// has reports whether a member is there and is not null.
func (s *settings) has(key string) bool {
	return s.members[key] != nil && string(s.members[key]) != "null"
}

// refuse records that a member cannot be as it is.
func (s *settings) refuse(key, reason string) {
	const mostShown = 60
	s.isRead[key] = true
	var value bytes.Buffer
	if json.Compact(&value, s.members[key]) != nil {
		value.WriteString("missing")
	}
	shown := fmt.Sprintf("%.*s", mostShown, &value)
	if len(shown) < value.Len() {
		shown += "…"
	}
	s.faults.addf("%s: %q is %s, but %s", s.path, s.within+key, shown, reason)
}

// member returns a member for which isValid, if it is not nil, holds. What describes such a value.
func member[T any](s *settings, key string, otherwise T, what string, isValid func(T) bool) T {
	s.isRead[key] = true
	if !s.has(key) {
		return otherwise
	}
	var value T
	if json.Unmarshal(s.members[key], &value) != nil || isValid != nil && !isValid(value) {
		s.refuse(key, "it must be "+what)
		return otherwise
	}
	return value
}

func (s *settings) flag(key string, otherwise bool) bool {
	return member(s, key, otherwise, "true or false", nil)
}

func (s *settings) text(key, otherwise string) string {
	return member(s, key, otherwise, "a string", nil)
}

func (s *settings) texts(key string) []string {
	return member[[]string](s, key, nil, "a list of strings", nil)
}

func (s *settings) positive(key string, otherwise float64) float64 {
	return member(s, key, otherwise, "a positive number", func(x float64) bool { return x > 0 })
}

func (s *settings) rate(key string, otherwise float64) float64 {
	return member(s, key, otherwise, "from 0 to 1", func(x float64) bool { return 0 <= x && x <= 1 })
}

// whole also takes a number such as 512.0.
func (s *settings) whole(key string, otherwise, least, most int) int {
	what := fmt.Sprintf("a whole number from %d to %d", least, most)
	return int(member(s, key, float64(otherwise), what, func(x float64) bool {
		return x == math.Floor(x) && float64(least) <= x && x <= float64(most)
	}))
}

const maxSize = 1 << 30

func (s *settings) size(key string, otherwise int) int { return s.whole(key, otherwise, 1, maxSize) }

// oneOf returns a member that is among some strings.
func (s *settings) oneOf(key, otherwise string, implemented ...string) string {
	value := s.text(key, otherwise)
	if !slices.Contains(implemented, value) {
		s.refuse(key, "netc implements only "+strings.Join(implemented, ", "))
		return otherwise
	}
	return value
}

// only refuses a member unless it has the one value that netc implements.
func only[T comparable](s *settings, key string, implemented T) {
	spelt, _ := json.Marshal(implemented)
	member(s, key, implemented, string(spelt)+", since netc implements nothing else", func(x T) bool { return x == implemented })
}

// object returns a member that has members of its own.
func (s *settings) object(key string) *settings {
	members := member[map[string]json.RawMessage](s, key, nil, "an object", nil)
	return &settings{path: s.path, within: s.within + key + ".", members: members, isRead: map[string]bool{}, faults: s.faults}
}

// pass marks members as having no bearing on what the model computes. A * in a name stands for any text.
func (s *settings) pass(names ...string) {
	for key := range s.members {
		for _, name := range names {
			if matches, _ := path.Match(name, key); matches {
				s.isRead[key] = true
			}
		}
	}
}

// refuseRest refuses the members that have not been read.
func (s *settings) refuseRest() {
	const mostListed = 20
	for _, key := range slices.Sorted(maps.Keys(s.members)) {
		if s.has(key) && !s.isRead[key] && len(*s.faults) < mostListed {
			s.refuse(key, "netc does not implement that setting; remove it only if it has no effect on the results")
		}
	}
}
