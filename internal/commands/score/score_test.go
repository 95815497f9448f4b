package score

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate"
)

// scorers matches the targets of a net in which a and b are heads of three values, and z is a head of one.
func scorers(t *testing.T, statements string) []Scorer {
	t.Helper()
	text := "net N { input x [4]; a = dense(x, 3); b = dense(x, 3); z = dense(x, 1)[0]; " + statements + " }"
	model, err := elaborate.Source("model.net", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return Match(model)
}

func TestMatchFollowsTheLoss(t *testing.T) {
	for statements, want := range map[string]string{
		"target t class(3); output p = softmax(a); output q = softmax(b); loss cross_entropy(b, t)":                                 "t:q",
		"target t class(3); output p = -a; loss cross_entropy(a, t)":                                                                "",
		"target t class(3); output p = b; loss cross_entropy(a, t)":                                                                 "",
		"target t class(3); output p = b; output q = a; loss cross_entropy(a, t) + 0.3 * cross_entropy(b, t)":                       "t:q",
		"target t class(3); target u [3]; output p = a; output q = b; loss mse(a, u) + cross_entropy(b, t)":                         "t:q u:p",
		"target t [3]; output p = a; output q = b; loss mae(b, t)":                                                                  "t:q",
		"target t; output scaled = z; output price = 1000 * z; loss mse(z, t / 1000)":                                               "t:price",
		"target t; output logarithm = z; output price = exp(z); loss mse(z, log(t))":                                                "t:price",
		"target t; output against = sigmoid(-z); output p = sigmoid(z); loss binary_cross_entropy(sigmoid(z), t)":                   "t:p",
		"target t; output shifted = z + 1; output logit = z; loss binary_cross_entropy(sigmoid(z), t)":                              "t:logit",
		"target t; output scaled = z; output price = unstandardise(z, t); loss mse(z, standardise(t))":                              "t:price",
		"target t class(\"x\", \"y\", \"z\"); output p = argmax(a, like: t); loss cross_entropy(a, t, class_weights: \"balanced\")": "t:p",
		"target t; output p = z": "",
	} {
		var pairs []string
		for _, s := range scorers(t, statements) {
			pairs = append(pairs, s.Target.Name+":"+s.Output.Name)
		}
		if got := strings.Join(pairs, " "); got != want {
			t.Errorf("%s\n\tmatched %q, want %q", statements, got, want)
		}
	}
}

func TestMeasure(t *testing.T) {
	const binary = "target t; output p = sigmoid(z); loss binary_cross_entropy(p, t)"
	for _, test := range []struct {
		statements       string
		targets, outputs []float32
		want             string
	}{
		{"target t class(3); output a; loss cross_entropy(a, t)", []float32{2, 0}, []float32{-3, -2, -1, 0, 1, 0}, "[{accuracy 0.5}]"},
		{"target t [3]; output a; loss cross_entropy(a, t)", []float32{0, 0, 1, 1, 0, 0}, []float32{-3, -2, -1, 0, 1, 0}, "[{accuracy 0.5}]"},
		{"target t [3]; output a; loss logistic_loss(a, t)", []float32{-1, 1, 1, 1, 1, 1}, []float32{-3, -2, -1, 0.2, 1, -1}, "[{accuracy 0.5}]"},
		{binary, []float32{0, 0, 1, 1}, []float32{0.1, 0.4, 0.6, 0.3}, "[{accuracy 0.75}]"},
		{binary, []float32{0, 0.9}, []float32{0.1, 0.9}, "[]"},
		{"target t; output z; loss mse(z, t)", []float32{0, 4}, []float32{1, 3}, "[{rmse 1} {r2 0.75}]"},
	} {
		s := scorers(t, test.statements)[0]
		figures := measure(s, data.Set{{Variable: s.Target, Values: test.targets}, {Variable: s.Output, Values: test.outputs}})
		if got := fmt.Sprint(figures); got != test.want {
			t.Errorf("%s\n\tmeasured %s, want %s", test.statements, got, test.want)
		}
	}
}

func TestSequencesCountEachElement(t *testing.T) {
	const sequence = "input s [n <= 9, 2]; h = lstm(s, 4) |> dense(2); "
	for _, test := range []struct {
		statements       string
		targets, outputs [][]float32
		want             string
	}{
		{"target t [n] class(2); output h; loss cross_entropy(h, t)", [][]float32{{1}, {0, 1, 1}}, [][]float32{{0, 1}, {1, 0, 1, 0, 0, 1}}, "[{accuracy 0.75}]"},
		{"target t [n] class(2); output y = transpose(h); loss cross_entropy(h, t)", [][]float32{{1}, {0, 1, 1}}, [][]float32{{0, 1}, {1, 1, 0, 0, 0, 1}}, "[{accuracy 0.75}]"},
		{"target t class(2); output y = h[-1]; loss cross_entropy(y, t)", [][]float32{{1}, {1}}, [][]float32{{0, 1}, {1, 0}}, "[{accuracy 0.5}]"},
		{"target t [n, 2]; output h; loss mse(h, t)", [][]float32{{0, 10}, {4, 14}}, [][]float32{{1, 11}, {3, 13}}, "[{rmse 1} {r2 0.75}]"},
	} {
		matched := scorers(t, sequence+test.statements)
		if len(matched) != 1 {
			t.Fatalf("%s\n\tmatched %d targets", test.statements, len(matched))
		}
		s := matched[0]
		if got := fmt.Sprint(measure(s, append(rows(s.Target, test.targets), rows(s.Output, test.outputs)...))); got != test.want {
			t.Errorf("%s\n\tmeasured %s, want %s", test.statements, got, test.want)
		}
	}
}

// rows returns a set of one column. Scoring needs no more of a row's shape than its size.
func rows(v *ir.Variable, values [][]float32) data.Set {
	set := data.Set{{Variable: v}}
	for _, row := range values {
		copy(set[0].AddRow([]int{len(row)}), row)
	}
	return set
}

func measure(s Scorer, batches ...data.Set) []Figure {
	tally := s.NewTally(1)
	for _, batch := range batches {
		tally.Add(batch)
	}
	return slices.DeleteFunc(tally.Headline(), func(f Figure) bool { return f.Name == AUC })
}

func TestQuantitiesFarFromZeroAddUpOverBatches(t *testing.T) {
	s := scorers(t, "target t; output z; loss mse(z, t)")[0]
	batch := func(truth, guess float32) data.Set {
		return data.Set{{Variable: s.Target, Values: []float32{1e7 + truth}}, {Variable: s.Output, Values: []float32{1e7 + guess}}}
	}
	if got := fmt.Sprint(measure(s, batch(0, 1), batch(4, 3))); got != "[{rmse 1} {r2 0.75}]" {
		t.Errorf("measured %s", got)
	}
}

func TestClassesAreCounted(t *testing.T) {
	s := scorers(t, "target t class(3); output p = argmax(a); loss cross_entropy(a, t)")[0]
	tally := s.NewTally(1)
	tally.Add(data.Set{{Variable: s.Target, Values: []float32{0, 0, 0, 1, 2}}, {Variable: s.Output, Values: []float32{0, 0, 1, 1, 1}}})
	if got := fmt.Sprint(tally.Confusion); got != "[[2 1 0] [0 1 0] [0 1 0]]" {
		t.Errorf("the confusion matrix is %s", got)
	}
	if first, second := tally.PerClass[0], tally.PerClass[1]; first.Precision() != 1 || first.Recall() != 2.0/3 || second.Precision() != 1.0/3 || second.Recall() != 1 {
		t.Errorf("the classes count %v", tally.PerClass)
	}
}
