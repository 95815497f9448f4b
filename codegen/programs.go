package codegen

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/plan"
)

// program is a plan and how the runtime uses it.
type program struct {
	*plan.Program
	name, purpose string
	in            []*record // nil if it takes no examples
	out           *record
	slot          int // its place among those that predict
	isOnGPU       bool
	entry         string        // the method of the entry that it serves, or ""
	direct        string        // the name of the one that takes its extreme examples, if it has a screen
	form          int           // 0 for the lengths' bounds, and from 1 for ever shorter ones
	portion       *plan.Portion // of the packings; nil in training
}

// listPrograms returns the CPU's: those that predict, and then those that train.
func (g *generator) listPrograms() []program {
	predicting := g.predicting(&g.plans)
	g.giveSlots(predicting)
	g.divide(predicting)
	return withShorterForms(slices.Concat(predicting, g.learning(&g.plans)))
}

func (g *generator) giveSlots(predicting []program) {
	for i := range predicting {
		predicting[i].slot = g.slots
		g.slots++
	}
}

var lossRecord = &record{variables: []*ir.Variable{ir.Loss}}

func (g *generator) predicting(plans *passes.Plans) []program {
	inputs, examples := []*record{g.input}, []*record{g.input, g.example}
	all := append(entryPrograms(plans.Prediction, "", g.input, g.output),
		program{Program: plans.Stream, name: "stream", purpose: "predicts from a state", in: inputs, out: g.output},
		program{Program: plans.Single, name: "single", purpose: "predicts one step from a state", in: inputs, out: g.output},
		program{Program: plans.Loss, name: "loss", purpose: "computes the loss in prediction mode", in: examples, out: lossRecord},
		program{Program: plans.Measure, name: "measure", purpose: "computes what the statistics are the means of", in: examples, out: &record{variables: plans.Measured}},
	)
	for i, e := range g.entries {
		all = append(all, entryPrograms(plans.Entries[i], e.Method, e.in, e.out)...)
	}
	return planned(all)
}

func entryPrograms(p passes.Prediction, entry string, in, out *record) []program {
	method, direct, inputs := cmp.Or(entry, "Predict"), programName(entry, "direct"), []*record{in}
	return []program{
		{Program: p.One, name: programName(entry, "one"), purpose: "serves " + method, in: inputs, out: out, entry: entry, direct: direct},
		{Program: p.Batch, name: programName(entry, "batch"), purpose: "serves " + method + "Batch", in: inputs, out: out, entry: entry, direct: direct},
		{Program: p.Direct, name: direct, purpose: "serves " + method + " for an example with no-data values", in: inputs, out: out},
	}
}

func (g *generator) learning(plans *passes.Plans) []program {
	examples := []*record{g.input, g.example}
	return planned([]program{
		{Program: plans.Step, name: "step", purpose: "takes a step of training", in: examples, out: lossRecord},
		{Program: plans.Gradient, name: "gradient", purpose: "computes the gradients and keeps them", in: examples, out: lossRecord},
		{Program: plans.Update, name: "update", purpose: "applies the gradients"},
	})
}

// planned leaves out the programs that the net has no need of.
func planned(programs []program) []program {
	return slices.DeleteFunc(programs, func(p program) bool { return p.Program == nil })
}

func withShorterForms(all []program) []program {
	for _, p := range all {
		for p.Shorter != nil {
			p = p.shorter()
			all = append(all, p)
		}
	}
	return all
}

// shorter returns the next form of a program. It prepares nothing, since the first form has.
func (p program) shorter() program {
	p.Program, p.purpose = p.Shorter, fmt.Sprint("takes lengths up to ", p.Shorter.Longest)
	p.form++
	return p
}

// prefix starts the names of what is declared for a program.
func (p program) prefix() string {
	name := p.name
	if p.isOnGPU {
		name = "gpu" + exported(name)
	}
	if p.form == 0 {
		return name
	}
	return fmt.Sprint(name, "Short", p.form)
}

// programName names a program of the net itself, or of the entry with a method's name.
func programName(entry, kind string) string {
	if entry == "" {
		return kind
	}
	return "entry" + entry + camel(kind)
}

func (p program) stageName(i int) string { return p.prefix() + exported(p.Stages[i].Name) }
