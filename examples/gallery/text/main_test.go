package main

import (
	"io"
	"io/fs"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestLearnsMoreThanBigrams(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	source, err := goSource()
	check(err)
	source, err = fs.Sub(source, "go")
	check(err)
	c, err := readCorpus(source)
	check(err)
	random := rand.New(rand.NewPCG(1, 0))
	m, err := train(draw(c.training, 6400, 16, random), 1, io.Discard)
	check(err)

	lstm, bigram, err := measure(m, c)
	check(err)
	if t.Logf("bits per byte: LSTM %.2f, bigram %.2f", lstm, bigram); !(lstm < bigram-0.2) {
		t.Error("the LSTM should be clearly ahead")
	}

	var text strings.Builder
	check(sample(&text, m, "func ", 2000, random))
	if got := text.String(); len(got) != 2005 || !strings.HasPrefix(got, "func ") || !strings.Contains(got, "\treturn ") {
		t.Errorf("the sample does not look like Go:\n%s", got)
	}
}
