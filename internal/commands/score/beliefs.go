package score

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Bins is the number of equal parts into which probabilities are sorted. One on an edge belongs to the lower part.
const Bins = 10

// leastChance bounds the log loss of one answer, as scikit-learn does for float64.
const leastChance = 0x1p-52

// mostRanked is the most classes that get a curve each. For more, sorting would take longer than predicting.
const mostRanked = 32

// Bin has weighted sums over the answers that gave a class some part of the probabilities.
type Bin struct{ Weight, Chance, Right float64 }

// LossBin has weighted sums over the answers that gave the true class some part of the probabilities.
type LossBin struct{ Weight, Loss float64 }

// Beliefs scores probabilities.
type Beliefs struct {
	Calibration [Bins]Bin // of the positive one of two classes, or else of the likeliest
	Losses      [Bins]LossBin

	positive      int
	rankings      map[int]*ranking // by class
	curves        map[int]Curve    // of the rankings, once asked for
	weight        float64
	loss, squares float64
	isBroken      bool // some probability was NaN
}

func newBeliefs(classes, positive int) *Beliefs {
	b := &Beliefs{positive: positive, rankings: map[int]*ranking{}}
	switch {
	case classes == 2:
		b.rankings[positive] = &ranking{room: mostExact}
	case classes <= mostRanked:
		for class := range classes {
			b.rankings[class] = &ranking{room: mostExact / classes}
		}
	}
	return b
}

func binOf(chance float64) int { return min(max(int(math.Ceil(chance*Bins))-1, 0), Bins-1) }

func (b *Beliefs) add(chances []float64, truth int, weight float64) {
	if floats.HasNaN(chances) {
		b.isBroken = true
		return
	}
	loss := -math.Log(min(max(chances[truth], leastChance), 1-leastChance))
	b.weight += weight
	b.loss += weight * loss
	b.Losses[binOf(chances[truth])].Weight += weight
	b.Losses[binOf(chances[truth])].Loss += weight * loss

	claimed := b.positive
	if len(chances) > 2 {
		claimed = floats.MaxIdx(chances)
	}
	bin := &b.Calibration[binOf(chances[claimed])]
	bin.Weight += weight
	bin.Chance += weight * chances[claimed]
	if claimed == truth {
		bin.Right += weight
	}

	b.curves = nil
	for class, chance := range chances {
		if len(chances) == 2 && class != b.positive {
			continue
		}
		miss := chance
		if class == truth {
			miss = 1 - chance
		}
		b.squares += weight * miss * miss
		if r := b.rankings[class]; r != nil {
			r.add(chance, class == truth, weight)
		}
	}
}

// Ranked returns the classes that have a curve: the positive one of two, or else those that occur.
func (b *Beliefs) Ranked() (classes []int) {
	for class := range b.rankings {
		if curve := b.Curve(class); len(curve) > 0 && curve[0].Occurs > 0 {
			classes = append(classes, class)
		}
	}
	slices.Sort(classes)
	return classes
}

// Curve returns that of a class against all the others, or nil if it has none.
func (b *Beliefs) Curve(class int) Curve {
	if b.curves == nil && !b.isBroken {
		b.curves = map[int]Curve{}
		for each, r := range b.rankings {
			b.curves[each] = r.curve()
		}
	}
	return b.curves[class]
}

// meanOverCurves returns NaN if there are none.
func (b *Beliefs) meanOverCurves(measure func(Curve) float64) float64 {
	sum := 0.0
	ranked := b.Ranked()
	for _, class := range ranked {
		sum += measure(b.Curve(class))
	}
	return sum / float64(len(ranked))
}

func (b *Beliefs) figures() (figures []Figure) {
	weight := b.weight
	if b.isBroken {
		weight = math.NaN()
	}
	if len(b.rankings) > 0 {
		figures = []Figure{{AUC, b.meanOverCurves(Curve.AUC)}, {AveragePrecision, b.meanOverCurves(Curve.AveragePrecision)}}
	}
	gaps := 0.0
	for _, bin := range b.Calibration {
		gaps += math.Abs(bin.Chance - bin.Right)
	}
	return append(figures, Figure{LogLoss, b.loss / weight}, Figure{Brier, b.squares / weight}, Figure{CalibrationError, gaps / weight})
}
