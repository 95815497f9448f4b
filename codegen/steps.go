package codegen

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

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
			if i > 0 || len(stage.Body) > 0 {
				w := stageWriter{generator: g, file: &file, name: p.stageName(i), isHot: i > 0}
				if p.predicts() {
					w.weights = weights
				}
				w.function(w.name, w.statements(stage.Body))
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

func (w *stageWriter) statements(body []plan.Node) (statements []string) {
	for _, node := range body {
		switch node := node.(type) {
		case *plan.Step:
			statements = append(statements, w.step(node))
		case *plan.Loop:
			statements = append(statements, w.loop(node))
		}
	}
	return w.shortened(statements)
}

func (w *stageWriter) loop(l *plan.Loop) string {
	w.parts++
	name := fmt.Sprint(w.name, "Loop", w.parts)
	sums := each(l.Sums, func(b *plan.Buffer) jen.Code {
		return jen.Values(field("At", w.address(plan.Address{Buffer: b, IsPartial: true})), scalar("Size", b.Size))
	})
	fields := append(w.ranges(l.Axes, l.Work, false), scalar("Reversed", l.Reversed), slice("Sums", w.rt("Buffer"), sums))
	w.file.printf("\n%s\n", w.text(jen.Var().Id(name).Op("=").Add(w.rt("Loop").Values(fields...))))
	return fmt.Sprintf("f.Loop(&%s, func(f *rt.Frame) {\n%s})\n", name, indented(w.statements(l.Body)))
}

func (w *stageWriter) step(step *plan.Step) string {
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
