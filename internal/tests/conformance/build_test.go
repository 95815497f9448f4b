package conformance

import (
	"bytes"
	"flag"
	"fmt"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/netc/netc"
	"github.com/netc/netc/codegen"
	"github.com/netc/netc/internal/commands/engine"
	"github.com/netc/netc/internal/commands/verify"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
)

const module = netc.Module

var keep = flag.String("keep", "", "build in this new folder, and leave it")

// workspace is a Go 1.22 module that holds a copy of the runtime, with guard pages, and generated packages.
type workspace struct {
	t   *testing.T
	dir string
}

// exportedAllocate lets a program have memory that ends at a guard page. Every workspace has it, so that Go compiles one runtime for all.
const exportedAllocate = "package runtime\n\nfunc Allocate(bytes int) []byte { return allocate(bytes) }\n"

func newWorkspace(t *testing.T) workspace {
	w := workspace{t, t.TempDir()}
	if *keep != "" {
		w.dir = filepath.Join(*keep, t.Name())
	}
	w.check(os.CopyFS(filepath.Join(w.dir, "runtime"), os.DirFS("../../../runtime")))
	guard, err := os.ReadFile("testdata/guard_linux.go")
	w.check(err)
	w.write("runtime/guard_linux.go", guard)
	w.write("runtime/allocate.go", []byte(exportedAllocate))
	w.write("go.mod", []byte("module "+module+"\n\ngo 1.22\n"))
	return w
}

func (w workspace) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w workspace) write(name string, data []byte) {
	path := filepath.Join(w.dir, name)
	w.check(os.MkdirAll(filepath.Dir(path), 0o755))
	w.check(os.WriteFile(path, data, 0o644))
}

// generate writes a model's package as a user would have it, with code for other architectures too.
func (w workspace) generate(name string, model *ir.Model) {
	w.generateFor(chosen.instructionSets(), name, model)
}

// generateFor writes a model's package for some targets, verifying the result of every pass and the format of every file.
func (w workspace) generateFor(targets []string, name string, model *ir.Model) {
	trace := func(program, pass string, result fmt.Stringer) {
		if p, ok := result.(passes.Verifier); ok {
			if err := p.Verify(); err != nil {
				w.t.Fatalf("%s: %s after %s: %v\n%s", model.Name, program, pass, err, result)
			}
		}
		if *keep != "" {
			w.write(filepath.Join(name, "ir", program+"."+pass), []byte(result.String()))
		}
	}
	pkg, err := codegen.Generate(model, codegen.Options{
		Package: name, Runtime: module + "/runtime", Source: "model.net", InstructionSets: targets, Trace: trace,
	})
	w.check(err)
	for _, file := range pkg.Files {
		w.write(filepath.Join(name, file.Name), file.Data)
		if strings.HasSuffix(file.Name, ".go") {
			if formatted, err := format.Source(file.Data); err != nil || !bytes.Equal(formatted, file.Data) {
				w.t.Errorf("%s: %s is not as gofmt leaves it (%v)", model.Name, file.Name, err)
			}
		}
	}
}

// goTool prepares the go command for the chosen platform.
func (w workspace) goTool(args ...string) *exec.Cmd {
	command := exec.CommandContext(w.t.Context(), "go", args...)
	command.Dir, command.Env = w.dir, chosen.goEnvironment()
	return command
}

func (w workspace) goCommand(args ...string) []byte {
	w.t.Helper()
	var stderr bytes.Buffer
	command := w.goTool(args...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		w.t.Fatalf("go %s: %v\n%.4000s", strings.Join(args, " "), err, &stderr)
	}
	return out
}

// run builds all the cases into one program, and gives each to a subtest with a runner for every target.
func run(t *testing.T, cases []*testCase, check func(t *testing.T, i int, runners []*verify.Runner)) {
	w := newWorkspace(t)
	var nets []engine.Net
	for i, c := range cases {
		nets = append(nets, engine.Net{Model: c.Model, ImportPath: fmt.Sprint(module, "/net", i)})
		if i == 0 || *longRun {
			w.generate(nets[i].Name(), c.Model)
		} else {
			w.generateFor(codegen.TargetsOf(chosen.arch()), nets[i].Name(), c.Model)
		}
	}
	for _, file := range append(engine.ChildPackages(), engine.ChildMain(nets...)) {
		w.write(file.Name, file.Data)
	}
	child := filepath.Join(w.dir, "child.exe")
	w.goCommand("build", "-ldflags=-s", "-o", child, ".")
	if chosen.targets == nil { // elsewhere it would take longer to vet the standard library than to run the tests
		w.goCommand("vet", "./net0")
	}
	for i, c := range cases {
		t.Run(c.Model.Name, func(t *testing.T) {
			e, err := engine.Attach(c.Model, chosen.command(child, nets[i].Name()))
			if err != nil {
				t.Fatal(err)
			}
			defer e.Close()
			runners, err := c.Runners(e)
			if err != nil {
				t.Fatal(err)
			}
			chosen.checkTargets(t, runners)
			check(t, i, runners)
			for _, r := range runners {
				if r.Err != nil {
					t.Errorf("%s: %.4000v\n%s", r.Target, r.Err, c.Model.Doc)
				}
			}
		})
	}
}
