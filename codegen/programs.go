package codegen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/plan"
)

// role is what the runtime uses a program for.
type role uint8

const (
	oneRole role = iota
	batchRole
	directRole
	streamRole
	singleRole
	lossRole
	measureRole
	stepRole
	gradientRole
	updateRole
)

// roles names and describes each in generated code. In a purpose, METHOD stands for the method of the program's entry.
var roles = [...]struct{ name, purpose string }{
	oneRole:      {"one", "serves METHOD"},
	batchRole:    {"batch", "serves METHODBatch"},
	directRole:   {"direct", "serves METHOD for an example with no-data values"},
	streamRole:   {"stream", "predicts from a state"},
	singleRole:   {"single", "predicts one step from a state"},
	lossRole:     {"loss", "computes the loss in prediction mode"},
	measureRole:  {"measure", "computes what the statistics are the means of"},
	stepRole:     {"step", "takes a step of training"},
	gradientRole: {"gradient", "computes the gradients and keeps them"},
	updateRole:   {"update", "applies the gradients"},
}

func (r role) carriesState() bool { return r == streamRole || r == singleRole }

// programID tells a package's programs apart, and gives each its names.
type programID struct {
	role    role
	entry   string // the method of the entry that it serves, or "" for the net's own
	isOnGPU bool
	form    int // 0 for the lengths' bounds, and from 1 for ever shorter ones
}

// sibling returns the first form of the program that has another role for the same entry and machine.
func (id programID) sibling(r role) programID {
	return programID{role: r, entry: id.entry, isOnGPU: id.isOnGPU}
}

// prefix starts the names of what is declared for a program.
func (id programID) prefix() string {
	name := roles[id.role].name
	if id.entry != "" {
		name = "entry" + id.entry + exported(name)
	}
	if id.isOnGPU {
		name = "gpu" + exported(name)
	}
	if id.form > 0 {
		name = fmt.Sprint(name, "Short", id.form)
	}
	return name
}

func (id programID) variable() string { return id.prefix() + "Program" }

// programPointer returns the address of a program's variable, or nil if the package has no such program.
func (g *generator) programPointer(id programID) *jen.Statement {
	programs := g.programs
	if id.isOnGPU {
		programs = g.gpu.programs
	}
	return pointerTo(id.variable(), slices.ContainsFunc(programs, func(p program) bool { return p.programID == id }))
}

// program is a plan and how the runtime uses it.
type program struct {
	*plan.Program
	programID
	in      []*record // nil if it takes no examples
	out     *record
	slot    int           // its place among those that predict
	portion *plan.Portion // of the packings; nil in training
}

// shorter returns the next form of a program, whose plan is nil if there is none. It prepares nothing, since the first form has.
func (p program) shorter() program {
	p.Program = p.Shorter
	p.form++
	return p
}

func (p program) stageName(i int) string { return p.prefix() + exported(p.Stages[i].Name) }

// declare writes the variable that describes a program to the runtime.
func (p program) declare(file *goFile, description jen.Code) {
	purpose := strings.ReplaceAll(roles[p.role].purpose, "METHOD", cmp.Or(p.entry, "Predict"))
	if p.form > 0 {
		purpose = fmt.Sprint("takes lengths up to ", p.Longest)
	}
	file.declare(jen.Commentf("%s %s.", p.variable(), purpose), jen.Var().Id(p.variable()).Op("=").Add(description))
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

func newProgram(p *plan.Program, r role, out *record, in ...*record) program {
	return program{Program: p, programID: programID{role: r}, in: in, out: out}
}

func (g *generator) predicting(plans *passes.Plans) []program {
	all := append(entryPrograms(plans.Prediction, "", g.input, g.output),
		newProgram(plans.Stream, streamRole, g.output, g.input),
		newProgram(plans.Single, singleRole, g.output, g.input),
		newProgram(plans.Loss, lossRole, lossRecord, g.input, g.example),
		newProgram(plans.Measure, measureRole, &record{variables: plans.Measured}, g.input, g.example),
	)
	for i, e := range g.entries {
		all = append(all, entryPrograms(plans.Entries[i], e.Method, e.in, e.out)...)
	}
	return planned(all)
}

func entryPrograms(p passes.Prediction, entry string, in, out *record) []program {
	programs := []program{
		newProgram(p.One, oneRole, out, in),
		newProgram(p.Batch, batchRole, out, in),
		newProgram(p.Direct, directRole, out, in),
	}
	for i := range programs {
		programs[i].entry = entry
	}
	return programs
}

func (g *generator) learning(plans *passes.Plans) []program {
	return planned([]program{
		newProgram(plans.Step, stepRole, lossRecord, g.input, g.example),
		newProgram(plans.Gradient, gradientRole, lossRecord, g.input, g.example),
		newProgram(plans.Update, updateRole, nil),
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
