package score

import (
	"cmp"
	"math"
	"slices"
)

// Rankings keep this many probabilities among them. Past that they round each, to a step of 0.001 in its logit,
// so that the pixels of any number of masks take bounded memory.
const (
	mostExact     = 1 << 21
	roundedBins   = 1 << 16
	greatestLogit = 32
)

// rank is the weight of the answers that were, and were not, of a class, among those that gave it one probability.
type rank struct{ chance, yes, no float64 }

// ranking collects the probabilities of one class.
type ranking struct {
	room      int
	ranks     []rank
	isRounded bool // then ranks has roundedBins, in order
}

func (r *ranking) add(chance float64, isYes bool, weight float64) {
	added := rank{chance: chance, no: weight}
	if isYes {
		added = rank{chance: chance, yes: weight}
	}
	if !r.isRounded && len(r.ranks) == r.room {
		r.round()
	}
	if r.isRounded {
		r.addRounded(added)
	} else {
		r.ranks = append(r.ranks, added)
	}
}

func (r *ranking) round() {
	exact := r.ranks
	r.ranks = make([]rank, roundedBins)
	r.isRounded = true
	for _, each := range exact {
		r.addRounded(each)
	}
}

func (r *ranking) addRounded(added rank) {
	chance := min(added.chance, 1)
	place := (math.Log(chance/(1-chance))/greatestLogit + 1) / 2
	bin := &r.ranks[int(min(max(place*roundedBins, 0), roundedBins-1))]
	*bin = rank{max(bin.chance, chance), bin.yes + added.yes, bin.no + added.no}
}

// Cut is what comes of guessing a class wherever its probability is at least Chance.
type Cut struct {
	Chance float64
	Class
	others float64 // the weight of the answers of other classes
}

// FalseAlarms returns how often the class is guessed when it does not occur.
func (c Cut) FalseAlarms() float64 { return (c.Guessed - c.Right) / c.others }

// Curve has a cut at each different probability, from the highest down.
type Curve []Cut

func (r *ranking) curve() Curve {
	ranks := slices.DeleteFunc(slices.Clone(r.ranks), func(each rank) bool { return each.yes+each.no == 0 })
	slices.SortFunc(ranks, func(a, b rank) int { return cmp.Compare(b.chance, a.chance) })
	var cut Cut
	for _, each := range ranks {
		cut.Occurs += each.yes
		cut.others += each.no
	}
	curve := make(Curve, 0, len(ranks))
	for i, each := range ranks {
		cut.Chance = each.chance
		cut.Right += each.yes
		cut.Guessed += each.yes + each.no
		if isTied := i+1 < len(ranks) && ranks[i+1].chance == each.chance; !isTied {
			curve = append(curve, cut)
		}
	}
	return curve
}

// Below returns the lowest threshold that makes the i'th cut.
func (c Curve) Below(i int) float64 {
	if i+1 == len(c) {
		return 0
	}
	return c[i+1].Chance
}

// AUC returns the area under the ROC curve: the chance that a yes ranks above a no, where a tie counts half.
// It is NaN unless both occur.
func (c Curve) AUC() float64 {
	if len(c) == 0 || c[0].others == 0 {
		return math.NaN()
	}
	var area, wrong, right float64
	for _, cut := range c {
		area += (cut.Guessed - cut.Right - wrong) * (cut.Right + right) / 2
		wrong = cut.Guessed - cut.Right
		right = cut.Right
	}
	return area / (c[0].Occurs * c[0].others)
}

// AveragePrecision returns the mean of the precisions, each weighted by the recall that its cut adds. It is NaN unless the class occurs.
func (c Curve) AveragePrecision() float64 {
	if len(c) == 0 {
		return math.NaN()
	}
	var sum, right float64
	for _, cut := range c {
		sum += (cut.Right - right) * cut.Precision()
		right = cut.Right
	}
	return sum / c[0].Occurs
}
