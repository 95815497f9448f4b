package tokenizer

import (
	"bytes"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/netc/netc/runtime/tokens"
)

var (
	python   = flag.String("python", "", "a Python with the package tokenizers, to compare with")
	files    = flag.String("files", "", "patterns of more files to compare on, between commas")
	charsMap = flag.String("charsmap", "", "a file with SentencePiece's compiled table of replacements")
	count    = flag.Int("texts", 100_000, "how many seeded texts to compare on")
)

// questions is what testdata/peer.py is asked.
type questions struct {
	Texts  []string   // to encode
	Groups [][]string // texts and pairs, to encode within the Bound
	Bound  int
	Tokens [][]int32 // to decode
}

type answers struct {
	Tokens  [][]int32
	Cut     [][2][]int32 // with their types
	Decoded []string
	Seconds float64
}

func newQuestions(t *tokens.Tokenizer, texts []string) questions {
	q := questions{Texts: texts, Bound: 33}
	random := rand.New(rand.NewPCG(1, 1))
	for i := 0; i+2 < len(texts); i += 10 {
		q.Groups = append(q.Groups, texts[i:i+1], texts[i:i+2])
		encoded := t.Encode([]int32{}, texts[i])
		damaged := slices.DeleteFunc(slices.Clone(encoded), func(int32) bool { return random.IntN(4) == 0 })
		q.Tokens = append(q.Tokens, encoded, append(damaged, random.Int32N(int32(len(t.Flags))+9)))
	}
	return q
}

func check(t *testing.T, tokenizer *tokens.Tokenizer, q questions, want answers) {
	t.Helper()
	faults := 0
	differ := func(format string, args ...any) {
		if faults++; faults <= 3 {
			t.Errorf(format, args...)
		}
	}
	for i, text := range q.Texts {
		if got := tokenizer.Encode(nil, text); !slices.Equal(got, want.Tokens[i]) {
			differ("%+q gives\n%v, not\n%v", text, got, want.Tokens[i])
		}
	}
	input := tokens.Input{Tokenizer: tokenizer, Longest: q.Bound}
	for i, group := range q.Groups {
		if got, types := input.Encode(nil, nil, group...); !slices.Equal(got, want.Cut[i][0]) || !slices.Equal(types, want.Cut[i][1]) {
			differ("%+q gives\n%v %v, not\n%v", group, got, types, want.Cut[i])
		}
	}
	for i, given := range q.Tokens {
		if got := string(tokenizer.Decode(nil, given)); got != want.Decoded[i] {
			differ("%v gives\n%+q, not\n%+q", given, got, want.Decoded[i])
		}
	}
	if faults > 0 {
		t.Errorf("%d answers differ", faults)
	}
}

func askPeer[T any](t *testing.T, input T, arguments ...string) []byte {
	t.Helper()
	command := exec.Command(*python, append([]string{"testdata/peer.py"}, arguments...)...)
	command.Stdin, command.Stderr = bytes.NewReader(must(json.Marshal(input))), os.Stderr
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return output
}

func ask(t *testing.T, path string, q questions) (a answers) {
	t.Helper()
	if err := json.Unmarshal(askPeer(t, q, "answer", path), &a); err != nil {
		t.Fatal(err)
	}
	return a
}

// TestAgainstHuggingFace compares on tokenizers that it trains, and on any that -files names. With -v it gives the speeds.
func TestAgainstHuggingFace(t *testing.T) {
	if *python == "" {
		t.Skip("it needs -python")
	}
	folder := t.TempDir()
	askPeer(t, seededTexts(1, 3000), "train", folder, *charsMap)
	texts := seededTexts(2, *count)
	for pattern := range strings.SplitSeq(filepath.Join(folder, "*.json")+","+*files, ",") {
		for _, path := range must(filepath.Glob(pattern)) {
			t.Run(strings.ReplaceAll(strings.TrimPrefix(path, folder), "/", "_"), func(t *testing.T) { compare(t, path, texts) })
		}
	}
}

func compare(t *testing.T, path string, texts []string) {
	start := time.Now()
	compiled := must(Read(path, false))
	t.Logf("compiled to %.1f MB in %.2f s", float64(len(compiled.Tables))/1e6, time.Since(start).Seconds())
	tokenizer := tokens.Open(compiled.Tables)
	for _, q := range []questions{newQuestions(tokenizer, texts), newQuestions(tokenizer, everyCharacter())} {
		want := ask(t, path, q)
		check(t, tokenizer, q, want)
		var encoded []int32
		start = time.Now()
		for _, text := range q.Texts {
			encoded = tokenizer.Encode(encoded[:0], text)
		}
		seconds, megabytes := time.Since(start).Seconds(), float64(len(strings.Join(q.Texts, "")))/1e6
		t.Logf("%d texts: %.1f MB/s, against %.1f: %.1fx", len(q.Texts), megabytes/seconds, megabytes/want.Seconds, want.Seconds/seconds)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
