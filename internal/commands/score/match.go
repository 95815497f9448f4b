package score

import (
	"slices"

	"github.com/netc/netc/ir"
)

// Match returns a scorer for each target that one of the net's outputs predicts.
//
// Shapes cannot tell: a net may have two heads of one size, or compare its output with the logarithm of the target.
// Nor can patterns, since users write their own losses. So Match asks the loss itself. An output predicts a target
// if, whatever the layers compute, the value that it stands for is the target for which the loss would be least.
func Match(model *ir.Model) []Scorer {
	if model.Loss == nil {
		return nil
	}
	net := newTail(model)
	var scorers []Scorer
	for _, target := range model.Targets {
		if scorer, found := net.scorer(target); found {
			scorers = append(scorers, scorer)
		}
	}
	return scorers
}

// probe says how to draw examples, and how strictly to judge an output by them.
type probe struct {
	spread      float64 // of what the layers compute
	excused     float64 // the share of rivals that may have a lower loss than the guess
	onlyClasses bool
	isUnanimous bool // whether each layer computes the same all along every axis but its last
}

// Class weights move the least loss away from the likeliest class, unless the net is nearly sure, so the second probe makes it sure.
// The members of an ensemble may outvote the one whose loss is greatest, so the third makes them agree.
var probes = []probe{
	{spread: 3},
	{spread: 60, excused: 0.1, onlyClasses: true},
	{spread: 60, excused: 0.1, onlyClasses: true, isUnanimous: true},
}

// decisionProbes make the net so sure that it does not matter where a threshold lies.
var decisionProbes = []probe{{spread: 1000, excused: 0.1, onlyClasses: true, isUnanimous: true}}

// scorer finds the output that predicts a target, and then those that say more about it.
func (t tail) scorer(target *ir.Variable) (Scorer, bool) {
	s, found := t.match(target, t.outputs, probes)
	if !found {
		return s, false
	}
	s.Weight = t.rowWeight(target)
	if s.kind == quantity || s.Classes() > MostConfused {
		return s, true
	}
	scores, hasScores := s, s.Output.Type == ir.Float
	if !hasScores {
		scores, hasScores = t.match(target, t.outputsWith(func(v *ir.Variable) bool { return v.Type == ir.Float }), probes)
	}
	if hasScores && scores.Classes() == s.Classes() {
		s.Chances = t.chances(scores)
	}
	if s.Classes() == 2 && s.Output.Classes != 2 {
		decisions := t.outputsWith(func(v *ir.Variable) bool { return v.Classes == 2 && v.Type != ir.Bool })
		if decision, decides := t.match(target, decisions, decisionProbes); decides && decision.kind == s.kind {
			s.Output, s.read = decision.Output, decision.read
		}
	}
	return s, true
}

func (t tail) outputsWith(holds func(*ir.Variable) bool) []ir.Assign {
	return slices.DeleteFunc(slices.Clone(t.outputs), func(output ir.Assign) bool { return !holds(output.To) })
}

func (t tail) match(target *ir.Variable, outputs []ir.Assign, probes []probe) (Scorer, bool) {
	for _, p := range probes {
		for _, loss := range t.losses {
			for _, output := range candidates(target, outputs, p) {
				if t.minimises(output.Scorer, output.value, loss.Value, p) {
					return output.Scorer, true
				}
			}
		}
	}
	return Scorer{}, false
}

// candidate is a scorer that the shapes and types allow, and the value of its output.
type candidate struct {
	Scorer
	value *ir.Node
}

func candidates(target *ir.Variable, outputs []ir.Assign, p probe) (all []candidate) {
	for k := range kindCount {
		if p.onlyClasses && k == quantity {
			continue
		}
		for _, output := range outputs {
			for _, r := range k.readings(target, output.To) {
				all = append(all, candidate{Scorer{Target: target, Output: output.To, kind: k, read: r}, output.Value})
			}
		}
	}
	return all
}

// minimises reports whether, on random examples, no rival of the scorer's guess but the excused gives a lower loss, and many a higher.
func (t tail) minimises(s Scorer, output, loss *ir.Node, p probe) bool {
	const trials = 32
	random := newRandom()
	nodes := ir.Reachable(output, loss)
	rivals, beaten, better := 0, 0, 0
	for trial := range trials {
		values := t.draw(nodes, random, p)
		guess := make([]float32, t.size(s.Target.Shape))
		s.read.guess(convert[float32](ir.NewInterpreter(1, values).Value(output)), guess)
		if values[s.Target] = convert[float64](guess); !allows(s.Target, values[s.Target]) {
			return false
		}
		least := total(loss, values)
		for _, rival := range s.kind.rivals(values[s.Target], random.IntN(len(guess)), s.Target.Classes) {
			values[s.Target] = rival
			rivals++
			if other := total(loss, values); other > least {
				beaten++
			} else if other != least { // lower, or NaN
				better++
			}
		}
		if float64(better) > p.excused*float64(rivals/(trial+1)*trials) {
			return false
		}
	}
	return beaten > rivals/4
}
