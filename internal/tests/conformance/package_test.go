package conformance

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// include copies a folder of testdata into the workspace.
func (w workspace) include(folder string) {
	w.check(os.CopyFS(filepath.Join(w.dir, folder), os.DirFS(filepath.Join("testdata", folder))))
}

// test runs the tests that a folder of testdata holds for the package of a net.
func (w workspace) test(folder, net string, flags ...string) {
	w.include(folder)
	helpers, err := os.ReadFile("testdata/helpers_test.go")
	w.check(err)
	w.write(folder+"/helpers_test.go", bytes.Replace(helpers, []byte("helpers"), []byte(folder), 1))
	w.generate(folder, compileFile(w.t, net))
	if chosen.targets == nil { // elsewhere it would take too long to vet the standard library
		flags = append([]string{"-vet=all"}, flags...)
	}
	output, err := w.goTool(append([]string{"test", "-v", "./" + folder}, flags...)...).CombinedOutput()
	w.t.Logf("%s", output)
	w.check(err)
}

// TestPackages checks what a program sees beyond single results: snapshots, allocation, threads and the order of calls.
func TestPackages(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{"served", "decay", "limited"} {
		t.Run(folder, func(t *testing.T) {
			newWorkspace(t).test(folder, filepath.Join("testdata", folder, "model.net"))
		})
	}
}

func TestPredictingLinksNoTraining(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.include("linking")
	w.generate("served", compileFile(t, "testdata/served/model.net"))
	symbols := func(program string) string {
		w.goCommand("build", "-o", program, "./linking/"+program)
		return strings.ToLower(string(w.goCommand("tool", "nm", program)))
	}
	predicting, training := symbols("predict"), symbols("train")

	steps, err := os.ReadFile(filepath.Join(w.dir, "served", "netc_steps.go"))
	w.check(err)
	prediction, rest, _ := strings.Cut(strings.ToLower(string(steps)), "func stepforward")
	names := []string{`runtime.(*trainer)`, "served.compiledtraining"}
	for _, kernel := range regexp.MustCompile(`&(\w+_[0-9a-f]{6}),`).FindAllStringSubmatch(rest, -1) {
		if !strings.Contains(prediction, kernel[0]) {
			names = append(names, "served."+kernel[1]+"\n")
		}
	}
	if len(names) < 10 {
		t.Fatalf("found few of the kernels that train: %q", names)
	}
	for _, name := range names {
		if strings.Contains(predicting, name) || !strings.Contains(training, name) {
			t.Errorf("%q must be in a program that trains, and only there", name)
		}
	}
}
