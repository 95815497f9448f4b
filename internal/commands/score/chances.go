package score

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/ir"
)

// Chances knows how an output gives the probability of each class.
type Chances struct {
	output       *ir.Variable
	classes      int
	scores       int // for each answer: as many as the classes, or just that of "yes"
	classesFirst bool
	scale        scale
}

// scale is what an output's scores are.
type scale uint8

const (
	probabilities scale = iota
	shares              // from 0 to 1, but with any sum
	logits              // or log-probabilities
)

// chances tells the scale of a scorer's output from the values that it takes when the layers compute anything at all.
func (t tail) chances(s Scorer) *Chances {
	const trials, rounding = 8, 1e-4
	c := &Chances{output: s.Output, classes: s.Classes(), scores: s.Classes(), classesFirst: s.read.classesFirst}
	if s.kind == yesOrNo {
		c.scores = 1
	}
	output := t.outputsWith(func(v *ir.Variable) bool { return v == s.Output })[0].Value
	random := newRandom()
	nodes := ir.Reachable(output)
	for range trials {
		values := ir.NewInterpreter(1, t.draw(nodes, random, probe{spread: sure})).Value(output)
		if slices.Min(values) < 0 || slices.Max(values) > 1+rounding {
			c.scale = logits
			break
		}
		answers := float64(len(values) / c.scores)
		if c.scores > 1 && math.Abs(floats.Sum(values)/answers-1) > rounding {
			c.scale = shares
		}
	}
	return c
}

// each yields the probabilities of the classes for each answer in turn. It reuses the slice.
func (c *Chances) each(predictions data.Set) iter.Seq2[int, []float64] {
	return func(yield func(int, []float64) bool) {
		outputs := predictions.Column(c.output)
		chances := make([]float64, c.classes)
		answer := 0
		for row := range outputs.Rows() {
			output := outputs.Row(row)
			elements := len(output) / c.scores
			classStep, elementStep := steps(c.scores, elements, c.classesFirst)
			for element := range elements {
				for class := range c.scores {
					chances[class] = float64(output[element*elementStep+class*classStep])
				}
				c.normalise(chances)
				if !yield(answer, chances) {
					return
				}
				answer++
			}
		}
	}
}

// normalise turns the scores of one answer into probabilities.
func (c *Chances) normalise(scores []float64) {
	switch {
	case c.scores == 1:
		yes := scores[0]
		if c.scale == logits {
			yes = sigmoid(yes)
		}
		scores[0], scores[1] = 1-yes, yes
	case c.scale == logits:
		highest := slices.Max(scores)
		for i, logit := range scores {
			scores[i] = math.Exp(logit - highest)
		}
		fallthrough
	case c.scale == shares:
		floats.Scale(1/floats.Sum(scores), scores)
	}
}

func sigmoid(logit float64) float64 { return 1 / (1 + math.Exp(-logit)) }

// source spells the probability of one of two classes in netc's language.
func (c *Chances) source(class int) string {
	name := c.output.Name
	if c.scores == 1 {
		if c.scale == logits {
			name = "sigmoid(" + name + ")"
		}
		if class == 0 {
			return "1 - " + name
		}
		return name
	}
	if rank := len(c.output.Shape.Example()); rank > 1 && !c.classesFirst {
		name = fmt.Sprintf("transpose(%s, %d, range(%[2]d))", name, rank-1)
	}
	switch c.scale {
	case logits:
		return fmt.Sprintf("softmax(%s, 0)[%d]", name, class)
	case shares:
		return fmt.Sprintf("%s[%d] / sum(%[1]s, 0)", name, class)
	}
	return fmt.Sprintf("%s[%d]", name, class)
}
