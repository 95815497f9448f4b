package engine

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/netc/netc"
	"github.com/netc/netc/codegen"
	"github.com/netc/netc/internal/outdir"
	"github.com/netc/netc/ir"
	netcrt "github.com/netc/netc/runtime"
)

//go:embed child/*.go wire/*.go
var childSource embed.FS

// The child's module has netc's own path and layout, so that only the model's import has to change.
const (
	goMod         = "module " + netc.Module + "\n\ngo 1.22\n"
	sourceDir     = "internal/engine/"
	runtimePath   = netc.Module + "/runtime"
	modelPath     = netc.Module + "/model"
	standInPath   = netc.Module + "/examples/xor/model"
	trainingFiles = "child/train"
)

// buildEnvironment shields the build from the user's settings: it is for this machine, offline, and part of no
// workspace. An empty value would fall back on `go env -w`, so GOFLAGS needs a harmless one.
var buildEnvironment = []string{
	"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH, "GOAMD64=v1", "CGO_ENABLED=0",
	"GO111MODULE=on", "GOWORK=off", "GOPROXY=off", "GOFLAGS=-buildvcs=false",
}

// mpiEnvironment overrides buildEnvironment for a child that links the MPI library.
var mpiEnvironment = []string{"CGO_ENABLED=1", "CC=mpicc", "GOFLAGS=-buildvcs=false -tags=mpi"}

// target is the one instruction set that a child is built for, which saves most of the time of a build.
var target = netcrt.CurrentTarget().String()

func generate(model *ir.Model) (*codegen.Package, error) {
	return codegen.Generate(model, codegen.Options{Package: "model", Runtime: runtimePath, Source: "model.net", Target: target})
}

// buildChild writes the child's module into the empty folder dir and builds it to executable.
func buildChild(model *ir.Model, withMPI bool, dir, executable string) error {
	generated, err := generate(model)
	if err != nil {
		return err
	}
	files, err := childFiles(model)
	if err == nil {
		err = writeModule(dir, generated, files)
	}
	if err != nil {
		return err
	}
	build := exec.Command("go", "build", "-ldflags=-s", "-o", executable, "./"+sourceDir+"child")
	build.Dir = dir
	build.Env = append(build.Environ(), buildEnvironment...)
	if withMPI {
		if _, err := exec.LookPath("mpicc"); err != nil {
			return errors.New("training under mpirun needs mpicc on the PATH; on Debian, install libopenmpi-dev")
		}
		build.Env = append(build.Env, mpiEnvironment...)
	}
	output, err := build.CombinedOutput()
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("running a net needs Go 1.22 or later, but the go command is not on the PATH")
	}
	if err != nil {
		return fmt.Errorf("building the net with go: %w\n%s", err, bytes.TrimSpace(output))
	}
	return nil
}

// writeModule fills dir with a module that has netc's own path: the runtime, a net's package in the folder model, and other files.
func writeModule(dir string, generated *codegen.Package, others []codegen.File) error {
	files, err := outdir.Runtime("runtime", runtimePath)
	if err != nil {
		return err
	}
	files = append(append(files, others...), codegen.File{Name: "go.mod", Data: []byte(goMod)})
	for _, file := range generated.Files {
		files = append(files, codegen.File{Name: "model/" + file.Name, Data: file.Data})
	}
	for _, file := range files {
		name := filepath.Join(dir, filepath.FromSlash(file.Name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, file.Data, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

func childFiles(model *ir.Model) ([]codegen.File, error) {
	files := []codegen.File{{Name: "mpi/mpi.go", Data: netc.MPISource}}
	err := fs.WalkDir(childSource, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(name, trainingFiles) && model.Training == nil {
			return err
		}
		text, err := childSource.ReadFile(name)
		files = append(files, codegen.File{Name: sourceDir + name, Data: bytes.ReplaceAll(text, []byte(standInPath), []byte(modelPath))})
		return err
	})
	return files, err
}
