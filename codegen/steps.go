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
	weights := g.weightParts()
	for _, p := range g.programs {
		for i, stage := range p.Stages {
			if i > 0 || p.prepares() {
				w := stageWriter{generator: g, file: file, name: p.stageName(i), isHot: i > 0}
				if p.predicts() {
					w.weights = weights
				}
				w.function(w.name, stage.Body)
			}
		}
	}
}

// stageWriter writes the function of a stage, after any parts of it that are declarations of their own.
type stageWriter struct {
	*generator
	file  *goFile
	name  string
	isHot bool
	parts int

	weights weightParts // nil in training, whose Weights region is one part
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
	operands := jen.List(each(step.Operands, w.operand)...)
	if step.Kernel == nil {
		return jen.Id("f").Dot("ListNonzero").Call(jen.Lit(step.Scan), operands)
	}
	return jen.Id("f").Dot("Run").Call(jen.Op("&").Id(w.kernelName(step.Kernel, w.isHot)), operands)
}

func (w *stageWriter) operand(a plan.Address) jen.Code {
	part := w.weights[a.Start]
	if a.Region != plan.Weights || part == 0 {
		return w.address(a)
	}
	return displaced(w.rt("Weights").Op("+").Lit(part).Op("*").Add(w.rt("Part")), a.Offset, a.Steps[:])
}
