package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/dequantise"
	"github.com/netc/netc/passes/simplify"
	"github.com/netc/netc/runtime/safetensors"
)

// blockwise is a dense layer whose weights or inputs have a scale for each block.
type blockwise struct {
	safetensors.StoredType
	weightBlock, inputBlock int
	input                   string
	units                   int
	isExtreme               bool
}

func TestProductsInBlocks(t *testing.T) {
	t.Parallel()
	const nibbles, bytes = safetensors.AsInt4, safetensors.AsInt8
	var cases []*testCase
	for i, layer := range []blockwise{
		{nibbles, 32, 32, "[n <= 9, 96]", 83, false},
		{nibbles, 32, 32, "[64]", 16, true},   // the most that the halves of a lane can hold
		{nibbles, 48, 48, "[96]", 16, true},   // and more
		{nibbles, 8, 0, "[20, 24]", 3, false}, // rows across the lanes
		{nibbles, 32, 32, "[96]", 1, false},   // the sum across them
		{bytes, 64, 64, "[7, 128]", 70, true},
		{bytes, 0, 12, "[36]", 1, false},
		{bytes, 64, 64, "[6208]", 2, false}, // a sum too long for one call
	} {
		source := fmt.Sprintf("net Blocks%d {\ninput x %s\noutput y = x |> dense(%d) |> tanh\n}", i, layer.input, layer.units)
		c := newStoredCase(t, source, layer, rand.New(rand.NewPCG(*firstSeed, uint64(i))))
		rewritten := dequantise.Program(simplify.Program(ir.Program{{Assigns: c.Model.Outputs}}))
		if !slices.ContainsFunc(rewritten.Nodes(), func(n *ir.Node) bool { return n.Op == ir.Scale }) {
			t.Errorf("%v multiplies floats:\n%s", layer, rewritten)
		}
		cases = append(cases, c)
	}
	conform(t, cases)
}

func (b blockwise) exaggerates() bool { return b.isExtreme }

func (b blockwise) draw(model *ir.Model, _ *rand.Rand) safetensors.Scheme {
	weight := model.Weights[0]
	return safetensors.Scheme{
		Weights: map[string]*safetensors.Storage{
			weight.Name: {Type: b.StoredType, Shape: weight.Shape.Sizes(), Along: 1, Block: b.weightBlock, Input: "x"},
		},
		Roundings: map[string]safetensors.Rounding{"x": {IsDynamic: true, IsSigned: true, Block: b.inputBlock}},
	}
}
