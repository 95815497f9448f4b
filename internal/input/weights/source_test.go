package weights

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate"
	"github.com/netc/netc/runtime/safetensors"
)

const trainedFrom = `import "squash.net"
net N {
	input a [2], b [2] // two of a kind
	input text [n <= 8] byte
	target y [1]
	joined = concat(a, b)
	words = text |> embedding(2)
	scan w in words {
		state h [2]
		update h = sin(h + w)
	}
	hidden = concat(joined * [1, 2, 3, 4], h[-1]) |> dense(3) |> squash |> dropout(0.1)
	z = dense(hidden, 1)
	output guess = unstandardise(z, y)
	loss mse(z, standardise(y))
	train adam(rate: 0.01), epochs: 2
}
-- squash.net --
layer squash(x) { return tanh(x) }
`

func compile(t *testing.T, files string) *ir.Model {
	t.Helper()
	net, imported, _ := strings.Cut(files, "-- squash.net --")
	if err := os.WriteFile("squash.net", []byte(imported), 0o600); err != nil {
		t.Fatal(err)
	}
	model, err := elaborate.Source("model.net", []byte(net))
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestEditsAreJudgedByTheGraph(t *testing.T) {
	t.Chdir(t.TempDir())
	training := compile(t, trainedFrom).Training
	file := File{Metadata: map[string]string{safetensors.SourceKey: training.Source, safetensors.SourceTextKey: training.Text}}
	const train = "train adam(rate: 0.01), epochs: 2"
	for _, test := range []struct {
		edits   []string
		refusal string
	}{
		{[]string{"two of a kind", "a pair"}, ""},
		{[]string{train, "train sgd(rate: 1), batch: 3"}, ""},
		{[]string{"joined", "both"}, ""},
		{[]string{"a [2], b [2]", "b [2], a [2]"}, ""},
		{[]string{"a [2],", `first [2] from "a",`, "(a, b)", "(first, b)"}, ""},
		{[]string{"n <= 8", "n <= 99"}, ""},
		{[]string{"h + w", "w + h"}, ""},
		{[]string{"dropout(0.1)", "dropout(0.5)"}, ""},
		{[]string{"dense(3)", "dense(3, frozen: true, init: 0)"}, ""},
		{[]string{train, "output hidden; output more = exp(z)"}, ""},
		{[]string{train, "loss 0.1 * sum(z * z)"}, ""},

		{[]string{"(a, b)", "(b, a)"}, "`joined = concat(a, b)` has changed"},
		{[]string{"a [2], b [2]", `a [2] from "b", b [2] from "a"`}, "`joined = concat(a, b)` has changed"},
		{[]string{"tanh(x)", "relu(x)"}, "`hidden = "},
		{[]string{"3, 4]", "3, 5]"}, "`hidden = "},
		{[]string{"sin(h", "cos(h"}, "has changed"},
		{[]string{"dense(hidden, 1)", "dense(hidden, 1) |> sigmoid"}, "`loss mse"},
		{[]string{"unstandardise(z, y)", "unstandardise(z, 2 * y)"}, "measures something else"},
	} {
		edited := compile(t, strings.NewReplacer(test.edits...).Replace(trainedFrom))
		if err := file.CheckSource("model.net", edited); (err == nil) != (test.refusal == "") || !strings.Contains(fmt.Sprint(err), test.refusal) {
			t.Errorf("after the edits %q: got %v, want %q", test.edits, err, test.refusal)
		}
	}
}

func TestASourceThatOnlyPredictsIsJudgedByItsOutputs(t *testing.T) {
	t.Chdir(t.TempDir())
	training := compile(t, "net N { input x [2]; h = dense(x, 2); output y = dense(tanh(h), 2); loss mse(y, x) }").Training
	file := File{Metadata: map[string]string{safetensors.SourceKey: training.Source, safetensors.SourceTextKey: training.Text}}
	for activation, want := range map[string]string{"tanh": "<nil>", "relu": "h.weight is used otherwise"} {
		model := compile(t, "net N { input x [2]; h = dense(x, 2); output y = dense("+activation+"(h), 2) }")
		if got := fmt.Sprint(file.CheckSource("model.net", model)); got != want {
			t.Errorf("with %s: got %s, want %s", activation, got, want)
		}
	}
}

func TestReleasedWeightsFitOnlyTheirOwnSource(t *testing.T) {
	const folder = "../../tests/conformance/testdata/fitting/"
	source, err := os.ReadFile(folder + "model.net")
	if err != nil {
		t.Fatal(err)
	}
	for activation, isOwn := range map[string]bool{"tanh // a remark\n": true, "relu": false} {
		model, err := elaborate.Source("model.net", []byte(strings.Replace(string(source), "tanh", activation, 1)))
		if err != nil {
			t.Fatal(err)
		}
		file, err := Read(folder+"format1.safetensors", model)
		if err != nil {
			t.Fatal(err)
		}
		if err := file.CheckSource("model.net", model); (err == nil) != isOwn {
			t.Errorf("with %s: %v", activation, err)
		}
	}
}
