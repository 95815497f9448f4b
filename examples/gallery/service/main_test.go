package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/examples/gallery/internal/digits"
	"github.com/netc/netc/examples/gallery/internal/must"
	"github.com/netc/netc/examples/gallery/internal/serve/servetest"
)

func TestReadsDigits(t *testing.T) {
	handler := routes(must.Get(Load()))
	_, test := digits.Load()
	right := 0
	for _, d := range test {
		var in Input
		for p, ink := range d.Pixels {
			in.Pixels[p] = 16 * ink
		}
		out := servetest.Call[Output](t, handler, "/predict", in)
		if out.Probs[d.Label] == slices.Max(out.Probs[:]) && out.Probs[d.Label] > 0.5 {
			right++
		}
	}
	if right < len(test)*95/100 {
		t.Errorf("%d of %d digits are read rightly", right, len(test))
	}
}

func TestRefusesBadRequests(t *testing.T) {
	servetest.Refuses(t, routes(must.Get(Load())), "/predict", map[string]string{
		`{"pixels": [1, 2]}`:       "pixels",
		`{"pixel": []}`:            "pixel",
		`{"pixels": "dark"}`:       "pixels",
		`{"pixels"`:                "unexpected end",
		strings.Repeat(" ", 1<<17): "too large",
	})
}
