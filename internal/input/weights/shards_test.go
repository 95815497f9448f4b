package weights

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

func TestShardsAreReadByTheirIndex(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(path string, content []byte) {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, value := range map[string]float32{"a": 1, "b": 2} {
		var shard bytes.Buffer
		file := safetensors.File{Tensors: []safetensors.Tensor{safetensors.FromFloats(name, nil, []float32{value})}}
		if _, err := file.WriteTo(&shard); err != nil {
			t.Fatal(err)
		}
		write(name+".safetensors", shard.Bytes())
	}
	const path = "model.safetensors.index.json"
	net := &ir.Model{Weights: []*ir.Variable{{Name: "b"}, {Name: "a"}}}

	write(path, []byte(`{"metadata": {"total_size": 8}, "weight_map": {"a": "a.safetensors", "b": "b.safetensors"}}`))
	file, err := Read(path, net)
	if err != nil {
		t.Fatal(err)
	}
	values, err := Values(file, net)
	if err != nil || values[net.Weights[0]][0] != 2 || values[net.Weights[1]][0] != 1 || !slices.Equal(file.Shards, []string{"a.safetensors", "b.safetensors"}) {
		t.Errorf("read %v from %v (%v)", values, file.Shards, err)
	}

	for want, index := range map[string]string{
		`no "weight_map"`:           `{"hidden_size": 4}`,
		"not an index":              `{"weight_map":`,
		"puts a in b.safetensors":   `{"weight_map": {"a": "b.safetensors"}}`,
		"open c.safetensors":        `{"weight_map": {"a": "c.safetensors"}}`,
		"not in the index's folder": `{"weight_map": {"a": "../a.safetensors"}}`,
		"missing: b":                `{"weight_map": {"a": "a.safetensors"}}`,
	} {
		write(path, []byte(index))
		if _, err := Read(path, net); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives the error %v, want one with %q", index, err, want)
		}
	}
}
