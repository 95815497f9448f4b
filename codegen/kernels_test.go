package codegen

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/passes/elaborate"
	"github.com/netc/netc/passes/plan"
)

func TestKeysTellKernelsApart(t *testing.T) {
	strides := func(first, second []int) []plan.Operand {
		return []plan.Operand{{Layout: plan.Layout{Strides: first}}, {Layout: plan.Layout{Strides: second}}}
	}
	kernels := []plan.Kernel{
		{}, {Cost: 1}, {OneThread: true}, {Training: true},
		{Exprs: []plan.Expr{{}}}, {Exprs: []plan.Expr{{Value: math.Copysign(0, -1)}}}, {Exprs: []plan.Expr{{Value: math.NaN()}}},
		{Operands: strides([]int{1, 2}, []int{3})}, {Operands: strides([]int{1}, []int{2, 3})},
	}
	for i, a := range kernels {
		for j, b := range kernels {
			if isSame := keyOf(&a) == keyOf(&b); isSame != (i == j) {
				t.Errorf("that kernels %d and %d have one key is %t", i, j, isSame)
			}
		}
	}
}

var kernelName = regexp.MustCompile(`(?:map|product|reduce)_[0-9a-f]{6}`)

// kernelTexts returns the paragraphs about each kernel, in all the files that define kernels.
func kernelTexts(t *testing.T, source string) map[string][]string {
	model, err := elaborate.Source("n.net", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := Generate(model, Options{Package: "p", Runtime: "example.com/runtime"})
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string][]string{}
	for _, file := range pkg.Files {
		for paragraph := range strings.SplitSeq(string(file.Data), "\n\n") {
			if name := kernelName.FindString(paragraph); name != "" && file.Name != "netc_steps.go" {
				texts[name] = append(texts[name], strings.TrimSpace(paragraph))
			}
		}
	}
	return texts
}

func TestAnEditChangesOnlyTheKernelsThatItTouches(t *testing.T) {
	const source = "net N {\ninput x [24]\noutput y = x |> dense(40) |> relu |> dense(20) |> tanh |> dense(7) |> softmax\n}"
	before, after := kernelTexts(t, source), kernelTexts(t, strings.Replace(source, "relu", "sigmoid", 1))
	var changed []string
	for name, text := range after {
		if !slices.Equal(before[name], text) {
			changed = append(changed, name)
		}
	}
	// The first two layers change for one example, where only ReLU lets zeros be skipped, and the first for a batch.
	if len(after) < 12 || len(changed) == 0 || len(changed) > 3 {
		t.Errorf("of %d kernels, these changed: %q", len(after), changed)
	}
}
