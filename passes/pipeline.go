// Package passes turns a model into plans. [Compile] takes a program from the model for each use, and sends it down
// the pipeline. A pass that fits one file is in this package; the others have a package each.
package passes

import (
	"fmt"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/arrange"
	"github.com/netc/netc/passes/dequantise"
	"github.com/netc/netc/passes/differentiate"
	"github.com/netc/netc/passes/fuse"
	"github.com/netc/netc/passes/lower"
	"github.com/netc/netc/passes/pairing"
	"github.com/netc/netc/passes/plan"
	"github.com/netc/netc/passes/scores"
	"github.com/netc/netc/passes/simplify"
	"github.com/netc/netc/passes/team"
	"github.com/netc/netc/passes/tile"
	"github.com/netc/netc/passes/winograd"
)

// pipeline is every pass, in order.
var pipeline = []struct {
	name string
	run  pass
}{
	{"simplify", rewrite(simplify.Program)},
	{"stabilise", rewrite(stabilise)},
	{"differentiate", rewrite(differentiate.Program)},
	{"resimplify", rewrite(simplify.Program)},
	{"phases", rewrite(splitPhases)},
	{"screen", onCPU((*unit).screen)},
	{"fold", inPrediction(rewrite(foldLinear))},
	{"specialise", func(u *unit) { u.program = simplify.Program(specialise(u.program, u.Batch, u.Longest)) }},
	{"guard", inPrediction(rewrite(guardFirst))},
	{"pairing", onCPU(inPrediction(rewrite(pairing.Program)))},
	{"divide", inPrediction(rewrite(divideLast))},
	{"dequantise", onCPU(inPrediction(rewrite(dequantise.Program)))},
	{"demand", inPrediction(rewrite(onlyDemanded))},
	{"concat", onCPU(inPrediction(rewrite(trimConcats)))},
	{"winograd", onCPU((*unit).shorten)},
	{"distribute", rewrite(distribute)},
	{"rematerialise", onCPU(inTraining((*unit).rematerialise))},
	{"arrange", func(u *unit) { u.program, u.layouts = arrange.Program(u.program, u.machine, u.variables, u.Training) }},
	{"fuse", func(u *unit) { u.fusion = fuse.Program(u.program, u.machine, u.layouts, u.Training) }},
	{"tile", func(u *unit) { u.nest = tile.Program(u.fusion, u.machine, u.Batch.Size, u.Training) }},
	{"lower", func(u *unit) { u.plan = lower.Program(u.nest, u.machine, u.Use) }},
	{"team", onCPU(func(u *unit) { team.Plan(u.plan, u.machine, u.Batch) })},
}

// unit is one program on its way down the pipeline.
type unit struct {
	lower.Use
	machine    *plan.Machine
	spread     winograd.Spread
	program    ir.Program
	recomputed []*scores.Matrix // by the backward stage
	variables  arrange.Variables
	layouts    arrange.Layouts
	fusion     *fuse.Fusion
	nest       *tile.Nest
	plan       *plan.Program
}

func (u *unit) screen() {
	if u.spread == winograd.Screened {
		u.program = winograd.WithPeak(u.program)
	}
}

func (u *unit) shorten() {
	u.program = winograd.Program(u.program, u.machine, u.Training, u.spread)
	if winograd.HasPeak(u.program) {
		u.External = append(u.External, winograd.Peak)
	}
}

func (u *unit) rematerialise() {
	isKept := func(m *scores.Matrix) bool { return m.IsWorthKeeping(u.Longest) }
	u.recomputed = slices.DeleteFunc(scores.Find(u.program.Nodes(), u.machine), isKept)
	u.program = rematerialise(u.program, u.machine, u.recomputed)
}

type pass func(*unit)

func rewrite(change func(ir.Program) ir.Program) pass {
	return func(u *unit) { u.program = change(u.program) }
}

func inTraining(run pass) pass   { return onlyIf(true, run) }
func inPrediction(run pass) pass { return onlyIf(false, run) }

func onlyIf(training bool, run pass) pass {
	return func(u *unit) {
		if u.Training == training {
			run(u)
		}
	}
}

func onCPU(run pass) pass {
	return func(u *unit) {
		if !u.machine.IsGPU {
			run(u)
		}
	}
}

// Trace is told the result of each pass over each program. Up to "arrange" that is an ir.Program.
type Trace func(program, pass string, result fmt.Stringer)

// Verifier is a result that can check itself: a graph or a plan.
type Verifier interface{ Verify() error }

// Names lists the passes in order.
func Names() []string {
	names := make([]string, len(pipeline))
	for i, pass := range pipeline {
		names[i] = pass.name
	}
	return names
}

func (u *unit) result() fmt.Stringer {
	switch {
	case u.plan != nil:
		return u.plan
	case u.nest != nil:
		return u.nest
	case u.fusion != nil:
		return u.fusion
	}
	return u.program
}
