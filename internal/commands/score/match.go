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
			if scorer.kind != oneHot {
				scorer.history = historyOf(target, model.Inputs)
			}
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
	period      int // after which what each layer computes repeats, or 0
}

// sureProbes make the net sure of its class. The members of an ensemble may outvote the one whose loss is greatest,
// so the later ones make them agree, whether each has a logit for every class or a single one.
func sureProbes(target *ir.Variable, spread float64) (probes []probe) {
	for _, period := range slices.Compact([]int{0, target.Classes, 1}) {
		probes = append(probes, probe{spread: spread, excused: 0.1, onlyClasses: true, period: period})
	}
	return probes
}

// The spreads of the probes.
const (
	unsure  = 3
	sure    = 60   // class weights move the least loss away from the likeliest class, unless the net is nearly sure
	certain = 1000 // so that it does not matter where a threshold lies
)

// scorer finds the output that predicts a target, and then those that say more about it.
func (t tail) scorer(target *ir.Variable) (Scorer, bool) {
	wanted := Scorer{Target: target, Weight: t.rowWeight(target)}
	probes := append([]probe{{spread: unsure}}, sureProbes(target, sure)...)
	s, found := t.match(wanted, t.outputs, probes)
	if !found || s.kind == quantity || s.Classes() > MostConfused {
		return s, found
	}
	scores := s
	hasScores := s.Output.Type == ir.Float
	if !hasScores {
		scores, hasScores = t.match(wanted, t.outputsWith(func(v *ir.Variable) bool { return v.Type == ir.Float }), probes)
	}
	if hasScores && scores.Classes() == s.Classes() {
		s.Chances = t.chances(scores)
	}
	if s.Classes() == 2 && s.kind != oneHot && s.Output.Classes != 2 {
		decisions := t.outputsWith(func(v *ir.Variable) bool { return v.Classes == 2 && v.Type != ir.Bool })
		if decision, decides := t.match(wanted, decisions, sureProbes(target, certain)); decides {
			s.Output, s.read = decision.Output, decision.read
		}
	}
	return s, true
}

func (t tail) outputsWith(holds func(*ir.Variable) bool) []ir.Assign {
	return slices.DeleteFunc(slices.Clone(t.outputs), func(output ir.Assign) bool { return !holds(output.To) })
}

// match completes a scorer that has a target and its weight.
func (t tail) match(wanted Scorer, outputs []ir.Assign, probes []probe) (Scorer, bool) {
	for _, p := range probes {
		for _, loss := range t.losses {
			for _, output := range candidates(wanted, outputs, p) {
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

func candidates(s Scorer, outputs []ir.Assign, p probe) (all []candidate) {
	for k := range kindCount {
		if p.onlyClasses && k == quantity {
			continue
		}
		for _, output := range outputs {
			for _, r := range k.readings(s.Target, output.To) {
				s.Output, s.kind, s.read = output.To, k, r
				all = append(all, candidate{s, output.Value})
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
		if s.Weight != nil {
			values[s.Weight] = []float64{1}
		}
		guess := make([]float32, t.size(s.Target.Shape))
		s.read.guess(convert[float32](ir.NewInterpreter(1, values).Value(output)), guess)
		values[s.Target] = convert[float64](guess)
		if !allows(s.Target, values[s.Target]) {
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
