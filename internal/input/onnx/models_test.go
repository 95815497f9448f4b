package onnx

import (
	"bytes"
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/runtime/safetensors"
)

var (
	models = flag.String("models", "testdata", "a folder of NAME.onnx, each with NAME.in.safetensors and ONNX Runtime's NAME.out.safetensors")
	update = flag.Bool("update", false, "rewrite the sources in testdata, and docs/operators.md")
)

func readTensors(path string) []safetensors.Tensor {
	return must(safetensors.Parse(must(os.ReadFile(path)))).Tensors
}

func checkGolden(t *testing.T, path string, got []byte) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, got, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if want, _ := os.ReadFile(path); !bytes.Equal(got, want) {
		t.Errorf("%s is stale; run go test -update. It would be:\n%s", path, got)
	}
}

func testModels() []string {
	return slices.Concat(must(filepath.Glob("testdata/*.onnx")), must(filepath.Glob("testdata/quantised/*.onnx")))
}

// TestSources shows that the batch stays open, and which layers are recognised.
func TestSources(t *testing.T) {
	for _, path := range testModels() {
		stem := strings.TrimSuffix(path, ".onnx")
		net, err := File(path, Options{Bounds: boundsFor(path, readTensors(stem+".in.safetensors"))})
		if err != nil {
			t.Fatal(err)
		}
		checkGolden(t, stem+".net", net.Source)
	}
}

// TestGeneratedCode covers what only imported nets use: indices that the net computes.
func TestGeneratedCode(t *testing.T) {
	inputs := readTensors("testdata/detector.in.safetensors")
	compareNorms(t, execute(t, must(File("testdata/detector.onnx", Options{})), inputs), readTensors("testdata/detector.out.safetensors"))
}

// TestModels runs whole models: with the sizes of their data, and with each open size but the batch bounded.
func TestModels(t *testing.T) {
	folders := []string{*models}
	if *models == "testdata" {
		folders = append(folders, "testdata/classical", "testdata/optimised")
	}
	var paths []string
	for _, folder := range folders {
		paths = append(paths, must(filepath.Glob(filepath.Join(folder, "*.in.safetensors")))...)
	}
	for _, path := range paths {
		stem := strings.TrimSuffix(path, ".in.safetensors")
		inputs, want := readTensors(path), readTensors(stem+".out.safetensors")
		check := func(t *testing.T, o Options) {
			net, err := File(stem+".onnx", o)
			if err != nil {
				t.Fatal(err)
			}
			run := interpret
			if *compiled > 0 {
				run = execute
			}
			compareNorms(t, run(t, net, inputs), want)
		}
		t.Run(filepath.Base(stem), func(t *testing.T) { check(t, Options{Sample: inputs}) })
		if bounds := boundsFor(stem+".onnx", inputs); len(bounds) > 0 {
			t.Run(filepath.Base(stem)+"-bounded", func(t *testing.T) { check(t, Options{Sample: inputs, Bounds: bounds}) })
		}
	}
}

// boundsFor bounds each named open size but the batch, somewhat above what it is in the data.
func boundsFor(path string, inputs []safetensors.Tensor) map[string]int {
	var open [][]openAxis
	for _, input := range must(parseModel(must(os.ReadFile(path)))).GetGraph().GetInput() {
		open = append(open, openAxes(input))
	}
	bounds := map[string]int{}
	for _, a := range slices.Concat(open...) {
		if a.name != "" && !slices.Contains(batchAxes(open), a) {
			bounds[a.name] = settings{Options: Options{Sample: inputs}}.sample(a.input).Shape[a.axis] + 13
		}
	}
	return bounds
}

func compareNorms(t *testing.T, got, want []safetensors.Tensor) {
	t.Helper()
	for _, w := range want {
		g := named(t, got, w.Name)
		if !slices.Equal(g.Shape, w.Shape) || g.DType.IsFloat() != w.DType.IsFloat() {
			t.Fatalf("%s is %s %v, not %s %v", w.Name, g.DType, g.Shape, w.DType, w.Shape)
		}
		var wrong, norm float64
		for i, x := range elements(w) {
			wrong, norm = math.Hypot(wrong, g.At(i)-x), math.Hypot(norm, x)
		}
		if !(wrong <= 1e-4*norm) {
			t.Errorf("%s is off by %.1e", w.Name, wrong/norm)
		}
	}
}
