package tokenizer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/netc/netc/runtime/tokens"
)

var opened = map[string]*tokens.Tokenizer{}

func open(name string) *tokens.Tokenizer {
	if opened[name] == nil {
		opened[name] = tokens.Open(must(Read("testdata/"+name, false)).Tables)
	}
	return opened[name]
}

const letters = `"model": {"type": "BPE", "vocab": {"a": 0, "b": 1, "ab": 2, "c": 3}, "merges": ["a b"]}`

// with returns a small tokenizer with some more members.
func with(members string) []byte { return []byte("{" + letters + ", " + members + "}") }

func splitBy(regex string) string {
	return `"pre_tokenizer": {"type": "Split", "behavior": "Isolated", "pattern": {"Regex": ` + string(must(json.Marshal(regex))) + `}}`
}

var refusals = map[string]string{
	`"normalizer": {"type": "Sequence", "normalizers": [{"type": "ByteLevel"}]}`:     `normalizer "ByteLevel": netc does not implement this type`,
	`"normalizer": {"type": "Precompiled", "precompiled_charsmap": "/////////w=="}`:  "precompiled_charsmap is damaged",
	`"normalizer": {"type": "NFC", "quick": true}`:                                   `normalizer "NFC": netc does not implement the setting "quick"`,
	`"pre_tokenizer": {"type": "FixedLength", "length": 3}`:                          `pre_tokenizer "FixedLength": netc does not implement this type`,
	`"pre_tokenizer": {"type": "Punctuation", "behavior": "Both"}`:                   `the behavior "Both"`,
	`"pre_tokenizer": {"type": "Metaspace", "replacement": ""}`:                      `"" is not one character`,
	`"post_processor": {"type": "BertProcessing", "cls": ["a", 9], "sep": ["b", 1]}`: "the token 9 is not in the vocabulary",
	`"post_processor": {"type": "TemplateProcessing", "single": [{}]}`:               `single: special_tokens lacks ""`,
	`"decoder": {"type": "CTC"}`:                                                     `decoder "CTC"`,
	`"truncation": {"strategy": "Middle"}`:                                           `the strategy "Middle"`,
	`"model": {"type": "WordLevel"}`:                                                 `model: netc does not implement the type "WordLevel"`,
	`"model": {"dropout": 0.1}`:                                                      "dropout",
	`"model": {"end_of_word_suffix": "</w>"}`:                                        "end_of_word_suffix",
	`"model": {"unk_token": "?"}`:                                                    "unk_token is not in the vocab",
	`"model": {"merges": [["b", "a"]]}`:                                              `merges: the vocab lacks "b", "a" or what they make`,
	`"model": {"vocab": {"a": 99999999}}`:                                            `"a" has the number 99999999`,
	`"model": {"vocab": {"a": 0, "b": 0}}`:                                           `"a" and "b" both have the number 0`,
	`"model": null`:                                                                  "it has no model",
	"\n\n}":                                                                          "line 3: it is not JSON",
	splitBy(`a*`):                                                                    "a pattern that matches the empty string",
	splitBy(`(?<=a)b`):                                                               "(?<",
	splitBy(`a(?!bc)`):                                                               "look-ahead past one character",
	splitBy(`\p{Han}+`):                                                              `\p{Han}`,
	splitBy(`[a&&b]`):                                                                "&& within a class",
	splitBy(`a++`):                                                                   "nested repetition",
	splitBy(strings.Repeat(`\p{L}`, 500)):                                            "more than 2000 bytes",
	`"decoder": ` + strings.Repeat(`{"type": "Sequence", "decoders": [`, 101) + strings.Repeat("]}", 101): "more than 100 parts",
	splitBy(`a$`):             "implement $",
	splitBy(`[ab]*a[ab]{20}`): "more than 2000 states",
}

