package weights

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

var model = &ir.Model{Weights: []*ir.Variable{{Name: "w"}}}

func fileWith(t *testing.T, value float32) []byte {
	t.Helper()
	var file bytes.Buffer
	if _, err := safetensors.EncodeWeights(&file, []safetensors.Weight{{Name: "w", Values: []float32{value}}}, nil); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestSaveKeepsOneCopyOfAllEarlierWeights(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, value := range []float32{1, 1, 2, 1, 3} {
		if _, err := Save("w", fileWith(t, value), model); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := Save("w", fileWith(t, float32(math.NaN())), model); err == nil {
		t.Error("saved NaN")
	}
	if names, _ := filepath.Glob("*"); !slices.Equal(names, []string{"w", "w.~1~", "w.~2~"}) {
		t.Errorf("the folder holds %q", names)
	}
	for name, value := range map[string]float32{"w": 3, "w.~1~": 1, "w.~2~": 2} {
		if content, err := os.ReadFile(name); err != nil || !bytes.Equal(content, fileWith(t, value)) {
			t.Errorf("%s does not hold %v (%v)", name, value, err)
		}
	}
}
