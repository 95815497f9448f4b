package codegen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/plan"
)

// training tells the runtime how the net learns.
func (g *generator) training(s *source) {
	training, places := g.model.Training, placesOf(g.plans.Step)
	numbers := map[*ir.Variable]int{}
	for i, w := range g.model.Weights {
		numbers[w] = i
	}
	s.printf("\nvar compiledTraining = rt.Training{\nStep: &stepProgram, Gradient: &gradientProgram, Update: &updateProgram, Loss: &lossProgram,\n")
	s.printf("Size: %d, MixesExamples: %t, FollowsEpochs: %t,\n", g.plans.Step.Sizes[plan.Weights]/ir.Float.Size(), training.MixesExamples(), training.FollowsEpochs())
	s.printf("Rate: %v, Batch: %d, Epochs: %d, Validation: %v, Patience: %d, Solver: %q,\n",
		float32(training.Rate), training.Batch, training.Epochs, training.Validation, training.Patience, training.Solver)
	s.printf("Margin: %v, HasTimes: %t, HasGroups: %t,\n", float32(training.Margin), training.Time != nil, training.Group != "")
	if g.plans.Measure != nil {
		s.printf("Measure: &measureProgram,\n")
	}
	twins := g.model.Twins()
	list(s, "Statistics: []rt.Statistic", g.model.Statistics, func(statistic ir.Statistic) {
		s.printf("Weight: %d, Pass: %d, Twin: %d", numbers[statistic.To], statistic.Pass, numbers[cmp.Or(twins[statistic.To], statistic.To)])
	})
	list(s, "Weights: []rt.Placement", g.model.Weights, func(w *ir.Variable) {
		gradient := -1
		if kept := g.plans.Kept[w]; kept != nil && w.Role == ir.Parameter {
			gradient = places[kept].Element()
		}
		s.printf("%s, Gradient: %d", placement(places[w]), gradient)
	})
	state := slices.DeleteFunc(ir.Assigned(training.Updates), func(v *ir.Variable) bool { return v.Role != ir.State })
	list(s, "State: []rt.State", state, func(v *ir.Variable) {
		s.printf("Name: %q, Weight: %d, Placement: rt.Placement{%s}", v.Name, numbers[v.Like], placement(places[v]))
	})
	list(s, "Lookups: []rt.Lookup", g.plans.Lookups, func(lookup *passes.Lookup) {
		state := []int{}
		for _, update := range training.Updates {
			if update.To.Like == lookup.Table {
				state = append(state, places[update.To].Element())
			}
		}
		s.printf("Weight: %d, Rows: %s, State: %#v", numbers[lookup.Table], g.symbol(lookup.Rows.Symbol), state)
	})
	list(s, "Layers: []rt.Layer", g.plans.Gradient.Stages[1].Steps, func(step plan.Step) { writeLayer(s, step) })
	list(s, "Meanings: []rt.Meaning", g.model.Meanings(), func(meaning ir.Meaning) {
		var weights []int
		for _, w := range meaning.Weights {
			weights = append(weights, numbers[w])
		}
		s.printf("Of: %q, IsTarget: %t, Weights: %#v", meaning.Of.Name, meaning.Of.Role == ir.Target, weights)
	})
	s.printf("}\n")
}

func placement(place plan.Variable) string {
	text := fmt.Sprintf("Start: %d, Strides: %#v", place.Element(), place.Strides)
	if panel := place.Panel; panel.Width > 0 {
		text += fmt.Sprintf(", PanelAxis: %d, PanelWidth: %d, PanelStride: %d", panel.Axis, panel.Width, panel.Stride)
	}
	return text
}

// writeLayer names the buffers that a step reads and writes, by which the runtime traces values that are not finite.
func writeLayer(s *source, step plan.Step) {
	var reads, writes []string
	for i, operand := range step.Operands {
		start := plan.Address{Region: operand.Region, Start: operand.Start}
		if start.Region == plan.Sums {
			start.Region = plan.Scratch
		}
		store := -1
		if step.Kernel != nil {
			store = slices.IndexFunc(step.Kernel.Stores, func(s plan.Store) bool { return s.Operand == i })
		}
		switch {
		case start.Region == plan.Settings:
		case store < 0:
			reads = append(reads, address(start))
		case step.Kernel.Exprs[step.Kernel.Stores[store].Expr].Type == ir.Float:
			writes = append(writes, fmt.Sprintf("{At: %s, Size: %d}", address(start), operand.Size))
		}
	}
	label := strings.TrimPrefix(strings.TrimPrefix(step.Label, "pack for "), "clear for ")
	s.printf("Label: %q, Reads: []rt.Address{%s}, Writes: []rt.Buffer{%s}", label, strings.Join(reads, ", "), strings.Join(writes, ", "))
}
