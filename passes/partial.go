package passes

import (
	"fmt"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/differentiate"
	"github.com/netc/netc/passes/fuse"
	"github.com/netc/netc/passes/plan"
	"github.com/netc/netc/passes/simplify"
	"github.com/netc/netc/passes/winograd"
)

// This file runs parts of the pipeline, for the tools that look inside a net.

// Canonical returns a program that only predicts as the passes leave it before they plan for a machine:
// simplified, stabilised, and without what serves differentiation alone. Other back ends start here.
func Canonical(p ir.Program) ir.Program {
	return simplify.Program(differentiate.Program(stabilise(simplify.Program(p))))
}

// Gradients returns the gradient of a scalar loss with respect to each variable, as nodes of a new graph.
func Gradients(loss *ir.Node, with []*ir.Variable) []*ir.Node {
	return differentiate.Program(stabilise(simplify.Program(differentiate.Request(loss, with)))).Roots()[1:]
}

// Kernels plans the prediction of one example, and returns the kernels of each call in their order.
func Kernels(model *ir.Model) (kernels [][]*ir.Node, p *plan.Program) {
	c := newCompiler(model, &plan.CPU, func(_, pass string, result fmt.Stringer) {
		if pass == "fuse" {
			kernels = result.(*fuse.Fusion).Kernels()
		}
	})
	p = c.predict("one", ir.Dim{Size: 1}, winograd.Screened, model.Inputs, model.Outputs)
	return kernels, p
}
