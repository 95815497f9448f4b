package elaborate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/passes/elaborate/internal/fault"
)

// reporter collects the faults of one elaboration.
type reporter struct {
	diagnostics dsl.Diagnostics
	reported    map[dsl.Pos]bool
	stumbles    int
	givenUp     bool
}

func (r *reporter) faulty() bool { return r.diagnostics != nil }

// giveUp unwinds the whole elaboration, past every attempt.
func (r *reporter) giveUp() {
	r.givenUp = true
	panic(fault.Reported)
}

func (r *reporter) record(d dsl.Diagnostic) {
	r.diagnostics = append(r.diagnostics, d)
	if len(r.diagnostics) >= dsl.MaxDiagnostics {
		r.giveUp()
	}
}

// attempt returns what compute does. If that faults, it reports the fault, by default at pos, and returns poison.
func (f *frame) attempt(pos dsl.Pos, compute func() value) (result value) {
	level := f.budget.Descend()
	defer func() {
		f.budget.Return(level)
		if f.givenUp {
			return
		}
		if failure := recover(); failure != nil {
			f.stumble(pos, failure)
			result = poison{}
		}
	}()
	result = compute()
	f.budget.Spend(1)
	return result
}

// try is attempt for an action. It reports whether the action finished.
func (f *frame) try(pos dsl.Pos, action func()) bool {
	return !isPoison(f.attempt(pos, func() value {
		action()
		return none{}
	}))
}

// stumble reports a failure. A fault that a loop or a recursion meets again and again ends the elaboration.
func (f *frame) stumble(pos dsl.Pos, failure any) {
	const mostStumbles, suggestionStumbles = 20_000, 20
	cause, ok := failure.(fault.Fault)
	if !ok {
		cause = fault.Newf("internal error: %v", failure)
	}
	f.stumbles++
	if !cause.IsReported() {
		f.stumbles += suggestionStumbles
		f.report(cause.At(cmp.Or(cause.Pos, pos)))
	}
	if cause.Fatal || f.stumbles > mostStumbles {
		f.giveUp()
	}
}

// report records one fault for each place. A fault inside the library goes to the user's call.
func (f *frame) report(cause fault.Fault) {
	pos, prefix := cause.Pos, ""
	for f.module.isLibrary && f.caller != nil {
		prefix = f.layer.Name.Text + ": "
		pos = f.site
		f = f.caller
	}
	if f.reported[pos] || cause.Secondary && f.faulty() {
		return
	}
	f.reported[pos] = true
	file := f.module.file
	if m := f.modules[canonical(pos.Path())]; m != nil {
		file = m.file // an argument of a waiting layer may come from any file
	}
	if file.Path != pos.Path() {
		pos = file.Start()
	}
	diagnostic := file.Diagnose(pos, prefix+f.lengths.Spell(cause.Message))
	diagnostic.Notes = f.trace()
	f.record(diagnostic)
}

// trace lists the innermost of the user's calls that led to a frame.
func (f *frame) trace() (notes []string) {
	const mostNotes = 4
	for ; f.caller != nil && len(notes) < mostNotes; f = f.caller {
		if !f.caller.module.isLibrary {
			notes = append(notes, fmt.Sprintf("in %s, called at %s", f.layer.Name.Text, f.site))
		}
	}
	return notes
}

// blameCaller reports a fault at the call of the running layer.
func (f *frame) blameCaller(message string) {
	if f.module.isLibrary {
		f.report(fault.Newf("%s", message).At(f.site))
	} else {
		f.caller.report(fault.Newf("%s: %s", f.layer.Name.Text, message).At(f.site))
	}
}

func stopAtPoison(values ...value) {
	if slices.ContainsFunc(values, isPoison) {
		panic(fault.Reported)
	}
}
