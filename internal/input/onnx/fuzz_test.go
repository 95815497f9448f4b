package onnx

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/netc/netc/internal/onnxpb"
)

// FuzzImport checks that no file gives a panic, or a net that differs from what the importer took it to be.
// Most changes to bytes only break the protobuf, so a seed damages the parsed model as well.
func FuzzImport(f *testing.F) {
	for _, path := range testModels() {
		for seed := range uint64(40) {
			f.Add(must(os.ReadFile(path)), seed)
		}
	}
	path := filepath.Join(f.TempDir(), "m.onnx")
	f.Fuzz(func(t *testing.T, content []byte, seed uint64) {
		if model, err := parseModel(content); err == nil {
			checkDamaged(t, model, path, seed)
		}
	})
}

func checkDamaged(t *testing.T, model *onnxpb.ModelProto, path string, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range 1 + random.IntN(2) {
		damage(model.GetGraph(), random)
	}
	bounds := map[string]int{}
	for _, input := range model.GetGraph().GetInput() {
		for _, a := range openAxes(input) {
			if a.axis > 0 && a.name != "batch" {
				bounds[a.String()] = 9
			}
		}
	}
	if _, err := settle(model, path, Options{Bounds: bounds}); err != nil && strings.Contains(err.Error(), "internal error") {
		t.Errorf("seed %d: %v", seed, err)
	}
}

// oneOf returns an item at random, or the zero value if there is none.
func oneOf[T any](random *rand.Rand, items []T) (item T) {
	if len(items) > 0 {
		item = items[random.IntN(len(items))]
	}
	return item
}

func damage(g *onnxpb.GraphProto, random *rand.Rand) {
	n := oneOf(random, g.GetNode())
	if n == nil {
		return
	}
	number := oneOf(random, []int64{0, 1, 2, 3, 5, -1, -2, -7, 64, 1 << 20, 1 << 31, 1<<63 - 1, -1 << 63})
	a, d := oneOf(random, n.GetAttribute()), oneOf(random, oneOf(random, g.GetInput()).GetType().GetTensorType().GetShape().GetDim())
	switch choice := random.IntN(8); {
	case choice == 0:
		n.OpType = new(oneOf(random, operators).name)
	case choice == 1 && len(n.Input) > 0:
		n.Input[random.IntN(len(n.Input))] = oneOf(random, oneOf(random, g.GetNode()).GetInput())
	case choice == 2:
		n.Input = n.Input[:random.IntN(len(n.Input)+1)]
	case choice == 3 && d != nil:
		d.Value = &onnxpb.TensorShapeProto_Dimension_DimValue{DimValue: number}
	case choice == 4 && d != nil:
		d.Value = &onnxpb.TensorShapeProto_Dimension_DimParam{DimParam: oneOf(random, []string{"batch", "time"})}
	case len(a.GetInts()) > 0:
		a.Ints[random.IntN(len(a.Ints))] = number
	case len(a.GetT().GetRawData()) >= 8:
		int64Kind.AppendBits(a.T.RawData[:0], uint64(number))
	case a != nil:
		a.I = &number
	}
}
