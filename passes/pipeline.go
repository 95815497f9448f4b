// Package passes turns a model into plans: it differentiates and simplifies the graph, chooses layouts,
// fuses nodes into kernels and plans their memory.
package passes

import (
	"fmt"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// pipeline is every pass, in order.
var pipeline = []struct {
	name string
	run  func(*unit)
}{
	{"simplify", rewrite(simplify)},
	{"stabilise", rewrite(stabilise)},
	{"differentiate", rewrite(differentiate)},
	{"resimplify", rewrite(simplify)},
	{"phases", rewrite(splitPhases)},
	{"fold", func(u *unit) {
		if !u.training {
			u.program = foldLinear(u.program)
		}
	}},
	{"specialise", func(u *unit) { u.program = simplify(specialise(u.program, u.batch)) }},
	{"winograd", winograd},
	{"distribute", rewrite(distribute)},
	{"recompute", recompute},
	{"arrange", arrange},
	{"fuse", fuse},
	{"schedule", schedule},
	{"sweep", findSweeps},
	{"lower", lower},
}

// unit is one program on its way down the pipeline.
type unit struct {
	program   ir.Program
	training  bool           // the weights change with every run
	batch     ir.Dim         // what the batch axis becomes
	external  []*ir.Variable // the variables that the runtime must find, used or not
	variables map[*ir.Variable]arrangement

	arrangements map[*ir.Node]arrangement // from arrange
	*fusion                               // from fuse
	prepared     map[*ir.Node]bool        // from lower
	plan         *plan.Program
}

func rewrite(pass func(ir.Program) ir.Program) func(*unit) {
	return func(u *unit) { u.program = pass(u.program) }
}

// Trace is told the result of each pass over each program. Up to "arrange" that is an ir.Program.
type Trace func(program, pass string, result fmt.Stringer)

// Names lists the passes in order.
func Names() []string {
	names := make([]string, len(pipeline))
	for i, pass := range pipeline {
		names[i] = pass.name
	}
	return names
}

func (u *unit) compile(name string, trace Trace) *plan.Program {
	for _, pass := range pipeline {
		if pass.run(u); trace != nil {
			trace(name, pass.name, u.result())
		}
	}
	return u.plan
}

func (u *unit) result() fmt.Stringer {
	switch {
	case u.plan != nil:
		return u.plan
	case u.fusion != nil:
		return u.fusion
	}
	return u.program
}
