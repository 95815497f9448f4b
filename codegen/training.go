package codegen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/plan"
)

// trainingWriter knows where training keeps each variable, and how the runtime numbers the weights.
type trainingWriter struct {
	*generator
	kept    map[*ir.Variable]*ir.Variable
	places  map[*ir.Variable]plan.Variable
	numbers map[*ir.Variable]int
}

func (g *generator) newTrainingWriter(plans *passes.Plans) trainingWriter {
	w := trainingWriter{g, plans.Kept, placesOf(plans.Step), map[*ir.Variable]int{}}
	for i, weight := range g.model.Weights {
		w.numbers[weight] = i
	}
	return w
}

// withheld is nil unless the targets reach so far ahead that validation needs a gap before it.
func (g *generator) withheld() *jen.Statement {
	horizon := g.model.Horizon()
	if horizon <= 1 {
		return nil
	}
	return g.rt("WithheldFor").Call(jen.Lit(horizon))
}

// training tells the runtime how the net learns.
func (g *generator) training() jen.Code {
	w, training := g.newTrainingWriter(&g.plans), g.model.Training
	return g.rt("Training").Add(rows(
		g.learningPrograms(programID{}),
		field("Loss", g.programPointer(programID{role: lossRole})),
		field("Measure", g.programPointer(programID{role: measureRole})),
		scalar("Size", g.plans.Step.Sizes[plan.Weights]/ir.Float.Size()),
		scalar("MixesExamples", training.MixesExamples()),
		scalar("FollowsEpochs", training.FollowsEpochs()),
		number("Rate", float32(training.Rate)),
		scalar("Batch", training.Batch),
		scalar("Epochs", training.Epochs),
		number("Validation", training.Validation),
		scalar("Patience", training.Patience),
		scalar("Solver", training.Solver),
		number("Margin", float32(training.Margin)),
		scalar("HasTimes", training.Time != nil),
		scalar("HasGroups", training.Group != "" && !g.model.IsOverSeries()),
		scalar("Refits", training.Refits),
		field("Withheld", g.withheld()),
		table("Statistics", g.rt("Statistic"), w.statistics()),
		w.weights(),
		w.states(),
		table("Lookups", g.rt("Lookup"), each(g.plans.Lookups, w.lookup)),
		table("Meanings", g.rt("Meaning"), each(g.model.Meanings(), w.meaning)),
	))
}

// learningPrograms returns the fields that name the programs which train, on the machine of any other.
func (g *generator) learningPrograms(other programID) jen.Code {
	return someRows(
		field("Step", g.programPointer(other.sibling(stepRole))),
		field("Gradient", g.programPointer(other.sibling(gradientRole))),
		field("Update", g.programPointer(other.sibling(updateRole))),
	)
}

func (w trainingWriter) weights() jen.Code {
	return table("Weights", w.rt("Placement"), each(w.model.Weights, w.trainedWeight))
}

func (w trainingWriter) states() jen.Code {
	state := slices.DeleteFunc(ir.Assigned(w.model.Training.Updates), func(v *ir.Variable) bool { return v.Role != ir.State })
	return table("State", w.rt("State"), each(state, w.state))
}

func (w trainingWriter) statistics() []jen.Code {
	twins := w.model.Twins()
	return each(w.model.Statistics, func(s ir.Statistic) jen.Code {
		return jen.Values(scalar("Weight", w.numbers[s.To]), scalar("Pass", s.Pass), scalar("Twin", w.numbers[cmp.Or(twins[s.To], s.To)]))
	})
}

func (w trainingWriter) trainedWeight(weight *ir.Variable) jen.Code {
	gradient := -1
	if kept := w.kept[weight]; kept != nil && weight.Role == ir.Parameter {
		gradient = w.places[kept].Element()
	}
	return jen.Values(append(placement(w.places[weight]), scalar("Gradient", gradient))...)
}

func (w trainingWriter) state(v *ir.Variable) jen.Code {
	return jen.Values(
		scalar("Name", v.Name),
		scalar("Weight", w.numbers[v.Like]),
		field("Placement", w.rt("Placement").Values(placement(w.places[v])...)),
	)
}

func placement(place plan.Variable) []jen.Code {
	return []jen.Code{
		scalar("Start", place.Element()),
		integers("Strides", place.Strides),
		scalar("PanelAxis", place.Panel.Axis),
		scalar("PanelWidth", place.Panel.Width),
		scalar("PanelStride", place.Panel.Stride),
	}
}

func (w trainingWriter) lookup(lookup *passes.Lookup) jen.Code {
	var state []int
	for _, update := range w.model.Training.Updates {
		if update.To.Like == lookup.Table {
			state = append(state, w.places[update.To].Element())
		}
	}
	return jen.Values(scalar("Weight", w.numbers[lookup.Table]), field("Rows", w.symbol(lookup.Rows.Symbol)), integers("State", state))
}

func (w trainingWriter) meaning(meaning ir.Meaning) jen.Code {
	var weights []int
	for _, weight := range meaning.Weights {
		weights = append(weights, w.numbers[weight])
	}
	return jen.Values(scalar("Of", meaning.Of.Name), scalar("IsTarget", meaning.Of.Role == ir.Target), integers("Weights", weights))
}

// layer names the buffers that a step reads and writes, by which the runtime traces values that are not finite.
func (g *generator) layer(step *plan.Step) jen.Code {
	var reads, writes []jen.Code
	for i, operand := range step.Operands {
		start := plan.Address{Buffer: operand.Buffer}
		store := -1
		if step.Kernel != nil {
			store = slices.IndexFunc(step.Kernel.Stores, func(s plan.Store) bool { return s.Operand == i })
		}
		switch {
		case start.Region == plan.Settings:
		case store < 0:
			reads = append(reads, g.address(start))
		case step.Kernel.Exprs[step.Kernel.Stores[store].Expr].Type == ir.Float:
			writes = append(writes, jen.Values(field("At", g.address(start)), scalar("Size", operand.Size)))
		}
	}
	label := strings.TrimPrefix(strings.TrimPrefix(step.Label, "pack for "), "clear for ")
	return jen.Values(scalar("Label", label), slice("Reads", g.rt("Address"), reads), slice("Writes", g.rt("Buffer"), writes))
}
