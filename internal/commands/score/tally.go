package score

import (
	"math"

	"github.com/netc/netc/internal/input/data"
)

// MostConfused is the most classes for which a Tally counts every pair.
const MostConfused = 256

// sampleSize is enough answers for a scatter plot.
const sampleSize = 2000

// Figure is a named measurement.
type Figure struct {
	Name  string
	Value float64
}

// Answer is a class or a quantity, and the net's guess at it, which is NaN if the net made none.
type Answer struct{ Truth, Guess float32 }

// Class counts the answers that concern one class.
type Class struct{ Occurs, Guessed, Right int }

// Precision returns how often a guess of the class is right, or NaN if there was none.
func (c Class) Precision() float64 { return float64(c.Right) / float64(c.Guessed) }

// Recall returns how often the class is guessed when it occurs, or NaN if it never does.
func (c Class) Recall() float64 { return float64(c.Right) / float64(c.Occurs) }

// Tally scores batch after batch in constant memory. Each element of a sequence counts once.
type Tally struct {
	Scorer
	First     []Answer // the first few
	Sample    []Answer // of a quantity: evenly spaced among all
	PerClass  []Class
	Confusion [][]int // by the true class and then the guess; nil beyond MostConfused classes

	answers  int
	isSoft   bool      // there are soft labels, so no score means anything
	spacing  int       // of Sample
	means    []float64 // of the truths so far, for each element of a position
	spread   float64   // the sum of the squares around those
	residual float64   // and around the guesses
}

// NewTally returns a tally of no answers.
func (s Scorer) NewTally() *Tally {
	t := &Tally{Scorer: s, PerClass: make([]Class, s.Classes()), spacing: 1}
	if s.kind == quantity {
		t.means = make([]float64, s.position().Len())
	}
	if s.Classes() <= MostConfused {
		for range s.Classes() {
			t.Confusion = append(t.Confusion, make([]int, s.Classes()))
		}
	}
	return t
}

// Add counts some rows, which hold both the output and the target.
func (t *Tally) Add(rows data.Set) {
	const shown = 12
	truths, ok := t.truths(rows)
	if t.isSoft = t.isSoft || !ok; t.isSoft {
		t.First, t.PerClass, t.Confusion = nil, nil, nil
		return
	}
	for i, guess := range t.guesses(rows) {
		a := Answer{truths[i], guess}
		if len(t.First) < shown {
			t.First = append(t.First, a)
		}
		if t.kind == quantity {
			t.addQuantity(a)
		} else {
			t.addClass(a)
		}
		t.answers++
	}
}

func (t *Tally) addClass(a Answer) {
	t.PerClass[int(a.Truth)].Occurs++
	if !(a.Guess >= 0 && int(a.Guess) < len(t.PerClass)) {
		return
	}
	if t.PerClass[int(a.Guess)].Guessed++; a.Guess == a.Truth {
		t.PerClass[int(a.Guess)].Right++
	}
	if t.Confusion != nil {
		t.Confusion[int(a.Truth)][int(a.Guess)]++
	}
}

// addQuantity follows Welford, since sums of squares would cancel for quantities far from 0.
func (t *Tally) addQuantity(a Answer) {
	truth, mean := float64(a.Truth), &t.means[t.answers%len(t.means)]
	miss, before := truth-float64(a.Guess), truth-*mean
	*mean += before / float64(t.answers/len(t.means)+1)
	t.spread += before * (truth - *mean)
	t.residual += miss * miss

	if t.answers%t.spacing == 0 {
		t.Sample = append(t.Sample, a)
	}
	if len(t.Sample) == 2*sampleSize {
		for i := range sampleSize {
			t.Sample[i] = t.Sample[2*i]
		}
		t.Sample, t.spacing = t.Sample[:sampleSize], 2*t.spacing
	}
}

// Figures returns the accuracy, or else the RMSE and R² against predicting each element's mean. R² is NaN if none varies.
func (t *Tally) Figures() []Figure {
	if t.isSoft {
		return nil
	}
	if t.kind == quantity {
		r2 := math.NaN()
		if t.spread > 0 {
			r2 = 1 - t.residual/t.spread
		}
		return []Figure{{"rmse", math.Sqrt(t.residual / float64(t.answers))}, {"r2", r2}}
	}
	right := 0
	for _, c := range t.PerClass {
		right += c.Right
	}
	return []Figure{{"accuracy", float64(right) / float64(t.answers)}}
}
