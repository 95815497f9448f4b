package importer

import (
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/runtime/safetensors"
)

var models = flag.String("models", "", "a folder of NAME.onnx, each with NAME.in.safetensors and ONNX Runtime's NAME.out.safetensors")

// TestModels runs whole models: with the sizes of their data, and with each open size but the batch bounded.
func TestModels(t *testing.T) {
	if *models == "" {
		t.Skip("give -models")
	}
	for _, path := range must(filepath.Glob(filepath.Join(*models, "*.in.safetensors"))) {
		stem := strings.TrimSuffix(path, ".in.safetensors")
		read := func(path string) []safetensors.Tensor {
			return must(safetensors.Parse(must(os.ReadFile(path)))).Tensors
		}
		inputs, want := read(path), read(stem+".out.safetensors")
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
	for _, input := range must(readModel(path)).GetGraph().GetInput() {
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
