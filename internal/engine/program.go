package engine

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"

	"github.com/netc/netc/codegen"
	"github.com/netc/netc/ir"
)

// RunOnce builds a main package from files, feeds it input and returns its output. It can import the net's package, for every target.
func RunOnce(model *ir.Model, files []codegen.File, input []byte) ([]byte, error) {
	generated, err := codegen.Generate(model, codegen.Options{Package: "model", Runtime: runtimePath, Source: "model.net"})
	if err != nil {
		return nil, err
	}
	cache, err := cacheDir()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(cache, "work-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := writeModule(dir, generated, files); err != nil {
		return nil, err
	}

	var stderr bytes.Buffer
	run := exec.Command("go", "run", "-trimpath", ".")
	run.Dir, run.Stdin, run.Stderr = dir, bytes.NewReader(input), &stderr
	run.Env = append(run.Environ(), buildEnvironment...)
	output, err := run.Output()
	if err != nil {
		return nil, fmt.Errorf("running the net with go: %w\n%s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	return output, nil
}
