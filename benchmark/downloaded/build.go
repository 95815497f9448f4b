package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/netc/netc/benchmark/internal/command"
	rt "github.com/netc/netc/runtime"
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

func (s subject) String() string { return s.name + "-" + s.weights }

func (s subject) program() string { return filepath.Join(buildFolder, s.String(), "program") }

// peersFiles returns the files that each peer runs. Floats may be faster than bytes, so with few bits the peers try both.
func (s subject) peersFiles() []string {
	switch {
	case s.family.isGenerative:
		return []string{s.file(s.weights + ".gguf")}
	case s.weights == "float32":
		return []string{s.file("float32.onnx")}
	}
	return []string{s.file("int8.onnx"), s.file("float32.onnx")}
}

// source returns the model that netc reads, and the flags with which netc quantize is to round it first, if any.
func (s subject) source() (model string, rounding []string) {
	switch {
	case s.family.isGenerative && s.weights == "bfloat16":
		return s.file("model"), nil
	case s.family.isGenerative:
		return s.file("model"), []string{"--to", s.weights}
	case s.weights == calibrated:
		return s.file("float32.onnx"), []string{"--to", "int8", "--data", s.file("calibration.npz")}
	}
	return s.file(s.weights + ".onnx"), nil
}

// build generates the subject's package, and compiles it into a program that serves a session.
func (s subject) build() error {
	dir := filepath.Dir(s.program())
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	model, rounding := s.source()
	generate := []string{"build", model, "-o", dir, "--predict-only", "--no-embed", "--targets", rt.CurrentTarget().String()}
	if rounding != nil {
		rounded := dir + ".safetensors"
		if err := command.Netc(append([]string{"quantize", model, "--out", rounded}, rounding...)...); err != nil {
			return err
		}
		generate = append(generate, "--weights", rounded)
	}
	opener := "OfPredictor"
	if s.family.isGenerative {
		opener = "OfDecoder"
		generate = append(generate, "--bound", "context=512")
	}
	if err := os.WriteFile(filepath.Join(dir, "main.go"), fmt.Appendf(nil, mainSource, opener), 0o644); err != nil {
		return err
	}
	if err := command.Netc(generate...); err != nil {
		return err
	}
	return command.Execute(exec.Command("go", "build", "-o", s.program(), "./"+dir))
}
