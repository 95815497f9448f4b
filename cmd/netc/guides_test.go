package main

import (
	"encoding/json"
	"flag"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var published = flag.String("published", "", "the folder of the published models that the guides to ONNX use")

// guide follows a page of the documentation in a folder of its own.
type guide struct {
	*testing.T
	dir    string
	blocks map[string][]string // the code that is still to come, by language
}

// openGuide links files into the guide's folder, under the given names.
func openGuide(t *testing.T, page string, files map[string]string) *guide {
	g := &guide{t, t.TempDir(), map[string][]string{}}
	for name, path := range files {
		path, err := filepath.Abs(path)
		if _, missing := os.Stat(path); missing != nil || *published == "" {
			t.Skipf("it needs -published, and %s", name)
		}
		g.check(err)
		g.check(os.Symlink(path, filepath.Join(g.dir, name)))
	}
	text, err := os.ReadFile(filepath.Join("../../docs", page))
	g.check(err)
	for _, block := range regexp.MustCompile("(?s)```(\\w*)\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		g.blocks[block[1]] = append(g.blocks[block[1]], block[2])
	}
	return g
}

func (g *guide) check(err error) {
	if g.Helper(); err != nil {
		g.Fatal(err)
	}
}

func (g *guide) next(language string) string {
	block := g.blocks[language][0]
	g.blocks[language] = g.blocks[language][1:]
	return block
}

func (g *guide) runNext() {
	shell := exec.Command("sh", "-ec", g.next("sh"))
	shell.Dir = g.dir
	output, err := shell.CombinedOutput()
	g.Logf("%s", output)
	g.check(err)
}

func (g *guide) read(name string) string {
	content, err := os.ReadFile(filepath.Join(g.dir, name))
	g.check(err)
	return string(content)
}

func (g *guide) write(name, content string) {
	g.check(os.WriteFile(filepath.Join(g.dir, name), []byte(content), 0o666))
}

func TestGuidesStreamingAudio(t *testing.T) {
	files := map[string]string{}
	for _, name := range []string{"silero-vad.onnx", "silero-vad.wav", "silero-vad.speech.txt"} {
		files[name] = filepath.Join(*published, name)
	}
	g := openGuide(t, "streaming-audio.md", files)
	g.runNext()
	g.write("vad/model.net", strings.Replace(g.read("vad/model.net"), "\tinput input [576]\n", g.next("netc"), 1))
	g.write("main.go", g.next("go"))
	g.runNext()

	got, want := strings.Fields(g.read("speech.txt")), strings.Fields(g.read("silero-vad.speech.txt"))
	if len(got) != len(want) {
		t.Fatalf("there are %d frames, not %d", len(got), len(want))
	}
	worst := 0.0
	for i := range want {
		x, err := strconv.ParseFloat(got[i], 64)
		g.check(err)
		y, err := strconv.ParseFloat(want[i], 64)
		g.check(err)
		worst = max(worst, math.Abs(x-y))
	}
	if t.Logf("the worst of %d frames is off by %.1e", len(want), worst); !(worst <= 1e-4) {
		t.Fail()
	}
}

func TestGuidesFineTuning(t *testing.T) {
	g := openGuide(t, "fine-tuning.md", map[string]string{
		"mnist.onnx": filepath.Join(*published, "mnist.onnx"), "fashion": "/usr/share/datasets/fashion-mnist",
	})
	g.runNext()
	if got, shown := g.read("mnist.net"), g.next(""); got != shown {
		t.Errorf("the import gives\n%s", got)
	}
	g.write("clothes.net", g.next("netc"))
	g.runNext()
	var score struct{ Accuracy float64 }
	g.check(json.Unmarshal([]byte(g.read("score.json")), &score))
	if t.Logf("the accuracy is %v", score.Accuracy); score.Accuracy < 0.85 {
		t.Fail()
	}
}
