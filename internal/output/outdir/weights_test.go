package outdir

import (
	"bytes"
	"testing"

	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/passes/elaborate"
)

func TestWeightsPastTheLimitAreLeftOut(t *testing.T) {
	defer func(usual int) { maxEmbedded = usual }(maxEmbedded)
	maxEmbedded = 4
	enter(t, map[string]string{"go.mod": "module example.com/m\n"})
	model, err := elaborate.Source("model.net", []byte("net N { input x [2]; output y = dense(x, 2) }"))
	if err != nil {
		t.Fatal(err)
	}
	for content, want := range map[string]string{"four": "//go:embed ", "five!": "rt.LoadFile(&compiledNet, "} {
		file := &weights.File{Path: "other.safetensors", Content: []byte(content)}
		files, err := Generate(model, Options{Dir: "model", Source: "model.net", Weights: file, Runtime: "example.com/runtime"})
		if err != nil {
			t.Fatal(err)
		}
		var all []byte
		for _, f := range files {
			all = append(all, f.Data...)
		}
		if want += `"` + copyName(file.Content); !bytes.Contains(all, []byte(want)) || !bytes.HasSuffix(all, file.Content) {
			t.Errorf("the package lacks %s, or the copy of the weights", want)
		}
	}
}
