package quantize

import (
	"math"

	"github.com/netc/netc/internal/commands/engine"
	"github.com/netc/netc/internal/commands/eval"
	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/internal/output/report"
	"github.com/netc/netc/ir"
)

// trial is how a model does on the job's examples.
type trial struct {
	report.Measures
	outputs data.Set
}

func (j Job) try(model *ir.Model, file *weights.File) (t trial, err error) {
	e, err := engine.Start(model, engine.Options{Weights: file, Threads: j.Threads})
	if err != nil {
		return t, err
	}
	defer e.Close()
	inputs, err := e.Store(j.Examples[:len(model.Inputs)])
	if err != nil {
		return t, err
	}
	for outputs, err := range e.Predictions(inputs) {
		if err != nil {
			return t, err
		}
		t.outputs = t.outputs.Append(outputs)
	}
	t.Seconds, err = e.Time(inputs)
	if err != nil || len(j.Examples) == len(model.Inputs) {
		return t, err
	}
	examples, err := e.Store(j.Examples)
	if err != nil {
		return t, err
	}
	scores, err := eval.NewExaminer(j.Model).Brief().LossAndScores(e, examples)
	t.Figures = scores.Headline()
	return t, err
}

// relativeError returns that of the worst output: for floats the length of the error over that of the output,
// and for integers the share that differ.
func relativeError(got, want data.Set) (worst float64) {
	for i, column := range want {
		var squares, differing float64
		for k, value := range column.Values {
			other := got[i].Values[k]
			if other != value && !(math.IsNaN(float64(other)) && math.IsNaN(float64(value))) {
				squares += math.Pow(float64(other)-float64(value), 2)
				differing++
			}
		}
		switch {
		case differing == 0:
		case column.Variable.Type == ir.Float:
			worst = max(worst, math.Sqrt(squares/finiteEnergy(column.Values)))
		default:
			worst = max(worst, differing/float64(len(column.Values)))
		}
	}
	return worst
}
