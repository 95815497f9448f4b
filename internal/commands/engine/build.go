package engine

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/netc/netc"
	"github.com/netc/netc/codegen"
	"github.com/netc/netc/codegen/gpu"
	"github.com/netc/netc/internal/output/outdir"
	"github.com/netc/netc/ir"
	netcrt "github.com/netc/netc/runtime"
)

const (
	runtimePath = netc.Module + "/runtime"
	programPath = netc.Module + "/program" // beneath netc's own, so that it may import what is internal

	oldestGo = "1.22"
)

// buildEnvironment shields the build from the user's settings: it is for this machine, offline, and part of no
// workspace. An empty value would fall back on `go env -w`, so GOFLAGS needs a harmless one.
var buildEnvironment = []string{
	"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH, "GOAMD64=v1", "CGO_ENABLED=0",
	"GO111MODULE=on", "GOWORK=off", "GOPROXY=off", "GOFLAGS=-buildvcs=false",
}

// mpiEnvironment overrides buildEnvironment for a child that links the MPI library.
var mpiEnvironment = []string{"CGO_ENABLED=1", "CC=mpicc", "GOFLAGS=-buildvcs=false -tags=mpi"}

// target is the instruction set in use. Building for it alone saves most of the time of a build.
var target = netcrt.CurrentTarget().String()

// variant tells apart the children of one model.
type variant struct {
	target       string // or "" for all that this architecture has
	withMPI      bool
	onlyPredicts bool
	gpu          *gpu.Precision // nil for the CPU
}

func (v variant) String() string { return fmt.Sprintln(v.target, v.withMPI, v.onlyPredicts, v.gpu) }

// servedBy returns the variants whose children can do this one's work. It is the last itself.
func (v variant) servedBy() []variant {
	whole := v
	whole.onlyPredicts = false
	return slices.Compact([]variant{whole, v})
}

func generate(model *ir.Model, v variant) (*codegen.Package, error) {
	return codegen.Generate(model, codegen.Options{
		Package: "model", Runtime: runtimePath, Source: "model.net", TakesTokens: true, PredictOnly: v.onlyPredicts,
		Target: v.target, InstructionSets: codegen.TargetsOf(runtime.GOARCH), GPU: v.gpu, OnlyGPU: v.gpu != nil,
	})
}

// buildChild builds the child for a model to executable.
func buildChild(model *ir.Model, v variant, cache, executable string) error {
	environment := buildEnvironment
	if v.withMPI {
		if _, err := exec.LookPath("mpicc"); err != nil {
			return errors.New("training under mpirun needs mpicc on the PATH; on Debian, install libopenmpi-dev")
		}
		environment = slices.Concat(environment, mpiEnvironment)
	}
	generated, err := generate(model, v)
	if err != nil {
		return err
	}
	work, err := newWorkFolder(cache)
	if err != nil {
		return err
	}
	defer work.remove()
	library, err := keepLibrary(work)
	if err != nil {
		return err
	}
	files := v.moduleFiles(fmt.Sprintf("require %s v0.0.0\nreplace %[1]s => ../../%s\n", netc.Module, library))
	files = append(files, ChildMain(Net{Model: model, ImportPath: programPath + "/model", OnGPU: v.gpu != nil, OnlyPredicts: v.onlyPredicts}))
	for _, file := range generated.Files {
		files = append(files, codegen.File{Name: "model/" + file.Name, Data: file.Data})
	}
	if err := work.addFiles(work.dir, files); err != nil {
		return err
	}
	if v.needsPurego() {
		if err := fetchPurego(work.dir); err != nil {
			return err
		}
	}
	built := filepath.Join(work.dir, "child.exe")
	if err := goBuild(work.dir, environment, built); err != nil {
		return err
	}
	return moveIntoPlace(built, executable)
}

// keepLibrary makes sure that the cache has a module with all that children share, and returns the name of its folder.
// Go compiles a package again in each new place, and for these that would take most of the time of a build.
func keepLibrary(work workFolder) (name string, err error) {
	files, err := outdir.Copy(netc.Module, "runtime")
	if err != nil {
		return "", err
	}
	files = append(slices.Concat(files, ChildPackages()), goMod(netc.Module, oldestGo, ""))
	hash := sha256.New()
	for _, file := range files {
		fmt.Fprintf(hash, "%s %d %s", file.Name, len(file.Data), file.Data)
	}
	name = fmt.Sprintf("library-%.16x", hash.Sum(nil))
	dir := filepath.Join(work.cache, name)
	touch(dir)
	return name, work.addFiles(dir, files)
}

func goMod(path, goVersion, directives string) codegen.File {
	return codegen.File{Name: "go.mod", Data: fmt.Appendf(nil, "module %s\ngo %s\n%s", path, goVersion, directives)}
}

// buildFlags leaves out what only a debugger reads, but compiles the standard library in the form that Go's cache has.
func buildFlags() []string {
	flags := []string{"-ldflags=-s", "-gcflags=" + netc.Module + "/...=-dwarf=false"}
	if slices.Contains(strings.Fields(os.Getenv("GOFLAGS")), "-trimpath") {
		flags = append(flags, "-trimpath")
	}
	return flags
}

// goBuild builds the main package in dir. The temporary files of Go and of a C compiler go there too.
func goBuild(dir string, environment []string, executable string) error {
	temporary := filepath.Join(dir, "tmp") // Go ignores a go.mod in the temporary folder itself
	if err := os.Mkdir(temporary, 0o700); err != nil {
		return err
	}
	command := exec.Command("go", slices.Concat([]string{"build", "-o", executable}, buildFlags(), []string{"."})...)
	command.Dir = dir
	command.Env = slices.Concat(command.Environ(), environment, []string{"GOTMPDIR=" + temporary, "TMPDIR=" + temporary, "TMP=" + temporary})
	output, err := command.CombinedOutput()
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("running a net needs Go 1.22 or later, but the go command is not on the PATH")
	}
	if err != nil {
		return fmt.Errorf("go build failed on the net: %w\n%s", err, bytes.TrimSpace(output))
	}
	return nil
}
