package gpu

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/netc/netc"
	"github.com/netc/netc/codegen"
	"github.com/netc/netc/codegen/gpu"
	"github.com/netc/netc/internal/tests/emulator"
	"github.com/netc/netc/passes/elaborate"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// buildTests returns the executable of the tests in testdata, which import a package for each net there.
func buildTests(t *testing.T) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata")))
	root, err := filepath.Abs("../../..")
	check(t, err)
	sums, err := os.ReadFile(filepath.Join(root, "go.sum"))
	check(t, err)
	files := []codegen.File{{Name: "go.sum", Data: sums}, {Name: "go.mod", Data: []byte("module nets\ngo 1.26.0\n" +
		"require " + netc.Module + " v0.0.0\nreplace " + netc.Module + " => " + strconv.Quote(root) + "\n" +
		"require " + codegen.Purego + " " + codegen.PuregoVersion + "\n")}}
	for _, name := range []string{"pictures", "words", "history"} {
		model, err := elaborate.File(filepath.Join("testdata", name+".net"))
		check(t, err)
		pkg, err := codegen.Generate(model, codegen.Options{
			Package: name, Runtime: netc.Module + "/runtime", Source: name + ".net", Target: "portable", GPU: new(gpu.Float32),
		})
		check(t, err)
		check(t, os.Mkdir(filepath.Join(dir, name), 0o700))
		for _, file := range pkg.Files {
			files = append(files, codegen.File{Name: filepath.Join(name, file.Name), Data: file.Data})
		}
	}
	for _, file := range files {
		check(t, os.WriteFile(filepath.Join(dir, file.Name), file.Data, 0o600))
	}
	command := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-ldflags=-s", "-o", "nets.exe")
	command.Dir = dir
	command.Env = append(command.Environ(), "CGO_ENABLED=0", "GOWORK=off", "GOFLAGS=-buildvcs=false")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return filepath.Join(dir, "nets.exe")
}

func TestGeneratedPackages(t *testing.T) {
	emulator.Library(t) // which may skip
	tests, callLog := buildTests(t), filepath.Join(t.TempDir(), "calls")
	for _, c := range []struct {
		name, run string
		machine   emulator.Machine
		variable  string
	}{
		{name: "Working", run: "^TestWorking"},
		{"NoCard", "^TestRefusal", emulator.Machine{Cards: -1}, "WANT=finds no GPU"},
		{"OldCard", "^TestRefusal", emulator.Machine{Capability: 75}, "WANT=is too old: its compute capability is 7.5"},
		{"OldDriver", "^TestRefusal", emulator.Machine{DriverVersion: 11080}, "WANT=is for CUDA 11.8, but 12.0 is needed"},
		{"FullCard", "^TestRefusal", emulator.Machine{Memory: 16}, "WANT=has too little memory"},
		{"SmallCard", "^TestSmallCard", emulator.Machine{Memory: 600_000}, ""},
		{"TwoCards", "^TestTwoCards", emulator.Machine{Cards: 2, Memory: 600_000}, "OMPI_COMM_WORLD_LOCAL_RANK=3"},
		{"Calls", "^TestCalls", emulator.Machine{CallLog: callLog}, "CALLS=" + callLog},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			command := exec.CommandContext(t.Context(), tests, "-test.v", "-test.run", c.run)
			command.Env = append(append(command.Environ(), emulator.Driver(t, c.machine)...), "NETC_TARGET=portable", c.variable)
			output, err := command.CombinedOutput()
			t.Logf("%s", output)
			if err != nil || !strings.Contains(string(output), "--- PASS") {
				t.Error(err)
			}
		})
	}
}
