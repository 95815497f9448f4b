package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// subject is a model with one type of weights.
type subject struct {
	model
	family  *family
	weights string
}

const mainSource = `package main

import "github.com/netc/netc/benchmark/internal/session"

func main() { session.Serve(session.%s(Load)) }
`

// buildFolder is inside this module, whose packages the programs import. Its underscore hides it from ./...
const buildFolder = "_build"

const compiler = buildFolder + "/netc"

func buildCompiler() error {
	return execute("go", "build", "-o", compiler, "github.com/netc/netc/cmd/netc")
}

func (s subject) String() string { return s.name + "-" + s.weights }

func (s subject) program() string { return filepath.Join(buildFolder, s.String(), "program") }

func (s subject) peersFile() string {
	if s.family.isGenerative {
		return s.file(s.weights + ".gguf")
	}
	return s.file(s.weights + ".onnx")
}

// build generates the subject's package, and compiles it into a program that serves a session.
func (s subject) build() error {
	dir := filepath.Dir(s.program())
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	opener, source := "OfPredictor", []string{s.peersFile()}
	if s.family.isGenerative {
		opener, source = "OfDecoder", []string{s.file("model"), "--bound", "context=512"}
	}
	if s.family.isGenerative && s.weights != "bfloat16" {
		rounded := dir + ".safetensors"
		if err := execute(compiler, "quantize", source[0], "--to", s.weights, "--out", rounded); err != nil {
			return err
		}
		source = append(source, "--weights", rounded)
	}
	if err := os.WriteFile(filepath.Join(dir, "main.go"), fmt.Appendf(nil, mainSource, opener), 0o644); err != nil {
		return err
	}
	generate := []string{"build", "-o", dir, "--predict-only", "--no-embed"}
	if err := execute(compiler, append(generate, source...)...); err != nil {
		return err
	}
	return execute("go", "build", "-o", s.program(), "./"+dir)
}
