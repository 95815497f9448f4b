package elaborate

import (
	"cmp"
	"slices"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/naming"
)

// callOptions may be given to any layer.
var callOptions = []string{"name", "frozen", "init", "rate_factor"}

// tuning is what the options of a call, and of the calls around it, say about all the weights within it.
type tuning struct {
	frozen     bool
	rateFactor float64
	init       *callOption // the innermost, or nil
	options    *callOption // all but init, from the innermost outwards
}

var untuned = tuning{rateFactor: 1}

// callOption is one of callOptions, given to one call.
type callOption struct {
	argument
	callee *frame
	outer  *callOption
}

// takeCallOptions tunes a new frame, and returns the group that its weights are named in.
func (f *frame) takeCallOptions(args []argument) naming.Group {
	home := f.caller.groupNamed(f.caller.group, naming.Statement)
	for _, a := range args {
		switch a.name {
		case "name":
			home = naming.Named(asString(a.value, a.name))
			if a.value != text("") { // that says only that the call adds no prefix
				f.options = f.expectUse(a)
			}
		case "frozen":
			f.frozen = asBool(a.value, a.name) || f.frozen
			f.options = f.expectUse(a)
		case "init":
			f.init = f.expectUse(a)
		case "rate_factor":
			f.rateFactor *= asFinite(a.value, a.name)
			if f.rateFactor < 0 {
				panic(fault.Newf("rate_factor cannot be negative").At(a.pos))
			}
			f.options = f.expectUse(a)
		}
	}
	return home
}

// expectUse notes an option that must reach a weight: in any pass, and in any of the calls that its place makes.
func (f *frame) expectUse(a argument) *callOption {
	option := &callOption{argument: a, callee: f, outer: f.options}
	if _, known := f.optionIsUsed[a.pos]; !known {
		f.optionIsUsed[a.pos] = false
		f.givenOptions = append(f.givenOptions, option)
	}
	return option
}

// useOptions notes that the enclosing calls' options of some names have had an effect.
func (f *frame) useOptions(names ...string) {
	for option := f.options; option != nil; option = option.outer {
		f.budget.Spend(1)
		if slices.Contains(names, option.name) {
			f.optionIsUsed[option.pos] = true
		}
	}
}

// isFrozen is the value of the name frozen. A layer that reads it acts on the option, with or without weights.
func (f *frame) isFrozen() bool {
	f.useOptions("frozen")
	return f.frozen
}

// tunedInit returns how a parameter starts: as the caller's init says, if that applies, and otherwise as declared.
// Biases and scales keep their starts, so an init passes over vectors, and over the constants of inner layers.
func (f *frame) tunedInit(dims ir.Shape, declared ir.Init, pos dsl.Pos) ir.Init {
	isConstant := declared.Uniform == 0 && declared.Normal == 0
	if f.init == nil || len(dims) < 2 || isConstant && f.init.callee.owner != f.owner {
		return declared
	}
	f.optionIsUsed[f.init.pos] = true
	start := f.init.value
	if chooser, ok := start.(callable); ok {
		start = f.pipe(sizesOf(dims), chooser, pos)
	}
	return f.startingValues(start, dims, pos)
}

// checkOptionsUsed runs once all passes have.
func (e *elaborator) checkOptionsUsed() {
	if e.faulty() {
		return
	}
	lacking := map[string]string{
		"init":        "no parameter of two or more axes whose start it can set",
		"rate_factor": "no parameter",
	}
	for _, option := range e.givenOptions {
		if !e.optionIsUsed[option.pos] {
			option.callee.caller.report(fault.Newf("%s reaches no weight: this call of %s has %s",
				option.name, option.callee.layer.name(), cmp.Or(lacking[option.name], "none of its own")).At(option.pos))
		}
	}
}
