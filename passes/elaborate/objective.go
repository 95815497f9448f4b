package elaborate

import (
	"slices"
	"strings"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

// objective is a loss and the way to descend it. That of the net itself trains what no other claims.
type objective struct {
	claims     []*dsl.Name // the prefixes of its weights; nil for the net's
	loss       *ir.Node
	plan       *plan
	parameters []*ir.Variable
}

func (f *frame) declareObjective(s *dsl.Objective) {
	f.requireTop("objective")
	own := f.objective
	f.objective = &objective{claims: s.Weights}
	f.run(s.Body)
	declared := f.objective
	if f.objective = own; declared.loss == nil {
		panic(f.unlessFaulty(failf("this objective has no loss; write loss VALUE")))
	}
	f.objectives = append(f.objectives, declared)
}

// totalLoss returns the sum of all objectives' losses, or nil.
func (p *pass) totalLoss() *ir.Node {
	total := p.loss
	for _, o := range p.objectives {
		total = p.plus(total, o.loss)
	}
	return total
}

// plus adds a term to a sum that may be nil.
func (p *pass) plus(sum, term *ir.Node) *ir.Node {
	if sum == nil {
		return term
	}
	return p.g.Apply(ir.Add, sum, term)
}

// shareParameters gives each parameter to the objective that claims it, if that one's loss reaches it.
func (f *frame) shareParameters() {
	claimed := map[*ir.Variable]bool{}
	for _, o := range f.objectives {
		reached := f.learnedBy(o.loss)
		for _, claim := range o.claims {
			f.try(claim.Pos, func() {
				before := len(o.parameters)
				for _, w := range f.weightsUnder(claim.Text) {
					if claimed[w] {
						panic(failf("another objective trains %s already", w.Name))
					}
					if claimed[w] = true; reached[w] {
						o.parameters = append(o.parameters, w)
					}
				}
				if len(o.parameters) == before {
					panic(failf("this objective's loss depends on no parameter of %s that can be learned", claim.Text))
				}
			})
		}
	}
	if f.loss != nil {
		reached := f.learnedBy(f.loss)
		f.parameters = slices.DeleteFunc(slices.Clone(f.model.Weights), func(w *ir.Variable) bool { return claimed[w] || !reached[w] })
	}
}

func (f *frame) weightsUnder(prefix string) (found []*ir.Variable) {
	var statements []string
	for _, w := range f.model.Weights {
		if statements = append(statements, strings.Split(w.Name, ".")[0]); strings.HasPrefix(w.Name+".", prefix+".") {
			found = append(found, w)
		}
	}
	if found == nil {
		panic(failf("an objective names the weights that it trains, and none is named %s%s", prefix, dsl.Suggest(prefix, slices.Values(statements))))
	}
	return found
}
