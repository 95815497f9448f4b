package conformance

import (
	"bytes"
	"encoding/gob"
	"flag"
	"fmt"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/codegen"
	"github.com/netc/netc/internal/conformance/driver"
	"github.com/netc/netc/ir"
)

const module = "github.com/netc/netc"

var keep = flag.String("keep", "", "build in this new folder, and leave it")

// workspace is a Go 1.22 module that holds a copy of the runtime, with guard pages, and generated packages.
type workspace struct {
	t   *testing.T
	dir string
}

func newWorkspace(t *testing.T) workspace {
	w := workspace{t, t.TempDir()}
	if *keep != "" {
		w.dir = filepath.Join(*keep, t.Name())
	}
	for _, dir := range []string{"runtime", "internal/conformance/driver"} {
		w.check(os.CopyFS(filepath.Join(w.dir, dir), os.DirFS(filepath.Join("../..", dir))))
	}
	guard, err := os.ReadFile("testdata/guard_linux.go")
	w.check(err)
	w.write("runtime/guard_linux.go", guard)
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

// generate writes a model's package, verifying the IR after every pass and the format of every file.
func (w workspace) generate(name string, model *ir.Model) {
	verify := func(program, pass string, result fmt.Stringer) {
		if p, isGraph := result.(ir.Program); isGraph {
			if err := p.Verify(); err != nil {
				w.t.Fatalf("%s: %s after %s: %v\n%s", model.Name, program, pass, err, p)
			}
		}
		if *keep != "" {
			w.write(filepath.Join(name, "ir", program+"."+pass), []byte(result.String()))
		}
	}
	pkg, err := codegen.Generate(model, codegen.Options{Package: name, Runtime: module + "/runtime", Source: "model.net", Trace: verify})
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

func (w workspace) goCommand(stdin []byte, args ...string) []byte {
	w.t.Helper()
	var stderr bytes.Buffer
	command := w.goTool(args...)
	command.Stdin, command.Stderr = bytes.NewReader(stdin), &stderr
	out, err := command.Output()
	if err != nil {
		w.t.Fatalf("go %s: %v\n%.4000s", strings.Join(args, " "), err, &stderr)
	}
	return out
}

// run builds all the cases into one program, and returns what it answers for each.
func run(t *testing.T, cases []*testCase) [][]driver.Result {
	w := newWorkspace(t)
	var imports, runners, requests bytes.Buffer
	encoder := gob.NewEncoder(&requests)
	for i, c := range cases {
		name := fmt.Sprint("net", i)
		w.generate(name, c.model)
		w.check(encoder.Encode(c.request(t)))
		fmt.Fprintf(&imports, "%q\n", module+"/"+name)
		runner := "driver.Predicting[NET.Input, NET.Output](NET.Read),\n"
		if c.model.Training != nil {
			runner = "driver.Training[NET.Input, NET.Output, NET.Example](NET.Read, NET.NewTrainer),\n"
		}
		runners.WriteString(strings.ReplaceAll(runner, "NET", name))
	}
	w.write("main.go", fmt.Appendf(nil, "package main\nimport (\n%q\n%s)\nfunc main() { driver.Main(\n%s) }\n",
		module+"/internal/conformance/driver", &imports, &runners))

	decoder := gob.NewDecoder(bytes.NewReader(w.goCommand(requests.Bytes(), "run", "-trimpath", ".")))
	results := make([][]driver.Result, len(cases))
	for i := range results {
		w.check(decoder.Decode(&results[i]))
	}
	var targets []string
	for _, r := range results[0] {
		targets = append(targets, r.Target)
	}
	chosen.checkTargets(t, slices.Compact(targets))
	if chosen.targets == nil { // elsewhere it would take longer to vet the standard library than to run the tests
		w.goCommand(nil, "vet", "-trimpath", "./net0")
	}
	return results
}
