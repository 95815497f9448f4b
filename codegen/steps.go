package codegen

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/plan"
)

// source is Go text being written.
type source struct{ bytes.Buffer }

func (s *source) printf(format string, args ...any) { fmt.Fprintf(s, format, args...) }

// steps returns the file that tells the runtime about the net and holds the stages of its programs.
func (g *generator) steps() []byte {
	var body source
	in, out := g.model.Inputs, outputs(g.model)
	g.program(&body, "one", "predicts one example", 0, g.plans.One, in, out)
	g.program(&body, "batch", "predicts several examples", 1, g.plans.Batch, in, out)
	in, out = slices.Concat(in, g.model.Targets), []*ir.Variable{passes.Loss}
	g.program(&body, "loss", "computes the loss in prediction mode", 2, g.plans.Loss, in, out)
	g.program(&body, "step", "takes a step of training", 0, g.plans.Step, in, out)
	g.program(&body, "unfused", "takes a step of training and keeps the gradients", 0, g.plans.Unfused, in, out)
	g.net(&body)
	if g.model.Training != nil {
		g.training(&body)
	}

	var file source
	file.printf("%s\npackage %s\n\nimport (\n", g.header(), g.Package)
	if len(g.tables) > 0 {
		file.printf("_ \"embed\"\n\n")
		body.printf("\n//go:embed %s\nvar embeddedTables []byte\n", tablesName)
	}
	file.printf("rt %q\n)\n%s", g.Runtime, &body)
	return file.Bytes()
}

func (g *generator) program(s *source, name, purpose string, slot int, p *plan.Program, in, out []*ir.Variable) {
	if p == nil {
		return
	}
	stages := make([]string, len(p.Stages))
	for i, stage := range p.Stages {
		stages[i] = name + exported(stage.Name)
	}
	s.printf("\n// %sProgram %s.\nvar %[1]sProgram = rt.Program{\n", name, purpose)
	s.printf("Slot: %d, Batch: %d, Prepared: %d, Scratch: %d, PerExample: %d,\n",
		slot, p.Batch, p.Sizes[plan.Prepared], p.Sizes[plan.Scratch], p.Sizes[plan.PerExample])
	places := placesOf(p)
	g.ports(s, "In", in, places)
	g.ports(s, "Out", out, places)
	if len(p.Stages[0].Steps) > 0 {
		s.printf("Prepare: %s,\n", stages[0])
	}
	s.printf("Stages: []func(*rt.Frame){%s},\n}\n", strings.Join(stages[1:], ", "))

	for i, stage := range p.Stages {
		if i > 0 || len(stage.Steps) > 0 {
			s.printf("\nfunc %s(f *rt.Frame) {\n", stages[i])
			g.stage(s, stage.Steps, i > 0)
			s.printf("}\n")
		}
	}
}

func (g *generator) stage(s *source, steps []plan.Step, isHot bool) {
	for i, step := range steps {
		if step.Sweep != nil && (i == 0 || steps[i-1].Sweep != step.Sweep) {
			s.printf("for f.Sweep(%d) {\n", step.Sweep.Examples)
		}
		g.step(s, step, isHot)
		if step.Sweep != nil && (i == len(steps)-1 || steps[i+1].Sweep != step.Sweep) {
			s.printf("}\n")
		}
	}
}

func (g *generator) step(s *source, step plan.Step, isHot bool) {
	if s.WriteString(comment(step.Label)); step.Kernel == nil {
		s.printf("f.ListNonzero(%d", step.Scan)
	} else {
		s.printf("f.Run(&%s", g.kernels.name(step.Kernel, isHot))
	}
	for _, operand := range step.Operands {
		s.printf(", %s", address(operand))
	}
	s.printf(")\n")
}

func address(a plan.Address) string {
	text := "rt." + a.Region.String()
	if a.Region != plan.PerExample {
		a.Offset += a.Start
	} else if a.Start > 0 {
		text += "+" + strconv.Itoa(a.Start) + "*rt.Each"
	}
	if a.Offset > 0 {
		text += "+" + strconv.Itoa(a.Offset)
	}
	return text
}

func placesOf(p *plan.Program) map[*ir.Variable]plan.Variable {
	places := map[*ir.Variable]plan.Variable{}
	for _, v := range p.Variables {
		places[v.Variable] = v
	}
	return places
}

func (g *generator) ports(s *source, field string, variables []*ir.Variable, places map[*ir.Variable]plan.Variable) {
	s.printf("%s: []rt.Port{\n", field)
	for _, v := range variables {
		s.printf("{Name: %q, At: %s, Len: %d", v.Name, address(places[v].Address), v.Shape.Example().Len())
		if places[v].Region == plan.PerExample {
			s.printf(", Stride: %d", places[v].Strides[0])
		}
		if v.Classes > 0 {
			s.printf(", Classes: %d", v.Classes)
		}
		s.printf("},\n")
	}
	s.printf("},\n")
}

func (g *generator) net(s *source) {
	places := placesOf(g.plans.One)
	s.printf("\nvar compiledNet = rt.Net{\nWeights: []rt.Weight{\n")
	for _, w := range g.model.Weights {
		s.printf("{Name: %q, Shape: %#v, Start: %d", w.Name, w.Shape.Sizes(), places[w].Start)
		for i, value := range []float64{w.Init.Mean, w.Init.Uniform, w.Init.Normal} {
			if value != 0 {
				s.printf(", %s: %v", [...]string{"Mean", "Uniform", "Normal"}[i], float32(value))
			}
		}
		if w.Init.Values != nil {
			s.printf(", Given: %s", address(g.tables.add(w.Init.Values)))
		}
		s.printf("},\n")
	}
	s.printf("},\nSize: %d,\n", g.plans.One.Sizes[plan.Weights])
	if len(g.tables) > 0 {
		s.printf("Tables: &embeddedTables,\n")
	}
	s.printf("}\n")
}

func (g *generator) training(s *source) {
	places, gradients := placesOf(g.plans.Step), map[*ir.Variable]plan.Variable{}
	for _, v := range g.plans.Step.Variables {
		if v.Role == ir.Gradient {
			gradients[v.Like] = v
		}
	}
	training := g.model.Training
	s.printf("\nvar compiledTraining = rt.Training{\nStep: &stepProgram, Unfused: &unfusedProgram, Size: %d,\n", g.plans.Step.Sizes[plan.Weights])
	s.printf("Rate: %v, Batch: %d, Epochs: %d,\nWeights: []rt.Placement{\n", float32(training.Rate), training.Batch, training.Epochs)
	for _, w := range g.model.Weights {
		place, gradient := places[w], -1
		if v, learns := gradients[w]; learns {
			gradient = v.Start
		}
		s.printf("{Start: %d, Gradient: %d, Strides: %#v", place.Start, gradient, place.Strides)
		if panel := place.Panel; panel.Width > 0 {
			s.printf(", PanelAxis: %d, PanelWidth: %d, PanelStride: %d", panel.Axis, panel.Width, panel.Stride)
		}
		s.printf("},\n")
	}
	s.printf("},\n}\n")
}
