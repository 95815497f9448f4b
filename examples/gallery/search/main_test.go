package main

import (
	"testing"
	"testing/fstest"

	"github.com/netc/netc/examples/gallery/internal/must"
)

// The test's model is tiny and untrained, so it knows a text only by its words.
//go:generate go tool netc build ../../../internal/input/huggingface/testdata/bert-embedder -o . --runtime github.com/netc/netc/runtime

func TestTheQueryItselfComesFirst(t *testing.T) {
	found := must.Get(paragraphs(fstest.MapFS{
		"pets.txt":       {Data: []byte("a dog ran\r\n\r\nthe cat\r\nsat\r\n")},
		"notes/more.md":  {Data: []byte("the red dog sat on a mat\n")},
		"notes/main.bin": {Data: []byte("the cat sat")},
	}))
	rank(must.Get(Load()), found, "The cat sat")
	if len(found) != 3 || found[0].file != "pets.txt" || found[0].text != "the cat sat" || found[0].score < 0.9999 || found[1].score > 0.9999 {
		t.Errorf("found %v", found)
	}
}
