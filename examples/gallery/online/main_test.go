package main

import (
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"sync"
	"testing"

	"github.com/netc/netc/examples/gallery/internal/must"
	"github.com/netc/netc/examples/gallery/internal/serve/servetest"
)

func start(t *testing.T) (m *Model, handler http.Handler, path string) {
	path = filepath.Join(t.TempDir(), "learned.safetensors")
	m = must.Get(open(path))
	return m, routes(m, path), path
}

func TestFollowsItsTeachersWhileItServes(t *testing.T) {
	m, handler, path := start(t)
	random := rand.New(rand.NewPCG(1, 0))
	// The second teacher has other names for the same three colours.
	for _, names := range [][3]Name{{NameRed, NameGreen, NameBlue}, {NamePink, NameBlue, NameGreen}} {
		draw := func() (e Example) {
			strongest := random.IntN(3)
			e.Rgb = [3]float32{127 * random.Float32(), 127 * random.Float32(), 127 * random.Float32()}
			e.Rgb[strongest] += 128
			e.Name = names[strongest]
			return e
		}
		var others sync.WaitGroup
		for range memory + 20 {
			lesson := draw()
			others.Go(func() { servetest.Call[Output](t, handler, "/predict", lesson.Input) })
			servetest.Call[Output](t, handler, "/learn", lesson)
		}
		others.Wait()
		right := 0
		for range 200 {
			if e := draw(); servetest.Call[Output](t, handler, "/predict", e.Input).Guess == e.Name {
				right++
			}
		}
		if right < 190 {
			t.Errorf("after lessons in %v, %d of 200 colours get the right name", names, right)
		}
	}
	if must.Get(open(path)).Digest() != m.Digest() {
		t.Error("a restart would lose what has been learned")
	}
}

func TestABadLessonLeavesNoTrace(t *testing.T) {
	m, handler, _ := start(t)
	before := m.Digest()
	servetest.Refuses(t, handler, "/learn", map[string]string{
		`{"rgb": [1, 2, 3], "name": "mauve"}`: "mauve",
		`{"rgb": [1, 2, 3]}`:                  "name",
		`{"rgb": [1, 2], "name": "red"}`:      "rgb",
	})
	if m.Digest() != before {
		t.Error("the weights have changed")
	}
	if out := servetest.Call[Output](t, handler, "/learn", Example{Input{[3]float32{255, 0, 0}}, NameRed}); out.Guess != NameRed {
		t.Errorf("after a good lesson in red, the guess is %v", out.Guess)
	}
}
