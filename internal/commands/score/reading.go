package score

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// kind is what a target's values stand for.
type kind uint8

// The kinds, strictest test first: an output that predicts a quantity also tells a large one from a small one.
const (
	class kind = iota
	quantity
	yesOrNo
	oneHot // a class, as a vector with a single 1
	kindCount
)

// reading is one way in which an output could predict a target.
type reading struct {
	guess        func(output, target []float32) // fills in one example's target
	classesFirst bool                           // whether the output's axis of classes is its first, not its last
}

// readings returns the readings that the shapes and types allow.
func (k kind) readings(target, output *ir.Variable) []reading {
	size, outputSize := target.Shape.Len(), output.Shape.Len()
	switch {
	case !slices.Equal(runTimeAxes(target), runTimeAxes(output)):
		return nil
	case k == class && target.Classes > 1 && outputSize == size*target.Classes:
		return []reading{likeliest(target.Classes, false), likeliest(target.Classes, true)}
	case outputSize != size:
		return nil
	case k == class && target.Classes > 1 && output.Type != ir.Float, k == quantity && target.Classes == 0:
		return []reading{{guess: func(output, target []float32) { copy(target, output) }}}
	case k == yesOrNo && (target.Classes == 0 || target.Classes == 2):
		probability, logit := above(0.5, 0, 1), above(0, math.Inf(-1), math.Inf(1))
		return []reading{{guess: probability}, {guess: logit}}
	case k == oneHot && target.Type == ir.Float && len(target.Shape.Example()) == 1 && !target.Shape.Varies():
		return []reading{{guess: markHighest}}
	}
	return nil
}

func runTimeAxes(v *ir.Variable) ir.Shape {
	return slices.DeleteFunc(slices.Clone(v.Shape), func(dim ir.Dim) bool { return !dim.Varies() })
}

var noGuess = float32(math.NaN())

func isNoGuess(x float32) bool { return math.IsNaN(float64(x)) }

// likeliest guesses the class with the highest score. The classes are the output's first axis, or else its last.
func likeliest(classes int, classesFirst bool) reading {
	guess := func(output, target []float32) {
		classStep, elementStep := steps(classes, len(target), classesFirst)
		for i := range target {
			target[i] = noGuess
			for c, highest := 0, float32(math.Inf(-1)); c < classes; c++ {
				if value := output[i*elementStep+c*classStep]; value > highest {
					target[i] = float32(c)
					highest = value
				}
			}
		}
	}
	return reading{guess, classesFirst}
}

// steps returns how far apart an output has the scores of two classes, and those of two elements of the target.
func steps(classes, elements int, classesFirst bool) (classStep, elementStep int) {
	if classesFirst {
		return elements, 1
	}
	return 1, classes
}

func markHighest(output, target []float32) {
	if highest := slices.Index(output, slices.Max(output)); highest >= 0 {
		target[highest] = 1
	}
}

// above guesses 1 for outputs above a threshold and 0 for the others, given that they are from low to high.
func above(threshold, low, high float64) func(output, target []float32) {
	return func(output, target []float32) {
		for i, value := range output {
			switch value := float64(value); {
			case threshold < value && value <= high:
				target[i] = 1
			case low <= value && value <= threshold:
				target[i] = 0
			default:
				target[i] = noGuess
			}
		}
	}
}

// rivals returns values near a guess that the target could have had instead. Most differ from it in the i'th element.
func (k kind) rivals(guess []float64, i, classes int) (rivals [][]float64) {
	const enough = 16
	with := func(value float64) []float64 { return slices.Replace(slices.Clone(guess), i, i+1, value) }
	switch k {
	case class:
		for shift := 1; shift < min(classes, enough); shift++ {
			rivals = append(rivals, with(float64((int(guess[i])+shift)%classes)))
		}
	case quantity:
		step := 1e-3*math.Abs(guess[i]) + 1e-6
		rivals = append(rivals, with(guess[i]-step), with(guess[i]+step))
	case yesOrNo:
		rivals = append(rivals, with(1-guess[i]))
	case oneHot:
		for shift := 1; shift < min(len(guess), enough); shift++ {
			rivals = append(rivals, slices.Concat(guess[shift:], guess[:shift]))
		}
	}
	return rivals
}

// allows reports whether every guess is a value that the target can have.
func allows(target *ir.Variable, guesses []float64) bool {
	return !slices.ContainsFunc(guesses, func(guess float64) bool {
		return math.IsNaN(guess) || target.Classes > 0 && (guess < 0 || guess >= float64(target.Classes))
	})
}
