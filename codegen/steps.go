package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/netc/netc/passes/plan"
)

// mostPerFunction is how many statements a function gets, since Go compiles long ones slowly.
const mostPerFunction = 250

// steps returns the file that holds one function for each stage of each program.
// It is written as gofmt would leave it, since formatting a deep net would take longer than planning it.
func (g *generator) steps() []byte {
	var file source
	file.printf("%s\npackage %s\n\nimport rt %q\n", g.header(), g.Package, g.Runtime)
	weights := g.weightParts()
	for _, p := range g.programs {
		for i, stage := range p.Stages {
			if i > 0 || len(stage.Steps) > 0 {
				w := stageWriter{generator: g, file: &file, name: p.stageName(i), isHot: i > 0}
				if p.predicts() {
					w.weights = weights
				}
				w.function(w.name, w.shortened(w.statements(stage.Steps)))
			}
		}
	}
	return file.Bytes()
}

// stageWriter writes the function of a stage, after any parts of it that are functions of their own.
type stageWriter struct {
	*generator
	file  *source
	name  string
	isHot bool
	parts int

	weights weightParts // nil in training, whose Weights region is one part
}

func (w *stageWriter) function(name string, statements []string) {
	w.file.printf("\nfunc %s(f *rt.Frame) {\n%s}\n", name, indented(statements))
}

// shortened returns the statements or, if they are too many for one function, calls of parts that hold them.
func (w *stageWriter) shortened(statements []string) []string {
	if len(statements) <= mostPerFunction {
		return statements
	}
	var calls []string
	for part := range slices.Chunk(statements, mostPerFunction) {
		w.parts++
		name := fmt.Sprint(w.name, "_", w.parts)
		w.function(name, part)
		calls = append(calls, name+"(f)\n")
	}
	return calls
}

// statements returns one for each sweep, and those for the steps outside any.
func (w *stageWriter) statements(steps []plan.Step) (statements []string) {
	for _, run := range plan.Runs(steps, func(a, b plan.Step) bool { return a.Sweep == b.Sweep }) {
		if sweep := run[0].Sweep; sweep == nil {
			statements = append(statements, w.banded(run)...)
		} else {
			statements = append(statements, w.sweep(sweep, indented(w.shortened(w.banded(run)))))
		}
	}
	return statements
}

// banded returns a statement for each band, and for each step outside any.
func (w *stageWriter) banded(steps []plan.Step) (statements []string) {
	for _, run := range plan.Runs(steps, func(a, b plan.Step) bool { return a.Band == b.Band }) {
		var body []string
		for _, step := range run {
			body = append(body, w.step(step))
		}
		band := run[0].Band
		if band == nil {
			statements = append(statements, body...)
			continue
		}
		w.parts++
		name := fmt.Sprint(w.name, "Band", w.parts)
		w.file.printf("\nvar %s = rt.Kernel{%s}\n", name, w.loopFields(band.Axes, band.Work, false))
		statements = append(statements, fmt.Sprintf("f.Band(&%s, func(f *rt.Frame) {\n%s})\n", name, indented(w.shortened(body))))
	}
	return statements
}

func (w *stageWriter) sweep(sweep *plan.Sweep, body string) string {
	switch {
	case sweep.TakesExamples():
		var s source
		s.printf("f.Sweep(%d, func(f *rt.Frame) {\n%s}", sweep.Examples, body)
		for _, sum := range sweep.Sums {
			at := address(plan.Address{Region: plan.Sums, Start: sum.Start})
			s.printf(", rt.Buffer{At: %s, Size: %d}", strings.ReplaceAll(at, "+", " + "), sum.Size)
		}
		return s.String() + ")\n"
	case sweep.Steps.Varies():
		return fmt.Sprintf("for f.Recur(f.Len(%s), %t) {\n%s}\n", strings.ReplaceAll(w.symbol(sweep.Steps.Symbol), " ", ""), sweep.Reversed, body)
	}
	return fmt.Sprintf("for f.Recur(%d, %t) {\n%s}\n", sweep.Steps.Size, sweep.Reversed, body)
}

func (w *stageWriter) step(step plan.Step) string {
	var s source
	s.WriteString(comment(step.Label))
	if step.Kernel == nil {
		s.printf("f.ListNonzero(%d", step.Scan)
	} else {
		s.printf("f.Run(&%s", w.kernelName(step.Kernel, w.isHot))
	}
	for _, operand := range step.Operands {
		s.printf(", %s", w.weights.address(operand))
	}
	return s.String() + ")\n"
}
