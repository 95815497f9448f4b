package engine

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/netc/netc/codegen"
	"github.com/netc/netc/internal/outdir"
	"github.com/netc/netc/ir"
)

// RunOnce builds a main package from files, feeds it input and returns its output. Its module has netc's own path,
// and holds the runtime and, in the folder model, the net's package for every target.
func RunOnce(model *ir.Model, files []codegen.File, input []byte) ([]byte, error) {
	generated, err := codegen.Generate(model, codegen.Options{Package: "model", Runtime: runtimePath, Source: "model.net"})
	if err != nil {
		return nil, err
	}
	runtimeFiles, err := outdir.Runtime("runtime", runtimePath)
	if err != nil {
		return nil, err
	}
	files = slices.Concat(files, runtimeFiles, []codegen.File{{Name: "go.mod", Data: []byte(goMod)}})
	for _, file := range generated.Files {
		files = append(files, codegen.File{Name: "model/" + file.Name, Data: file.Data})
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
	for _, file := range files {
		name := filepath.Join(dir, filepath.FromSlash(file.Name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, file.Data, 0o600)); err != nil {
			return nil, err
		}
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
