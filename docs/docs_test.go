// Package docs_test compiles the snippets of the README and the manual.
package docs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/netc/netc"
	"github.com/netc/netc/codegen"
	"github.com/netc/netc/codegen/gpu"
	"github.com/netc/netc/passes/elaborate"
)

// home is where the snippets and their nets pretend to be. Nothing is written there.
const home = netc.Module + "/docs/snippets/"

type snippet struct{ page, text string }

func snippets(t *testing.T, language string) (found []snippet) {
	pages, _ := filepath.Glob("*.md")
	for _, page := range append(pages, "../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllSubmatch(text, -1) {
			found = append(found, snippet{page, string(block[1])})
		}
	}
	if found == nil {
		t.Fatalf("the manual has no %s", language)
	}
	return found
}

// generate returns the package of a net, of some statements of one, or of some layers.
func generate(t *testing.T, name string, s snippet) []codegen.File {
	if strings.HasPrefix(s.text, "\t") {
		s.text = "net Part {\n" + s.text + "output output = [0]\n}"
	} else if !strings.Contains(s.text, "net ") { // layers alone
		s.text += "net Part { input x; output y = x }"
	}
	model, err := elaborate.Source(filepath.Join("testdata", s.page), []byte(s.text))
	if err != nil {
		t.Fatal(err)
	}
	options := codegen.Options{Package: name, Runtime: netc.Module + "/runtime", Source: s.page, Target: "portable"}
	if name == "digits" {
		options.GPU = new(gpu.Float32)
	}
	generated, err := codegen.Generate(model, options)
	if err != nil {
		t.Fatal(err)
	}
	return generated.Files
}

// packageOf names the Go package that other snippets know a page's first net by.
var packageOf = map[string]string{"../README.md": "digits", "tutorial.md": "penguins", "streaming-audio.md": "vad", "text.md": "reviews"}

// surroundings are what snippets that are not whole programs take for granted.
const surroundings = `package snippet

import (
	"context"
	"io"
	"log"

	"` + home + `digits"
	"` + home + `embedder"
	"` + home + `pets"
	"` + home + `writer"
	"` + netc.Module + `/images"
)

var (
	ctx      context.Context
	file     io.Reader
	pixels   [64]float32
	examples []digits.Example
)

func _() {
%s
}
`

func TestSnippetsCompile(t *testing.T) {
	overlay := map[string][]byte{}
	add := func(folder string, files ...codegen.File) {
		for _, file := range files {
			path, _ := filepath.Abs(filepath.Join("snippets", folder, file.Name))
			overlay[path] = file.Data
		}
	}
	add("pets", generate(t, "pets", snippet{"pets.net", "\tinput photo [3, 8, 8] image\n"})...)
	add("embedder", generate(t, "embedder", snippet{"embedder.net", "\tinput text [n <= 8] text(\"tokenizer.json\")\n"})...)
	isNamed := map[string]bool{}
	for _, s := range snippets(t, "netc") {
		if name := packageOf[s.page]; name != "" && !isNamed[name] {
			isNamed[name] = true
			add(name, generate(t, name, s)...)
		} else if strings.HasPrefix(s.text, "net Writer ") {
			add("writer", generate(t, "writer", s)...)
		} else {
			generate(t, "unused", s)
		}
	}

	pageOf := map[string]string{}
	var programs []string
	for i, s := range snippets(t, "go") {
		text := regexp.MustCompile(`"[\w./]+/(penguins|vad|reviews|embedder)"`).ReplaceAllString(s.text, `"`+home+`$1"`)
		if !strings.HasPrefix(text, "package ") {
			text = fmt.Sprintf(surroundings, regexp.MustCompile(`(?m)^(import|//go:generate) .*`).ReplaceAllString(text, ""))
		}
		folder := fmt.Sprint("go", i)
		add(folder, codegen.File{Name: "snippet.go", Data: []byte(text)})
		programs, pageOf[home+folder] = append(programs, home+folder), s.page
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax, Overlay: overlay}, programs...)
	if err != nil || len(loaded) != len(programs) {
		t.Fatalf("loaded %d of %d snippets: %v", len(loaded), len(programs), err)
	}
	for _, p := range loaded {
		for _, fault := range p.Errors {
			if !strings.Contains(fault.Msg, "and not used") {
				t.Errorf("%s: %v", pageOf[p.PkgPath], fault)
			}
		}
	}
}
