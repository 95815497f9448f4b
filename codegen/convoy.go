package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/passes/plan"
)

func isShared(node plan.Node) bool {
	step, isStep := node.(*plan.Step)
	return isStep && step.IsShared
}

// convoys returns the runtime's way through a batch for a program that has shared steps, or nil.
func (g *generator) convoys(p program) *jen.Statement {
	if !slices.ContainsFunc(p.Stages, func(stage plan.Stage) bool { return slices.ContainsFunc(stage.Body, isShared) }) {
		return nil
	}
	return g.rt("InConvoys")
}

// inConvoy returns the statements for some nodes, with each run between shared steps repeated for each member of a convoy.
func (w *stageWriter) inConvoy(body []plan.Node) (statements []jen.Code) {
	for len(body) > 0 {
		end := slices.IndexFunc(body, isShared)
		if end < 0 {
			end = len(body)
		}
		if end == 0 {
			statements = append(statements, w.statements(body[:1])...)
		} else {
			statements = append(statements, jen.Id("f").Dot("Each").Call(jen.Func().Add(w.onFrame(w.statements(body[:end])))))
		}
		body = body[max(end, 1):]
	}
	return statements
}
