package elaborate_test

import (
	"math"
	"slices"
	"testing"
)

// spellings adds up the probabilities of all the paths through logits [time, 3] that spell the labels.
func spellings(logits, labels, path []float64) float64 {
	if len(logits) == 0 {
		spelt := slices.DeleteFunc(slices.Compact(slices.Clone(path)), func(class float64) bool { return class == 0 })
		if slices.Equal(spelt, labels) {
			return 1
		}
		return 0
	}
	var sum, odds float64
	for class, logit := range logits[:3] {
		odds += math.Exp(logit)
		sum += math.Exp(logit) * spellings(logits[3:], labels, append(path, float64(class)))
	}
	return sum / odds
}

func TestCTCTakesRunTimeLengths(t *testing.T) {
	for steps, labels := range map[int][]float64{1: {2}, 3: {1, 1}, 5: {2, 1}, 6: {1, 2, 2, 1}} {
		n := build(t, 1, "", `input x [time <= 9, 3]; target labels [count <= 5] class(3)
			param gain [3] = 1
			output y = gain * x
			loss ctc_loss(y, labels)`)
		n.setLengths(steps, len(labels))
		n.set("labels", labels...)
		near(t, "the loss", n.loss(), 1e-12, -math.Log(spellings(n.output(), labels, nil))/float64(len(labels)))
		n.checkGradients()
	}
}

func TestCTCOfTooFewStepsIsInfinite(t *testing.T) {
	n := build(t, 1, "", "input x [2, 3]; param gain = 1; output x; loss ctc_loss(gain * x, as_class([1, 1], 3))")
	if loss := n.loss()[0]; !math.IsInf(loss, 1) {
		t.Errorf("the loss is %v", loss)
	}
}

func TestRowsAreWeightedAgainstTheirMean(t *testing.T) {
	n := build(t, 2, "", "input x; target w; param gain = 1; output x; loss weighted(gain * x, w)")
	n.set("x", 1, 5)
	n.set("w", 30, 10)
	near(t, "what is fitted", n.evaluate(n.Statistics[0].Value)[0], 0, 30, 10)
	n.values[n.Statistics[0].To] = []float64{20}
	near(t, "the loss", n.loss(), 1e-15, 2)
}

func TestAMaskTurnsWithItsPhoto(t *testing.T) {
	n := build(t, 8, "", `input photo [1, 5, 6]; target mask [5, 6], label [5, 6] class(30); param gain = 1
		p, m, l = random_rotation([photo, mask, label], 60)
		output p
		target apart, moved
		loss gain * (apart * (sum(abs(p - m)) + sum(abs(p - float(l)))) + moved * sum(abs(p - photo)))`)
	labels := n.value(n.variable("label"))
	n.set("photo", labels...)
	n.set("mask", labels...)
	near(t, "the prediction", n.output(), 0, labels...)
	near(t, "the disagreement", n.gradient("apart"), 0, make([]float64, 8)...)
	if moved := n.gradient("moved"); slices.Min(moved) == slices.Max(moved) {
		t.Errorf("every example moves by %v", moved[0])
	}
}

func TestColourJitterKeepsToTheRangeOfItsImage(t *testing.T) {
	const batch = 400
	n := build(t, batch, "", `input photo [3, 1, 1] image(range: [-1, 1]); target mask [1, 1], probe; param gain = 1
		p, m = color_jitter([photo, mask], brightness: 0.4)
		output p
		loss gain * probe * (mean(p) + sum(m - mask))`)
	grey := slices.Repeat([]float64{-0.5}, 3*batch)
	n.set("photo", grey...)
	near(t, "the prediction", n.output(), 0, grey...)
	seen := n.gradient("probe")
	near(t, "the extremes", []float64{batch * slices.Min(seen), batch * slices.Max(seen)}, 0.01, -0.7, -0.3)
}
