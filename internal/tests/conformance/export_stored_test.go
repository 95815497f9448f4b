package conformance

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// storedExportCases returns each kind of net in each stored type, and nets that round by themselves.
func storedExportCases(t *testing.T) (cases []*testCase) {
	storings := []storing{
		{safetensors.AsBFloat16, "", false}, {safetensors.AsFloat16, "", false},
		{safetensors.AsInt8, "static", false}, {safetensors.AsInt8, "dynamic", false},
		{safetensors.AsInt4, "", false}, {safetensors.AsTernary, "", false}, {safetensors.AsBinary, "static", false},
	}
	random := rand.New(rand.NewPCG(*firstSeed, 9))
	for i, how := range storings {
		for _, net := range storedNets {
			source := fmt.Sprintf("net %s_%s_%d {\n%s\n}", net.name, how.StoredType, i, net.write(func(int) int { return 8 + 8*random.IntN(2) }))
			cases = append(cases, newStoredCase(t, source, how, random))
		}
	}
	for i, layer := range []string{
		"fake_quantise(0.03, 100)", "fake_quantise(0.3, 7, bits: 4)", "fake_quantise(0.01, 300, bits: 16, divide: true)",
		"fake_quantise([0.1, 0.2, 0.3], [1, 20, 0])", "fake_quantise_dynamic", "quantise(0.1, 9)",
	} {
		source := fmt.Sprintf("net Rounding%d { input x [2, 3]; output y = x |> %s }", i, layer)
		cases = append(cases, newStoredCase(t, source, storing{}, random))
	}
	return cases
}

// checkSameBits compares how many elements of a model's matrices, and of those in a weights file, have each stored type.
func checkSameBits(t *testing.T, model *ir.Model, content []byte) {
	count := func(scheme safetensors.Scheme, err error) map[safetensors.StoredType]int {
		if err != nil {
			t.Fatal(err)
		}
		counts := map[safetensors.StoredType]int{}
		for _, s := range scheme.Weights {
			if len(s.Shape) > 1 {
				counts[s.Type] += ir.Dims(s.Shape...).Len()
			}
		}
		return counts
	}
	file, err := safetensors.Parse(content)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := count(file.Scheme()), count(safetensors.ParseScheme(model.Stored.Metadata)); !maps.Equal(got, want) {
		t.Errorf("the weights come back as %v, not %v", got, want)
	}
}
