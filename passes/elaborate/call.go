package elaborate

import (
	"slices"

	"github.com/netc/netc/dsl"
)

// callable is a value that the source knows as a layer.
type callable interface {
	value
	call(caller *frame, site dsl.Pos, args []argument) value
}

// argument is given by position if name is empty.
type argument struct {
	name  string
	value value
	pos   dsl.Pos
}

// tuning is what the options of a call say about all the weights within it.
type tuning struct {
	frozen     bool
	rateFactor float64
	init       value // a start, or a layer that gives one for a shape; nil for the default
}

var untuned = tuning{rateFactor: 1}

// layer is a declared layer, optimiser or builtin.
type layer struct {
	*dsl.Layer
	module *module
}

// waiting is a call that lacks its first argument, such as leaky_relu(slope: 0.2).
type waiting struct {
	callee callable
	args   []argument
}

// pipeline calls one layer on the result of another.
type pipeline struct {
	first, then callable
}

// shared runs its stages under one owner wherever it is called, so they find the same weights.
type shared struct {
	name   string
	stages callable
	home   *frame
	site   dsl.Pos
}

func (l *layer) String() string   { return "the " + l.Keyword + " " + l.Name.Text }
func (w *waiting) String() string { return w.callee.String() }
func (*pipeline) String() string  { return "a pipeline of layers" }
func (s *shared) String() string  { return "the layer " + s.name }

func (f *frame) evalCall(e *dsl.Call, piped []argument) value {
	args := append(piped, f.arguments(e)...)
	callee := f.lookupLayer(e.Layer)
	if l, ok := callee.(*layer); ok && l.lacksSubject(args) {
		return &waiting{l, args}
	}
	return callee.call(f, e.At(), args)
}

func (f *frame) arguments(e *dsl.Call) []argument {
	args := make([]argument, len(e.Arguments))
	for i, a := range e.Arguments {
		args[i] = argument{value: f.eval(a.Value), pos: a.Value.At()}
		if a.Name != nil {
			args[i].name, args[i].pos = a.Name.Text, a.Name.Pos
		}
	}
	return args
}

// lacksSubject reports whether a call gives options but not the first argument.
func (l *layer) lacksSubject(args []argument) bool {
	if len(args) == 0 || len(l.Parameters) == 0 || l.Parameters[0].Default != nil {
		return false
	}
	return !slices.ContainsFunc(args, func(a argument) bool { return a.name == "" || a.name == l.Parameters[0].Name.Text })
}

// stages reads an expression as what would follow a pipe: dense(64) |> relu.
func (f *frame) stages(e dsl.Expr) callable {
	switch e := e.(type) {
	case *dsl.Name:
		return f.lookupLayer(e)
	case *dsl.Call:
		return &waiting{args: f.arguments(e), callee: f.lookupLayer(e.Layer)}
	case *dsl.Pipe:
		return &pipeline{f.stages(e.Input), f.stages(e.Stage)}
	}
	panic(failf("expected a layer, as it would be written after |>").at(e.At()))
}

func (f *frame) declareShared(s *dsl.Shared) {
	checkPlain(s.Name)
	home := f.within(f.owner.child(f.visit(s.Start), f.groupNamed(s.Name.Text)))
	f.scope.bind(s.Name, &shared{s.Name.Text, f.stages(s.Stages), home, s.Stages.At()})
}

// within returns a frame whose calls give their weights to another owner.
func (f *frame) within(o *owner) *frame {
	inner := *f
	inner.owner, inner.visits, inner.group, inner.loops = o, nil, "", 0
	return &inner
}

func (w *waiting) call(caller *frame, site dsl.Pos, args []argument) value {
	return w.callee.call(caller, site, slices.Concat(args, w.args))
}

func (p *pipeline) call(caller *frame, site dsl.Pos, args []argument) value {
	return p.then.call(caller, site, []argument{{value: p.first.call(caller, site, args), pos: site}})
}

func (s *shared) call(caller *frame, site dsl.Pos, args []argument) value {
	for _, a := range args {
		if slices.Contains(callOptions, a.name) {
			panic(failf("%s is shared, so %s belongs in its declaration", s.name, a.name).at(a.pos))
		}
	}
	inner := caller.within(s.home.owner)
	inner.tuning, inner.anchor = s.home.tuning, &s.site
	return s.stages.call(inner, site, args)
}

func (l *layer) call(caller *frame, site dsl.Pos, args []argument) value {
	if l.Keyword == "optimizer" {
		panic(failf("%s is an optimiser; it belongs in a train statement", l.Name.Text))
	}
	defer caller.noteCall(l)()
	return l.enter(caller, site, args).finish()
}

// enter returns the frame of a call, with the arguments bound.
func (l *layer) enter(caller *frame, site dsl.Pos, args []argument) *frame {
	f := &frame{pass: caller.pass, module: l.module, scope: l.module.scope.nested(), layer: l, caller: caller, site: site}
	f.tuning = caller.tuning
	home := caller.groupNamed(caller.group)
	for _, a := range args {
		switch a.name {
		case "name":
			home = explicitGroup(a.value)
		case "frozen":
			f.frozen = asBool(a.value, "frozen") || f.frozen
		case "init":
			f.init = a.value
		case "rate_factor":
			if f.rateFactor *= asFinite(a.value, a.name); f.rateFactor < 0 {
				panic(failf("rate_factor cannot be negative").at(a.pos))
			}
		}
	}
	f.owner = caller.owner.child(caller.visit(site), home)
	f.bindArguments(args)
	return f
}

// finish runs the layer of a frame and returns its result.
func (f *frame) finish() value {
	if f.module.isLibrary {
		for _, v := range f.scope.names {
			stopAtPoison(v) // a user's layer runs on, for the sake of its own faults
		}
	}
	if f.layer.Keyword == "builtin" {
		switch args := f.scope.names; f.layer.Name.Text {
		case "is_missing":
			return f.attempt(f.site, func() value { return f.isMissing(args["x"].(tensor)) })
		case "argmax":
			return f.attempt(f.site, func() value {
				return f.argmax(args["x"].(tensor), args["axis"], bool(args["keep"].(boolean)), args["like"])
			})
		}
		return f.attempt(f.site, f.runBuiltin)
	}
	if f.run(f.layer.Body); f.result == nil {
		f.report(f.layer.End, f.layer.Name.Text+" ends without a return")
		return poison{}
	}
	return f.result
}
