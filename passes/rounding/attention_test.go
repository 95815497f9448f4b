package rounding_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/dequantise"
	"github.com/netc/netc/passes/elaborate"
	"github.com/netc/netc/passes/rounding"
	"github.com/netc/netc/passes/simplify"
	"github.com/netc/netc/runtime/safetensors"
)

func elaborated(t *testing.T, body string) *ir.Model {
	t.Helper()
	model, err := elaborate.Source("model.net", []byte("net N {\n"+body+"\n}\n"))
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func namesOfSites(roots ...*ir.Node) (names []string) {
	for _, site := range rounding.Sites(roots) {
		if site.Weight == nil {
			names = append(names, site.Name)
		}
	}
	return names
}

func count(p ir.Program, matches func(*ir.Node) bool) int {
	return len(slices.DeleteFunc(p.Nodes(), func(n *ir.Node) bool { return !matches(n) }))
}

func TestSitesOfAttentionHaveTheSameNamesInTraining(t *testing.T) {
	model := elaborated(t, `input x [4, 8]
		target y [4, 8]
		first = x |> dropout(0.1) |> attention(2)
		output second = attention(first, 2, causal: true)
		loss mean((second - y) ** 2)`)
	var want []string
	for _, layer := range []string{"first", "second"} {
		for _, role := range []string{"1.left", "1.right", "2.shares", "2.right"} {
			want = append(want, layer+".in_proj_weight:product"+role)
		}
	}
	for _, root := range []*ir.Node{model.Outputs[0].Value, model.Training.Loss} {
		if got := namesOfSites(root); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// Over 600 keys, most shares are under half a step of a byte, but their exponentials are not.
func TestAttentionInBytesStaysCloseAndMultipliesIntegers(t *testing.T) {
	const inputs = "input q [3, 8]\ninput k [600, 8]\ninput v [600, 8]\n"
	for name, body := range map[string]string{
		"plain":        "output y = attend(q, k, v, 2)",
		"padded":       "output y = attend(q, k, v, 2, padding: k[:, 0] < 0)",
		"NaN replaced": "s = softmax(matmul(q, transpose(k)) / 4)\noutput y = matmul(where(is_missing(s), 0, s), v)",
	} {
		t.Run(name, func(t *testing.T) {
			model := elaborated(t, inputs+body)
			scheme := safetensors.Scheme{Roundings: map[string]safetensors.Rounding{}}
			for i, name := range namesOfSites(model.Outputs[0].Value) {
				scheme.Roundings[name] = []safetensors.Rounding{{Zero: 128}, {IsSigned: true}, {}, {IsSigned: true, IsShort: true}}[i]
			}
			rounded, err := rounding.Apply(model, scheme)
			if err != nil {
				t.Fatal(err)
			}
			values, random := map[*ir.Variable][]float64{}, rand.New(rand.NewPCG(1, 2))
			for _, v := range model.Inputs {
				for range v.Shape.Example().Len() {
					values[v] = append(values[v], 2*random.Float64()-1)
				}
			}
			for i, v := range rounded.Weights {
				values[v] = []float64{[]float64{1. / 127, 1. / 127, 1. / 255, 1. / 64}[i]}
			}
			want := ir.NewInterpreter(1, values).Value(model.Outputs[0].Value)
			got := ir.NewInterpreter(1, values).Value(rounded.Outputs[0].Value)
			if off := floats.Distance(got, want, 2) / floats.Norm(want, 2); off == 0 || math.IsNaN(off) || off > 0.015 {
				t.Errorf("the result is off by %v", off)
			}
			planned := dequantise.Program(simplify.Program(ir.Program{{Assigns: rounded.Outputs}}))
			if n := count(planned, func(n *ir.Node) bool { return n.Op == ir.Contract && n.Type == ir.Int }); n != 2 {
				t.Errorf("%d products are of integers", n)
			}
			if n := count(planned, func(n *ir.Node) bool { return n.Op == ir.Contract && n.Args[1].Type == ir.Int7x4 }); n != 1 {
				t.Errorf("%d products are of short bytes", n)
			}
		})
	}
}

func TestSharedRoundingAppliesOnceToEachPartOfAConcatenation(t *testing.T) {
	model := elaborated(t, `input x [4, 6]
		a = tanh(x)
		output y = concat(a[:2], a + 1) |> conv(2, 3, pad: 1)`)
	weight := &safetensors.Storage{Type: safetensors.AsInt8, Shape: []int{2, 6, 3}, Along: 1, Input: "bytes"}
	rounded, err := rounding.Apply(model, safetensors.Scheme{
		Weights:   map[string]*safetensors.Storage{"y.weight": weight},
		Roundings: map[string]safetensors.Rounding{"bytes": {IsShared: true}},
	})
	if err != nil {
		t.Fatal(err)
	}
	p := ir.Program{{Assigns: rounded.Outputs}}
	parts := count(p, func(n *ir.Node) bool { return n.Op == ir.Quantise && n.Shape.Equal(ir.Batched(4, 6)) })
	if all := count(p, func(n *ir.Node) bool { return n.Op == ir.Quantise }); parts != 2 || all != 2 {
		t.Errorf("%d of %d roundings are of the two parts:\n%s", parts, all, p)
	}
}

func TestCachesAreRoundedOnTheirWayIn(t *testing.T) {
	model := elaborated(t, "input x [n <= 9, 8]\noutput y = attend(x, x, x, 2, stream: true)")
	scheme := safetensors.Scheme{Roundings: map[string]safetensors.Rounding{}}
	for _, name := range namesOfSites(model.Outputs[0].Value) {
		scheme.Roundings[name] = safetensors.Rounding{IsSigned: true}
	}
	rounded, err := rounding.Apply(model, scheme)
	if err != nil {
		t.Fatal(err)
	}
	p, caches := ir.Program{{Assigns: rounded.Stream.Outputs}}, rounded.Stream.Appends()
	if len(caches) != 2 || caches[0].Var == caches[1].Var || count(p, func(n *ir.Node) bool { return n.Op == ir.Quantise }) != 4 {
		t.Errorf("the keys and the values should be rounded into a cache each:\n%s", p)
	}
	if count(p, func(n *ir.Node) bool { return n.Op != ir.Contract && slices.ContainsFunc(n.Args, isCache) }) > 0 {
		t.Errorf("only products should read the caches:\n%s", p)
	}
}

func isCache(n *ir.Node) bool { return n.Op == ir.Append }