func TestRefusals(t *testing.T) {
	for members, want := range refusals {
		if _, err := Compile(with(members), false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives the error %v, not %s", members, err, want)
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(with(splitBy(`a(?!b)|\s+`)), "aab ")
	f.Add(with(`"added_tokens": [{"id": 4, "content": " ", "rstrip": true}]`), "a  b")
	f.Add([]byte(`{"model": {"vocab": [["?", 0], ["a", -1.5]], "unk_id": 0}, "decoder": {"type": "ByteFallback"}}`), "a\xffb")
	f.Fuzz(func(t *testing.T, content []byte, text string) {
		compiled, err := Compile(content, false)
		if err != nil {
			return
		}
		tokenizer := tokens.Open(compiled.Tables)
		if decoded := tokenizer.Decode(nil, tokenizer.Encode(nil, text)); !utf8.Valid(decoded) {
			t.Errorf("%q comes back as %q", text, decoded)
		}
	})
}

func TestDigestIsOfMeaning(t *testing.T) {
	content := with(`"normalizer": {"type": "Prepend", "prepend": "c"}`)
	var indented bytes.Buffer
	must(0, json.Indent(&indented, content, "", "\t"))
	want := must(Compile(content, false))
	for variant, isSame := range map[string]bool{
		"\ufeff" + strings.ReplaceAll(indented.String(), "\n", "\r\n"):                   true,
		strings.Replace(string(content), `"a b"`, `["a", "b"]`, 1):                       true,
		string(with(`"padding": {}, "normalizer": {"prepend": "c", "type": "Prepend"}`)): true,
		strings.Replace(string(content), `"a b"`, "", 1):                                 false,
		strings.Replace(string(content), `"c": 3`, `"d": 3`, 1):                          false,
		string(with(`"normalizer": {"type": "Prepend", "prepend": "a"}`)):                false,
	} {
		if got := must(Compile([]byte(variant), false)); (got.Digest == want.Digest) != isSame || (got.Tables == want.Tables) != isSame {
			t.Errorf("%s has the digest %s, beside %s", variant, got.Digest, want.Digest)
		}
	}
	if want.Digest != "4211d7df358587df" {
		t.Errorf("the digest has become %s, so users' weights would be refused", want.Digest)
	}
}

func TestStreamSplitsCharacters(t *testing.T) {
	for _, name := range []string{"roberta.json", "mistral.json", "bert.json"} {
		tokenizer := open(name)
		decoder := tokenizer.NewDecoder()
		for _, text := range seededTexts(3, 100) {
			encoded := tokenizer.Encode(nil, text)
			var whole []byte
			for _, token := range encoded {
				part := decoder.Append(nil, token)
				if !utf8.Valid(part) {
					t.Fatalf("%s: a part of %q is %q", name, text, part)
				}
				whole = append(whole, part...)
			}
			if got, want := decoder.Finish(whole), tokenizer.Decode(nil, encoded); !bytes.Equal(got, want) {
				t.Fatalf("%s: the stream gives %q, not %q", name, got, want)
			}
		}
	}
	decoder, parts := open("smol.json").NewDecoder(), open("smol.json").EncodeBare(nil, "\U0010aaaa")
	if early, late := decoder.Append(nil, parts[:len(parts)-1]...), decoder.Finish(nil); len(early) > 0 || string(late) != "\ufffd" {
		t.Errorf("an unfinished character gives %q and then %q", early, late)
	}
}

func TestSparedTexts(t *testing.T) {
	for strategy, want := range map[string][]int32{"OnlyFirst": {0, 1, 1, 1}, "OnlySecond": {0, 0, 0, 1}} {
		input := tokens.Input{Tokenizer: tokens.Open(must(Compile(with(`"truncation": {"strategy": "`+strategy+`"}`), false)).Tables), Longest: 4}
		if got, _ := input.Encode(nil, nil, "aaa", "bbb"); !slices.Equal(got, want) {
			t.Errorf("%s gives %v, not %v", strategy, got, want)
		}
		if got, _ := input.Encode(nil, nil, "aaaa", "bbbb"); len(got) != 8 {
			t.Errorf("%s cuts off a whole text: %v", strategy, got)
		}
	}
}

// Each merge here undoes the one before it, so the last letter of a long word decides its first token.
func TestMergesThatReachBack(t *testing.T) {
	m := struct {
		Vocab  map[string]int
		Merges [][]string
	}{Vocab: map[string]int{}}
	var word []rune
	for i := range 1000 {
		word = append(word, rune('一'+i))
		m.Vocab[string(word[i])] = len(m.Vocab)
		if i > 0 {
			m.Vocab[string(word[i-1:])] = len(m.Vocab)
			m.Merges = slices.Insert(m.Merges, 0, []string{string(word[i-1]), string(word[i])})
		}
	}
	tokenizer := tokens.Open(must(Compile([]byte(`{"model": `+string(must(json.Marshal(m)))+"}"), false)).Tables)
	for _, length := range []int{999, 1000} {
		if got := tokenizer.Encode(nil, string(word[:length])); len(got) != 500 || (got[0] == 0) != (length == 999) {
			t.Errorf("%d letters give %d tokens, from %v", length, len(got), got[:3])
		}
	}
}

// Go's regexp prefers the same matches as Oniguruma does. The first pattern fails late, so searches meet at checkpoints.
func TestPatternsMatchAsRegexpDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, source := range []string{`(?:ab|a)*c`, `a+?b|a{2,3}|b+c?`, `(?i:Ab)+|[^a]a`} {
		steps := []tokens.Step{{Op: tokens.Replace, Pattern: must(compileRegex(source)), Text: "_"}}
		for range 100 {
			text := make([]byte, random.IntN(300))
			for i := range text {
				text[i] = (strings.Repeat("aaaaaaaaab", 8) + "c")[random.IntN(81)]
			}
			if got, want := tokens.Normalise(steps, string(text)), regexp.MustCompile(source).ReplaceAllString(string(text), "_"); got != want {
				t.Fatalf("%s makes %s of %s, not %s", source, got, text, want)
			}
		}
	}
}

// BenchmarkLongRuns should show the same speed for each length.
func BenchmarkLongRuns(b *testing.B) {
	for name, tokenizer := range map[string]*tokens.Tokenizer{
		"bert": open("bert.json"), "llama3": open("llama3.json"), "mistral": open("mistral.json"), "xlmr": open("xlmr.json"),
		"late failure": tokens.Open(must(Compile(with(splitBy(`[ a]*b`)), false)).Tables),
	} {
		for _, run := range []string{"a", " ", "\u0301\u0323"} {
			for _, length := range []int{1e4, 1e6} {
				text := strings.Repeat(run, length)
				b.Run(fmt.Sprintf("%s/%+q/%d", name, run, length), func(b *testing.B) {
					b.SetBytes(int64(len(text)))
					var encoded []int32
					for b.Loop() {
						encoded = tokenizer.Encode(encoded[:0], text)
					}
				})
			}
		}
	}
}
