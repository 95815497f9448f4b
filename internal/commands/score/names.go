package score

import "github.com/netc/netc/ir"

// ClassNames finds the outputs that have a score for each named class of a target.
func ClassNames(model *ir.Model) map[*ir.Variable][]string {
	classes := map[*ir.Variable][]string{}
	for _, target := range model.Targets {
		for _, output := range model.Outputs {
			if shape := output.To.Shape.Example(); len(shape) == 0 || shape[len(shape)-1].Size != len(target.Names) {
				continue
			}
			// Match stops at the first output that predicts a target, but logits and probabilities both do.
			alone := *model
			alone.Outputs, alone.Targets = []ir.Assign{output}, []*ir.Variable{target}
			if len(Match(&alone)) > 0 {
				classes[output.To] = target.Names
			}
		}
	}
	return classes
}
