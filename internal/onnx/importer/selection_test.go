package importer

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestSizesThatDependOnValues(t *testing.T) {
	const boxes = "floats boxes 1,4,4 0,0,2,2,2,2,0,1,5,5,6,6,0,0,2,0.5; floats overlap 1 0.4; ints most 9223372036854775807; ints zero 0; ints two 2;"
	const flat = "ints line -1; flat = Reshape x line; floats limit 1 1; large = Greater flat limit;"
	for nodes, want := range map[string]string{
		"y = NonZero x":                      "[3 3] [0 0 0 0 0 0 0 2 3]",
		flat + "y = Compress x large":        "[2] [2 4]",
		flat + "y = Compress x large axis=2": "[1 1 2] [2 4]",
		flat + "at = NonZero large; size = Shape at; y = Cast size to=1":                                              "[2] [1 2]",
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
