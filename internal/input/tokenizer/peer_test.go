package tokenizer

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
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
	update   = flag.Bool("update", false, "have -python train the tokenizers in testdata again, and record its answers")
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

// answer is netc's side of testdata/peer.py.
func answer(t *tokens.Tokenizer, q questions) (a answers) {
	var encoded []int32
	start := time.Now()
	for _, text := range q.Texts {
		encoded = t.Encode(encoded[:0], text)
	}
	a.Seconds = time.Since(start).Seconds()
	for _, text := range q.Texts {
		a.Tokens = append(a.Tokens, t.Encode(nil, text))
	}
	input := tokens.Input{Tokenizer: t, Longest: q.Bound}
	for _, group := range q.Groups {
		cut, types := input.Encode(nil, nil, group...)
		a.Cut = append(a.Cut, [2][]int32{cut, types})
	}
	for _, given := range q.Tokens {
		a.Decoded = append(a.Decoded, string(t.Decode(nil, given)))
	}
	return a
}

func (a answers) digest() string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%v %v %+q", a.Tokens, a.Cut, a.Decoded)))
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

// checkEach reports the first answers that differ.
func checkEach[Q, A any](t *testing.T, asked []Q, got, want []A) {
	t.Helper()
	faults := 0
	for i := range asked {
		if reflect.DeepEqual(got[i], want[i]) || fmt.Sprint(got[i]) == fmt.Sprint(want[i]) { // nil is as good as empty
			continue
		}
		faults++
		if faults <= 3 {
			t.Errorf("%#v gives\n%#v, not\n%#v", asked[i], got[i], want[i])
		}
	}
	if faults > 0 {
		t.Errorf("%d of %d answers differ", faults, len(asked))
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
	texts := seededTexts(2, *count)
	compareEach := func(t *testing.T, pattern string) {
		for i, path := range must(filepath.Glob(pattern)) {
			t.Run(fmt.Sprint(i, "-", filepath.Base(path)), func(t *testing.T) { compare(t, path, texts) })
		}
	}
	t.Run("trained", func(t *testing.T) {
		folder := t.TempDir()
		askPeer(t, seededTexts(1, 1500), "train", folder, *charsMap)
		compareEach(t, filepath.Join(folder, "*.json"))
	})
	t.Run("given", func(t *testing.T) {
		for pattern := range strings.SplitSeq(*files, ",") {
			compareEach(t, pattern)
		}
	})
}

func compare(t *testing.T, path string, texts []string) {
	start := time.Now()
	compiled := must(Read(path, false))
	t.Logf("%s: compiled to %.1f MB in %.2f s", path, float64(len(compiled.Tables))/1e6, time.Since(start).Seconds())
	tokenizer := tokens.Open(compiled.Tables)
	for i, texts := range [][]string{texts, everyCharacter()} {
		t.Run([]string{"seeded", "characters"}[i], func(t *testing.T) {
			q := newQuestions(tokenizer, texts)
			got, want := answer(tokenizer, q), ask(t, path, q)
			checkEach(t, q.Texts, got.Tokens, want.Tokens)
			checkEach(t, q.Groups, got.Cut, want.Cut)
			checkEach(t, q.Tokens, got.Decoded, want.Decoded)
			megabytes := float64(len(strings.Join(q.Texts, ""))) / 1e6
			t.Logf("%d texts: %.1f MB/s, against %.1f: %.1fx", len(q.Texts), megabytes/got.Seconds, megabytes/want.Seconds, want.Seconds/got.Seconds)
		})
	}
}

// TestRecordedAnswers compares with digests of what Hugging Face's tokenizers answered for the small tokenizers in testdata.
func TestRecordedAnswers(t *testing.T) {
	const record = "testdata/answers.txt"
	if *update {
		askPeer(t, seededTexts(1, 25), "train", "testdata")
	}
	var lines strings.Builder
	for _, path := range must(filepath.Glob("testdata/*.json")) {
		tokenizer := open(filepath.Base(path))
		q := newQuestions(tokenizer, seededTexts(2, 500))
		a := answer(tokenizer, q)
		if *update {
			a = ask(t, path, q)
		}
		fmt.Fprintln(&lines, filepath.Base(path), a.digest())
	}
	if *update {
		must(0, os.WriteFile(record, []byte(lines.String()), 0o666))
	}
	if want := string(must(os.ReadFile(record))); lines.String() != want {
		t.Errorf("the answers are\n%snot\n%sTestAgainstHuggingFace shows where they differ", &lines, want)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
