package elaborate

import (
	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/budget"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/naming"
)

// frame is the running net, or one running call of a layer.
type frame struct {
	*pass
	module *module
	scope  *scope

	layer  *layer // nil in the net
	caller *frame
	site   dsl.Pos // of the call
	result value   // once the layer has returned

	owner  *naming.Owner   // of the weights declared here
	visits map[int32]int32 // how often the call or declaration at each offset has run
	anchor dsl.Expr        // in a call of a shared layer, the place that all visits count towards
	group  string          // the name of the running statement
	loops  int             // around it
	tuning

	updatable map[string]updatable // the buffers and states declared here
	space     *space               // of the enclosing over
}

// within returns a frame whose calls give their weights to another owner.
func (f *frame) within(o *naming.Owner) *frame {
	inner := *f
	inner.owner = o
	inner.visits = nil
	inner.group = ""
	inner.loops = 0
	return &inner
}

// visit counts a run of the call or the declaration at a place.
func (f *frame) visit(site dsl.Pos) naming.Visit {
	if f.anchor != nil {
		site = f.anchor.At()
	}
	if f.visits == nil {
		f.visits = map[int32]int32{}
	}
	f.visits[site.Offset]++
	return naming.Visit{Site: site.Offset, Count: f.visits[site.Offset]}
}

func (f *frame) groupNamed(name string, kind naming.Kind) naming.Group {
	return naming.Group{Name: name, Kind: kind, Looped: f.loops > 0}
}

func (f *frame) evalCall(e *dsl.Call, piped ...argument) value {
	defer f.popArguments(len(f.stack))
	args := f.pushArguments(e, piped...)
	callee := f.lookupLayer(e.Layer)
	if l, ok := callee.(*layer); ok && l.lacksSubject(args) {
		return f.wait(l, args)
	}
	weights := len(f.model.Weights)
	result := callee.call(f, e.At(), args)
	if f.isObserved() {
		f.observe(e.At(), result, weights)
	}
	return result
}

func (l *layer) call(caller *frame, site dsl.Pos, args []argument) value {
	if l.isOptimizer() {
		panic(fault.Newf("%s is an optimiser; it belongs in a train statement", l.name()))
	}
	statement := caller.g.Origin.Inner
	outer, faults := caller.g.Origin.Call, len(caller.diagnostics)
	if outer == nil || !outer.IsLibrary { // nodes come from the innermost call that the user wrote
		caller.g.Origin.Call = &ir.Call{Layer: l.name(), IsLibrary: l.module.isLibrary}
	}
	defer func() {
		caller.g.Origin.Call, caller.g.Origin.Inner = outer, statement
		if len(caller.diagnostics) > faults && l.module.isLibrary && !caller.module.isLibrary {
			caller.noteHabit(l, args)
		}
	}()
	return l.enter(caller, site, args).finish()
}

// enter returns the frame of a call, with the arguments bound.
func (l *layer) enter(caller *frame, site dsl.Pos, args []argument) *frame {
	caller.budget.Spend(budget.Call + len(args) + len(l.Parameters))
	f := &frame{pass: caller.pass, module: l.module, layer: l, caller: caller, site: site, owner: caller.owner, tuning: caller.tuning}
	f.takeLocals()
	home := f.takeCallOptions(args)
	if !l.isBuiltin() { // those have no weights
		f.owner = caller.owner.Child(caller.visit(site), home)
	}
	f.bindArguments(args)
	return f
}

// finish runs the layer of a frame and returns its result.
func (f *frame) finish() value {
	if f.layer.isBuiltin() {
		f.result = f.attempt(f.site, func() value { return builtins[f.layer.name()](builtinCall{f}) })
	} else {
		f.run(f.layer.Body)
	}
	if f.result == nil {
		f.report(fault.Newf("%s ends without a return", f.layer.name()).At(f.layer.End))
		f.result = poison{}
	}
	f.releaseLocals()
	return f.result
}

// locals is the maps of a call. No value refers to a scope, so the next call can have them.
type locals struct {
	scope  *scope
	visits map[int32]int32
}

func (f *frame) takeLocals() {
	if len(f.spare) == 0 {
		f.scope = f.module.scope.nested()
		return
	}
	last := f.spare[len(f.spare)-1]
	f.scope = last.scope
	f.visits = last.visits
	f.spare = f.spare[:len(f.spare)-1]
	f.scope.outer = f.module.scope
}

func (f *frame) releaseLocals() {
	const mostKept = 64 // a map takes as long to clear as it has ever been large
	if len(f.scope.names)+len(f.visits) <= mostKept {
		clear(f.scope.names)
		clear(f.visits)
		f.scope.constants = nil
		f.spare = append(f.spare, locals{f.scope, f.visits})
	}
	f.scope, f.visits, f.updatable = nil, nil, nil
}
