package score

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/netc/netc/internal/input/data"
)

func agree(t *testing.T, what string, got []Figure, want map[string]float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Errorf("%s: measured %v, want %v", what, got, want)
	}
	for _, f := range got {
		if !(math.Abs(f.Value-want[f.Name]) <= tolerance) {
			t.Errorf("%s: %s is %v, want %v", what, f.Name, f.Value, want[f.Name])
		}
	}
}

func TestFiguresAreThoseOfScikitLearn(t *testing.T) {
	lines, err := os.ReadFile("testdata/figures.jsonl")
	if err != nil || len(lines) == 0 {
		t.Fatal("no figures: ", err)
	}
	nets := map[int]string{
		0: "target t, w; output z; loss w * mse(z, t)",
		2: "target t class(2), w; output p = softmax(a[:2]); loss w * cross_entropy(a[:2], t)",
		3: "target t class(3), w; output p = softmax(a); loss w * cross_entropy(a, t)",
	}
	for line := range bytes.Lines(lines) {
		var c struct {
			Classes                  int
			Truths, Outputs, Weights []float32
			Net, Constant            map[string]float64
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		s := scorers(t, nets[c.Classes])[0]
		tally := s.NewTally(1)
		tally.Add(data.Set{{Variable: s.Target, Values: c.Truths}, {Variable: s.Output, Values: c.Outputs}, {Variable: s.Weight, Values: c.Weights}})
		agree(t, nets[c.Classes], tally.Figures(), c.Net, 1e-12)
		agree(t, nets[c.Classes]+", constant", tally.Baselines()[0].Figures, c.Constant, 1e-12)
	}
}

func tallyOf(s Scorer, positive int, truths, scores []float32) *Tally {
	tally := s.NewTally(positive)
	tally.Add(data.Set{{Variable: s.Target, Values: truths}, {Variable: s.Output, Values: scores}})
	return tally
}

func TestEveryScaleGivesTheSameProbabilities(t *testing.T) {
	const pair = "target t class(2); loss cross_entropy(a[:2], t); "
	const single = "target t; loss logistic_loss(z, t); "
	three := float32(math.Log(3))
	want := map[string]float64{
		Accuracy: 0.5, F1: 2.0 / 3, AUC: 0.5, AveragePrecision: 0.5, LogLoss: -math.Log(0.75*0.25) / 2, Brier: 0.3125, CalibrationError: 0.25,
	}
	for _, test := range []struct {
		statements, source string
		scores             []float32
	}{
		{pair + "output y = softmax(a[:2])", "y[1]", []float32{0.25, 0.75, 0.25, 0.75}},
		{pair + "output y = a[:2]", "softmax(y, 0)[1]", []float32{0, three, 0, three}},
		{pair + "output y = log_softmax(a[:2])", "softmax(y, 0)[1]", []float32{-three, 0, -three, 0}},
		{pair + "output y = softmax(a[:2]) / 2", "y[1] / sum(y, 0)", []float32{0.125, 0.375, 0.125, 0.375}},
		{single + "output y = sigmoid(z)", "y", []float32{0.75, 0.75}},
		{single + "output y = z", "sigmoid(y)", []float32{three, three}},
	} {
		s := scorers(t, test.statements)[0]
		agree(t, test.statements, tallyOf(s, 1, []float32{0, 1}, test.scores).Figures(), want, 1e-7)
		if got := s.Chances.source(1); got != test.source {
			t.Errorf("%s\n\tthe probability is %s, want %s", test.statements, got, test.source)
		}
	}
}

func TestWhatCannotBeMeasuredIsNaN(t *testing.T) {
	s := scorers(t, "target t; output p = sigmoid(z); loss logistic_loss(z, t)")[0]
	for name, tally := range map[string]*Tally{
		"only no":  tallyOf(s, 1, []float32{0, 0}, []float32{0.1, 0.2}),
		"only yes": tallyOf(s, 1, []float32{1, 1}, []float32{0.1, 0.2}),
		"a NaN":    tallyOf(s, 1, []float32{0, 1, 1}, []float32{0.1, 0.2, noGuess}),
	} {
		if auc := tally.Headline()[1]; auc.Name != AUC || !math.IsNaN(auc.Value) {
			t.Errorf("with %s, measured %v", name, auc)
		}
	}
}

func TestThresholdMeetsItsGoal(t *testing.T) {
	s := scorers(t, `target t class("no", "yes"); output p = sigmoid(z); loss logistic_loss(z, t)`)[0]
	truths := []float32{1, 0, 1, 1, 0, 0, 0, 0, 1, 0}
	scores := []float32{0.95, 0.85, 0.75, 0.65, 0.55, 0.45, 0.35, 0.25, 0.15, 0.05}
	for _, test := range []struct {
		positive int
		goal     Goal
		want     string
	}{
		{1, Goal{}, "decide(p, 0.6, like: t) {4 4 3}"},
		{1, Goal{Precision, 0.8}, "decide(p, 0.9, like: t) {4 1 1}"},
		{1, Goal{Recall, 0.8}, "decide(p, 0.1, like: t) {4 9 4}"},
		{0, Goal{}, "decide(1 - p, 0.4, like: t, positive: 0) {6 6 5}"},
	} {
		chosen, _ := tallyOf(s, test.positive, truths, scores).Threshold(test.goal)
		if got := fmt.Sprint(chosen.Source, " ", chosen.Class); got != test.want {
			t.Errorf("for %v, chose %s, want %s", test.goal, got, test.want)
		}
	}
	if chosen, found := tallyOf(s, 1, []float32{0, 1}, []float32{0.9, 0.1}).Threshold(Goal{Precision, 0.8}); found {
		t.Errorf("chose %v for a goal that none meets", chosen)
	}
}

func TestRoundedRankingIsClose(t *testing.T) {
	const answers = 5000
	exact, rounded, random := ranking{room: answers}, ranking{room: 100}, newRandom()
	for range answers {
		chance := sigmoid(15 * random.NormFloat64())
		isYes := random.Float64() < chance
		exact.add(chance, isYes, 1)
		rounded.add(chance, isYes, 1)
	}
	for _, measure := range []func(Curve) float64{Curve.AUC, Curve.AveragePrecision} {
		if got, want := measure(rounded.curve()), measure(exact.curve()); !rounded.isRounded || math.Abs(got-want) > 1e-5 {
			t.Errorf("measured %v, want %v", got, want)
		}
	}
}

func TestMatchFindsDecisionsChancesAndWeights(t *testing.T) {
	const yesOrNo = "target t class(2); output p = sigmoid(z); "
	const members = "m = reshape(dense(x, 24), 8, 3); "
	for statements, want := range map[string]string{
		yesOrNo + "output d = decide(p, 0.02); loss logistic_loss(z, t)":                                                                       "d p -",
		yesOrNo + "output d = decide(1 - p, 0.3); output sure = p > 0.99; loss logistic_loss(z, t)":                                            "p p -",
		yesOrNo + "target w; loss weighted(focal_loss(z, t), w)":                                                                               "p p w",
		yesOrNo + "input w; loss weighted(logistic_loss(z, t), w)":                                                                             "p p w",
		yesOrNo + "target w; loss logistic_loss(z, t) + w * mean(a)":                                                                           "p p -",
		`target t class("a", "b"); output l = a[:2]; output d = decide(softmax(l, 0)[0], 0.9, like: t, positive: 0); loss cross_entropy(l, t)`: "d l -",
		"target t class(3); output d = argmax(a); output p = softmax(a); loss focal_cross_entropy(a, t)":                                       "d p -",
		members + "target t class(3); output p = mean(softmax(m), 0); loss cross_entropy(m, broadcast(t, 8))":                                  "p p -",
		"target t; output z; loss quantile_loss(z, t, 0.9)":                                                                                    "z - -",
	} {
		matched := scorers(t, statements)
		if len(matched) != 1 {
			t.Errorf("%s\n\tmatched %d targets", statements, len(matched))
			continue
		}
		s, chances, weight := matched[0], "-", "-"
		if s.Chances != nil {
			chances = s.Chances.output.Name
		}
		if s.Weight != nil {
			weight = s.Weight.Name
		}
		if got := s.Output.Name + " " + chances + " " + weight; got != want {
			t.Errorf("%s\n\tmatched %q, want %q", statements, got, want)
		}
	}
}

func TestForecastIsSetBesideTheLastValueThatIsKnown(t *testing.T) {
	const forecast = `input past [3, 2] from ["wind", "level"] at [-1, 0, -2]; output y = z + mean(past); target t from `
	if s := scorers(t, forecast+`"rain" at 1; loss mse(y, t)`)[0]; s.ReadsInputs() {
		t.Error("a column that no input reads has a last value")
	}
	s := scorers(t, forecast+`"level" at 1; loss mse(y, t)`)[0]
	tally, gap := s.NewTally(1), noGuess
	tally.Add(data.Set{
		{Variable: s.history[0][0].input, Values: []float32{9, 8, 9, 1, 9, 7, 9, 3, 9, gap, 9, 7, 9, gap, 9, gap, 9, gap}},
		{Variable: s.Target, Values: []float32{0, 4, 50}},
		{Variable: s.Output, Values: []float32{0, 0, 0}},
	})
	agree(t, LastValue, tally.Baselines()[1].Figures, map[string]float64{RMSE: 1, R2: 0.75}, 0)
}

func TestLastValueIsFoundUnderAnotherSpellingOfItsColumn(t *testing.T) {
	const forecast = `input past [1, 2] from ["pm2.5", "PM25"] at [0]; output y = z + mean(past); loss mse(y, t)`
	for column, want := range map[string]int{"pm2_5": 0, "PM25": 1} {
		s := scorers(t, `target t from "`+column+`" at 1; `+forecast)[0]
		if s.history == nil || s.history[0][0].element != want {
			t.Errorf("the past of %s is %v, and not element %d", column, s.history, want)
		}
	}
}
