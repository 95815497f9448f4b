package onnx

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/internal/onnxpb"
)

func TestSizesThatDependOnValues(t *testing.T) {
	const boxes = "floats boxes 1,4,4 0,0,2,2,2,2,0,1,5,5,6,6,0,0,2,0.5; floats overlap 1 0.4; ints most 9223372036854775807; ints zero 0; ints two 2;"
	const flat = "ints line -1; flat = Reshape x line; floats limit 1 1; large = Greater flat limit;"
	const found = flat + "kept = Compress flat large; count = Shape kept;"
	for nodes, want := range map[string]string{
		"y = NonZero x":                      "[3 3] [0 0 0 0 0 0 0 2 3]",
		flat + "y = Compress x large":        "[2] [2 4]",
		flat + "y = Compress x large axis=2": "[1 1 2] [2 4]",

		flat + "at = NonZero large; size = Shape at; y = Cast size to=1":                                              "[2] [1 2]",
		found + "ints k 1; least = Min k count; y,at = TopK kept least":                                               "[1] [4]",
		found + "ints k 3; both = Concat k count axis=0; least = ReduceMin both; best,y = TopK kept least":            "[2] [1 0]",
		found + "small = Less flat limit; rest = Compress flat small; y = Concat kept limit rest axis=0":              "[5] [2 4 1 0 -1]",
		found + "huge = Less flat flat; none = Compress x huge axis=2; y = Concat none x axis=2":                      "[1 1 4] [2 0 -1 4]",
		found + "y,at = TopK kept count largest=0":                                                                    "[2] [2 4]",
		boxes + "y = NonMaxSuppression boxes x most overlap":                                                          "[3 3] [0 0 3 0 0 0 0 0 2]",
		boxes + "floats least 1 9; y = NonMaxSuppression boxes x most overlap least":                                  "[0 3] []",
		boxes + "all = NonMaxSuppression boxes x most overlap; y = Slice all zero two zero":                           "[2 3] [0 0 3 0 0 0]",
		boxes + "all = NonMaxSuppression boxes x two overlap; at = Gather all two axis=1; y = Gather boxes at axis=1": "[1 2 1 4] [0 0 2 0.5 0 0 2 2]",
	} {
		lines := slices.Concat([]string{"input x 1,1,4", "output y"}, strings.Split(nodes, ";"))
		net, err := settle(build(lines...), "model.onnx", Options{})
		if err != nil {
			t.Errorf("%s: %v", nodes, err)
			continue
		}
		y := interpret(t, net, floats("x", []int{1, 1, 4}, 2, 0, -1, 4))[0]
		if got := fmt.Sprint(y.Shape, elements(y)); got != want {
			t.Errorf("%s: got %s, want %s\n%s", nodes, got, want, net.Source)
		}
	}
}

// TestBranchForNothingFound has the If with which torchvision's batched_nms returns early.
func TestBranchForNothingFound(t *testing.T) {
	model := build("input x 4", "floats limit 1 1", "large = Greater x limit", "kept = Compress x large", "count = Shape kept",
		"ints two 2", "few = Less count two", "y = If few", "output y")
	model.Graph.Node[len(model.Graph.Node)-1].Attribute = []*onnxpb.AttributeProto{
		{Name: new("then_branch"), G: build("ints zero 0", "none = Slice x zero zero", "output none").Graph},
		{Name: new("else_branch"), G: build("some = Neg kept", "output some").Graph},
	}
	net := must(settle(model, "model.onnx", Options{}))
	for want, x := range map[string][]float32{"[-2 -4]": {2, 0, 1, 4}, "[]": {0, 0, 3, 0}} {
		if got := fmt.Sprint(elements(interpret(t, net, floats("x", []int{4}, x...))[0])); got != want {
			t.Errorf("%v gives %s, want %s", x, got, want)
		}
	}
}

func TestTopOfAtMostALength(t *testing.T) {
	model := lines("input x time; ints most 3; count = Shape x; k = Min most count; y,at = TopK x k; output y")
	net := must(settle(model, "model.onnx", Options{Bounds: map[string]int{"time": 9}}))
	for want, x := range map[string][]float32{"[5 4 2]": {2, 5, 1, 4}, "[-1 -3]": {-3, -1}} {
		if got := fmt.Sprint(elements(interpret(t, net, floats("x", []int{len(x)}, x...))[0])); got != want {
			t.Errorf("%v gives %s, want %s", x, got, want)
		}
	}
}
