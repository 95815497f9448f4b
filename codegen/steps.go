package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/passes/plan"
)

// mostPerFunction is how many statements a function gets, since Go compiles long ones slowly.
const mostPerFunction = 250

// steps writes one function for each stage of each program.
func (g *generator) steps(file *goFile) {
	for _, p := range g.programs {
		for _, fill := range p.fills() {
			w := stageWriter{generator: g, file: file, program: p, name: p.fillName(fill)}
			w.function(w.name, w.statements(fill.Body))
		}
		for i := 1; i < len(p.Stages); i++ {
			w := stageWriter{generator: g, file: file, program: p, name: p.stageName(i), isHot: true}
			w.function(w.name, w.stage(p.Stages[i]))
		}
	}
}

// stageWriter writes the function of a stage, after any parts of it that are declarations of their own.
type stageWriter struct {
	*generator
	file    *goFile
	program program
	name    string
	isHot   bool
	parts   int
}

func (w *stageWriter) stage(stage plan.Stage) []jen.Code {
	switch {
	case stage.Team != nil:
		return w.inTeam(stage)
	case w.convoys(w.program) != nil:
		return w.inConvoy(stage.Body)
	}
	return w.statements(stage.Body)
}

func (w *stageWriter) partName(kind string) string {
	w.parts++
	return fmt.Sprint(w.name, kind, w.parts)
}

func (w *stageWriter) function(name string, body []jen.Code) {
	w.file.declare(jen.Func().Id(name).Add(w.onFrame(body)))
}

// onFrame returns the parameters and the block of a function of a frame.
func (w *stageWriter) onFrame(body []jen.Code) jen.Code {
	return jen.Params(jen.Id("f").Op("*").Add(w.rt("Frame"))).Block(body...)
}

// statements returns one for each node or, if those are too many for one function, calls of parts that hold them.
func (w *stageWriter) statements(body []plan.Node) (statements []jen.Code) {
	if len(body) > mostPerFunction {
		for part := range slices.Chunk(body, mostPerFunction) {
			name := w.partName("_")
			w.function(name, w.statements(part))
			statements = append(statements, jen.Id(name).Call(jen.Id("f")))
		}
		return statements
	}
	for _, node := range body {
		switch node := node.(type) {
		case *plan.Step:
			for line := range strings.Lines(comment(node.Label)) {
				statements = append(statements, jen.Comment(strings.TrimSpace(line)))
			}
			statements = append(statements, w.step(node))
		case *plan.Loop:
			statements = append(statements, w.loop(node))
		}
	}
	return statements
}

func (w *stageWriter) loop(l *plan.Loop) jen.Code {
	name := w.partName("Loop")
	sums := each(l.Sums, func(b *plan.Buffer) jen.Code {
		return jen.Values(field("At", w.address(plan.Address{Buffer: b, IsPartial: true})), scalar("Size", b.Size))
	})
	fields := append(w.ranges(l.Axes, l.Work, false), scalar("Reversed", l.Reversed), scalar("ByExamples", l.ByExamples), scalar("Uneven", l.Band != nil), slice("Sums", w.rt("Buffer"), sums))
	w.file.declare(jen.Var().Id(name).Op("=").Add(w.rt("Loop").Values(fields...)))
	body := append(w.narrowing(l.Band), w.statements(l.Body)...)
	return jen.Id("f").Dot("Loop").Call(jen.Op("&").Id(name), jen.Func().Add(w.onFrame(body)))
}

// narrowing returns the statement that starts each turn of a loop with a band, or none.
func (w *stageWriter) narrowing(band *plan.Band) []jen.Code {
	if band == nil {
		return nil
	}
	edge := func(e plan.Edge) *jen.Statement {
		return w.rt("Edge").Values(scalar("Plus", e.Plus), integers("Lengths", e.Lengths[:len(w.model.Lengths)]))
	}
	name := w.partName("Band")
	description := w.rt("Band").Values(field("From", edge(band.From)), field("To", edge(band.To)), scalar("Grain", band.Grain))
	w.file.declare(jen.Var().Id(name).Op("=").Add(description))
	return []jen.Code{jen.Id("f").Dot("Narrow").Call(jen.Op("&").Id(name))}
}

func (w *stageWriter) step(step *plan.Step) jen.Code {
	operands := jen.List(each(step.Operands, func(a plan.Address) jen.Code { return w.operand(w.program, a) })...)
	if step.Routine != nil {
		return w.routine(step.Routine, operands)
	}
	if step.Kernel == nil {
		return jen.Id("f").Dot("ListNonzero").Call(jen.Lit(step.Scan), operands)
	}
	if step.IsTile {
		return w.multiply(step, operands)
	}
	run := "Run"
	if step.IsShared {
		run = "RunShared"
	}
	return jen.Id("f").Dot(run).Call(jen.Op("&").Id(w.kernelName(step.Kernel, w.isHot)), operands)
}
