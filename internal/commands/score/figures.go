package score

import (
	"cmp"
	"math"
	"slices"
)

// Figure is a named measurement.
type Figure struct {
	Name  string
	Value float64
}

// The names of the figures.
const (
	Accuracy         = "accuracy"
	F1               = "f1"
	AUC              = "auc"
	AveragePrecision = "average_precision"
	LogLoss          = "log_loss"
	Brier            = "brier"
	CalibrationError = "calibration_error"
	Precision        = "precision"
	Recall           = "recall"
	RMSE             = "rmse"
	R2               = "r2"
)

// Figures returns all that the tally has measured. R² is against predicting each element's mean, and NaN if none varies.
func (t *Tally) Figures() []Figure {
	switch {
	case t.isSoft:
		return nil
	case t.kind == quantity:
		r2 := math.NaN()
		if t.spread > 0 {
			r2 = 1 - t.residual/t.spread
		}
		return []Figure{{RMSE, math.Sqrt(t.residual / t.weight)}, {R2, r2}}
	}
	right := 0.0
	for _, c := range t.PerClass {
		right += c.Right
	}
	figures := []Figure{{Accuracy, right / t.weight}, {F1, t.f1()}}
	if t.Beliefs != nil {
		figures = append(figures, t.Beliefs.figures()...)
	}
	return figures
}

// Brief returns a scorer that spends no time on what is not among the headline figures.
func (s Scorer) Brief() Scorer {
	s.history = nil
	if !s.isOneYesOrNo() {
		s.Chances = nil
	}
	return s
}

// Headline returns the few figures that belong on a line of progress.
func (t *Tally) Headline() []Figure {
	names := []string{Accuracy, RMSE, R2}
	if t.isOneYesOrNo() {
		names = append(names, AUC)
	}
	return slices.DeleteFunc(t.Figures(), func(f Figure) bool { return !slices.Contains(names, f.Name) })
}

// isOneYesOrNo reports whether each row has a single answer, of two classes.
func (s Scorer) isOneYesOrNo() bool {
	return s.Classes() == 2 && (s.kind == oneHot || s.Target.Shape.Example().Len() == 1)
}

// f1 returns that of the positive one of two classes, or else the mean over those that occur or are guessed.
func (t *Tally) f1() float64 {
	if len(t.PerClass) == 2 {
		return t.PerClass[t.Positive].F1()
	}
	var sum, count float64
	for _, c := range t.PerClass {
		if c.Occurs+c.Guessed > 0 {
			sum += c.F1()
			count++
		}
	}
	return sum / count
}

// The names of the baselines.
const (
	Constant  = "constant"
	LastValue = "last_value"
)

// Baseline is how a way of predicting that needs no net does on the same answers.
type Baseline struct {
	Name    string
	Figures []Figure
}

// Baselines returns those that the net should beat. The constant is the first.
func (t *Tally) Baselines() []Baseline {
	if t.isSoft {
		return nil
	}
	baselines := []Baseline{{Constant, t.constant()}}
	if t.last != nil {
		baselines = append(baselines, Baseline{LastValue, t.last.Figures()})
	}
	return baselines
}

// constant returns each figure of the constant prediction that is best by that figure.
func (t *Tally) constant() []Figure {
	best := map[string]float64{RMSE: math.Sqrt(t.spread / t.weight), R2: 0}
	if t.kind != quantity {
		best = t.constantClass()
	}
	figures := t.Figures()
	for i, f := range figures {
		figures[i].Value = best[f.Name]
	}
	return figures
}

func (t *Tally) constantClass() map[string]float64 {
	var entropy, squares, occurring float64
	for _, c := range t.PerClass {
		if share := c.Occurs / t.weight; share > 0 {
			entropy -= share * math.Log(share)
			squares += share * (1 - share)
			occurring++
		}
	}
	commonest := slices.MaxFunc(t.PerClass, func(a, b Class) int { return cmp.Compare(a.Occurs, b.Occurs) }).Occurs
	alwaysF1 := func(occurs float64) float64 { return Class{Occurs: occurs, Guessed: t.weight, Right: occurs}.F1() }
	best := map[string]float64{
		Accuracy: commonest / t.weight, F1: alwaysF1(commonest) / occurring,
		AUC: 0.5, AveragePrecision: 1 / occurring, LogLoss: entropy, Brier: squares, CalibrationError: 0,
	}
	if len(t.PerClass) == 2 {
		positives := t.PerClass[t.Positive].Occurs
		best[F1] = alwaysF1(positives)
		best[AveragePrecision] = positives / t.weight
		best[Brier] = squares / 2
	}
	return best
}
