package score

import (
	"github.com/netc/netc/internal/input/data"
)

// MostConfused is the most classes for which a Tally counts every pair, and scores probabilities.
const MostConfused = 256

// sampleSize is enough answers for a scatter plot.
const sampleSize = 2000

// Answer is a class or a quantity, and the net's guess at it, which is NaN if the net made none.
type Answer struct{ Truth, Guess float32 }

// Class has the weight of the answers that concern one class.
type Class struct{ Occurs, Guessed, Right float64 }

// Precision returns how often a guess of the class is right, or NaN if there was none.
func (c Class) Precision() float64 { return c.Right / c.Guessed }

// Recall returns how often the class is guessed when it occurs, or NaN if it never does.
func (c Class) Recall() float64 { return c.Right / c.Occurs }

// F1 returns the harmonic mean of precision and recall, or 0 if no guess is right.
func (c Class) F1() float64 {
	if c.Right == 0 {
		return 0
	}
	return 2 * c.Right / (c.Occurs + c.Guessed)
}

// Tally scores batch after batch in bounded memory. Each element of a sequence counts once, with the weight of its row.
type Tally struct {
	Scorer
	Positive  int      // the one of two classes that is looked for
	First     []Answer // the first few
	Sample    []Answer // of a quantity: evenly spaced among all
	Counts    []int    // of the answers of each class, whatever they weigh
	PerClass  []Class
	Confusion [][]float64 // by the true class and then the guess; nil beyond MostConfused classes
	Beliefs   *Beliefs    // nil without Chances

	last     *Tally // of the last values, if there is a history
	answers  int
	weight   float64
	isSoft   bool    // there are soft labels, so no score means anything
	spacing  int     // of Sample
	means    []mean  // of the truths so far, for each element of a position
	spread   float64 // the sum of the squares around those
	residual float64 // and around the guesses
}

type mean struct{ value, weight float64 }

// NewTally returns a tally of no answers. Of two classes, it looks for the positive one.
func (s Scorer) NewTally(positive int) *Tally {
	classes := s.Classes()
	t := &Tally{Scorer: s, Positive: positive, Counts: make([]int, classes), PerClass: make([]Class, classes), spacing: 1}
	if s.kind == quantity {
		t.means = make([]mean, s.position().Len())
	}
	if classes <= MostConfused {
		for range classes {
			t.Confusion = append(t.Confusion, make([]float64, classes))
		}
	}
	if s.Chances != nil {
		t.Beliefs = newBeliefs(classes, positive)
	}
	if s.history != nil {
		t.last = Scorer{Target: s.Target, kind: s.kind}.NewTally(positive)
	}
	return t
}

// Add counts some rows, which hold both the outputs and the targets.
func (t *Tally) Add(rows data.Set) {
	truths, ok := t.truths(rows)
	t.isSoft = t.isSoft || !ok
	if t.isSoft {
		t.First = nil
		t.PerClass = nil
		t.Confusion = nil
		t.Beliefs = nil
		t.Chances = nil
		return
	}
	weights := t.weights(rows, len(truths))
	for i, guess := range t.guesses(rows) {
		t.add(Answer{truths[i], guess}, float64(weights[i]))
	}
	if t.last != nil {
		t.addLastValues(rows, truths, weights)
	}
	if t.Beliefs != nil {
		for i, chances := range t.Chances.each(rows) {
			t.Beliefs.add(chances, int(truths[i]), float64(weights[i]))
		}
	}
}

func (t *Tally) add(a Answer, weight float64) {
	const shown = 12
	if len(t.First) < shown {
		t.First = append(t.First, a)
	}
	if t.kind == quantity {
		t.addQuantity(a, weight)
		t.addToSample(a)
	} else {
		t.addClass(a, weight)
	}
	t.answers++
	t.weight += weight
}

func (t *Tally) addClass(a Answer, weight float64) {
	truth, guess := int(a.Truth), int(a.Guess)
	t.Counts[truth]++
	t.PerClass[truth].Occurs += weight
	if !(a.Guess >= 0 && guess < len(t.PerClass)) {
		return
	}
	t.PerClass[guess].Guessed += weight
	if guess == truth {
		t.PerClass[guess].Right += weight
	}
	if t.Confusion != nil {
		t.Confusion[truth][guess] += weight
	}
}

// addQuantity follows Welford, since sums of squares would cancel for quantities far from 0.
func (t *Tally) addQuantity(a Answer, weight float64) {
	if weight == 0 {
		return
	}
	truth := float64(a.Truth)
	mean := &t.means[t.answers%len(t.means)]
	miss := truth - float64(a.Guess)
	before := truth - mean.value
	mean.weight += weight
	mean.value += before * (weight / mean.weight)
	t.spread += weight * before * (truth - mean.value)
	t.residual += weight * miss * miss
}

func (t *Tally) addToSample(a Answer) {
	if t.answers%t.spacing == 0 {
		t.Sample = append(t.Sample, a)
	}
	if len(t.Sample) == 2*sampleSize {
		for i := range sampleSize {
			t.Sample[i] = t.Sample[2*i]
		}
		t.Sample = t.Sample[:sampleSize]
		t.spacing = 2 * t.spacing
	}
}
