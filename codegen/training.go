package codegen

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/plan"
)

// training tells the runtime how the net learns.
func (g *generator) training(s *source) {
	training, places := g.model.Training, placesOf(g.plans.Step)
	s.printf("\nvar compiledTraining = rt.Training{\nStep: &stepProgram, Gradient: &gradientProgram, Update: &updateProgram,\n")
	s.printf("Size: %d, MixesExamples: %t, FollowsEpochs: %t,\n", g.plans.Step.Sizes[plan.Weights], training.MixesExamples(), training.FollowsEpochs())
	s.printf("Rate: %v, Batch: %d, Epochs: %d, Validation: %v, Patience: %d, Solver: %q,\n",
		float32(training.Rate), training.Batch, training.Epochs, training.Validation, training.Patience, training.Solver)
	if g.plans.Measure != nil {
		s.printf("Measure: &measureProgram,\n")
	}
	list(s, "Statistics: []rt.Statistic", g.model.Statistics, func(statistic ir.Statistic) {
		s.printf("Weight: %d, Pass: %d", slices.Index(g.model.Weights, statistic.To), statistic.Pass)
	})
	list(s, "Weights: []rt.Placement", g.model.Weights, func(w *ir.Variable) {
		place, gradient := places[w], -1
		if kept := g.plans.Kept[w]; kept != nil && w.Role == ir.Parameter {
			gradient = places[kept].Start
		}
		s.printf("Start: %d, Gradient: %d, Strides: %#v", place.Start, gradient, place.Strides)
		if panel := place.Panel; panel.Width > 0 {
			s.printf(", PanelAxis: %d, PanelWidth: %d, PanelStride: %d", panel.Axis, panel.Width, panel.Stride)
		}
	})
	list(s, "Lookups: []rt.Lookup", g.plans.Lookups, func(lookup *passes.Lookup) {
		state := []int{}
		for _, update := range training.Updates {
			if update.To.Like == lookup.Table {
				state = append(state, places[update.To].Start)
			}
		}
		s.printf("Weight: %d, Rows: %s, State: %#v", slices.Index(g.model.Weights, lookup.Table), g.symbol(lookup.Rows.Symbol), state)
	})
	s.printf("}\n")
}
