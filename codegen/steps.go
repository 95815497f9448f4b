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
		write := func(name string, body []plan.Node, isHot bool) {
			w := stageWriter{generator: g, file: file, program: p, name: name, isHot: isHot}
			w.function(name, body)
		}
		for _, fill := range p.fills() {
			write(p.fillName(fill), fill.Body, false)
		}
		for i := 1; i < len(p.Stages); i++ {
			write(p.stageName(i), p.Stages[i].Body, true)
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

func (w *stageWriter) partName(kind string) string {
	w.parts++
	return fmt.Sprint(w.name, kind, w.parts)
}

func (w *stageWriter) function(name string, body []plan.Node) {
	w.file.declare(jen.Func().Id(name).Add(w.onFrame(body)))
}

// onFrame returns the parameters and the block of a function that runs some nodes.
func (w *stageWriter) onFrame(body []plan.Node) jen.Code {
	return jen.Params(jen.Id("f").Op("*").Add(w.rt("Frame"))).Block(w.statements(body)...)
}

// statements returns one for each node or, if those are too many for one function, calls of parts that hold them.
func (w *stageWriter) statements(body []plan.Node) (statements []jen.Code) {
	if len(body) > mostPerFunction {
		for part := range slices.Chunk(body, mostPerFunction) {
			name := w.partName("_")
			w.function(name, part)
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
	fields := append(w.ranges(l.Axes, l.Work, false), scalar("Reversed", l.Reversed), slice("Sums", w.rt("Buffer"), sums))
	w.file.declare(jen.Var().Id(name).Op("=").Add(w.rt("Loop").Values(fields...)))
	return jen.Id("f").Dot("Loop").Call(jen.Op("&").Id(name), jen.Func().Add(w.onFrame(l.Body)))
}

func (w *stageWriter) step(step *plan.Step) jen.Code {
	operands := jen.List(each(step.Operands, func(a plan.Address) jen.Code { return w.operand(w.program, a) })...)
	if step.Kernel == nil {
		return jen.Id("f").Dot("ListNonzero").Call(jen.Lit(step.Scan), operands)
	}
	if step.IsTile {
		return w.multiply(step, operands)
	}
	return jen.Id("f").Dot("Run").Call(jen.Op("&").Id(w.kernelName(step.Kernel, w.isHot)), operands)
}
