package codegen

import (
	"cmp"
	"fmt"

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
	slot          int           // its place among those that predict
	direct        string        // the name of the one that takes its extreme examples, if it has a screen
	form          int           // 0 for the lengths' bounds, and from 1 for ever shorter ones
	portion       *plan.Portion // of the packings; nil in training
}

// listPrograms returns those that predict, and then those that train.
func (g *generator) listPrograms() (all []program) {
	add := func(p *plan.Program, name, purpose string, in []*record, out *record) {
		if p != nil {
			all = append(all, program{Program: p, name: name, purpose: purpose, in: in, out: out})
		}
	}
	addPrediction := func(p passes.Prediction, entry string, in, out *record) {
		method, direct, first := cmp.Or(entry, "Predict"), programName(entry, "direct"), len(all)
		add(p.One, programName(entry, "one"), "serves "+method, []*record{in}, out)
		add(p.Batch, programName(entry, "batch"), "serves "+method+"Batch", []*record{in}, out)
		for i := first; i < len(all); i++ {
			all[i].direct = direct
		}
		add(p.Direct, direct, "serves "+method+" for an example with no-data values", []*record{in}, out)
	}
	inputs, examples := []*record{g.input}, []*record{g.input, g.example}
	loss := &record{variables: []*ir.Variable{ir.Loss}}
	addPrediction(g.plans.Prediction, "", g.input, g.output)
	add(g.plans.Stream, "stream", "predicts from a state", inputs, g.output)
	add(g.plans.Loss, "loss", "computes the loss in prediction mode", examples, loss)
	add(g.plans.Measure, "measure", "computes what the statistics are the means of", examples, &record{variables: g.plans.Measured})
	for i, e := range g.entries {
		addPrediction(g.plans.Entries[i], e.Method, e.in, e.out)
	}
	for i := range all {
		all[i].slot = i
	}
	g.divide(all)
	add(g.plans.Step, "step", "takes a step of training", examples, loss)
	add(g.plans.Gradient, "gradient", "computes the gradients and keeps them", examples, loss)
	add(g.plans.Update, "update", "applies the gradients", nil, nil)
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
	if p.form == 0 {
		return p.name
	}
	return fmt.Sprint(p.name, "Short", p.form)
}

// programName names a program of the net itself, or of the entry with a method's name.
func programName(entry, kind string) string {
	if entry == "" {
		return kind
	}
	return "entry" + entry + camel(kind)
}

func (p program) stageName(i int) string { return p.prefix() + exported(p.Stages[i].Name) }
