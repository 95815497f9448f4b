package elaborate

import (
	"maps"
	"slices"
	"strings"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/budget"
	"github.com/netc/netc/passes/elaborate/internal/fault"
)

// argument is given by position if name is empty.
type argument struct {
	name  string
	value value
	pos   dsl.Pos
}

// pushArguments evaluates those of a call onto the stack, after any that is piped in.
func (f *frame) pushArguments(e *dsl.Call, piped ...argument) []argument {
	base := len(f.stack)
	f.stack = append(f.stack, piped...)
	for _, a := range e.Arguments {
		pushed := argument{value: f.eval(a.Value), pos: a.Value.At()}
		if a.Name != nil {
			pushed.name, pushed.pos = a.Name.Text, a.Name.Pos
		}
		f.stack = append(f.stack, pushed)
	}
	return slices.Clip(f.stack[base:])
}

func (e *elaborator) popArguments(base int) { e.stack = e.stack[:base] }

// lacksSubject reports whether a call gives options but not the first argument.
func (l *layer) lacksSubject(args []argument) bool {
	if len(args) == 0 || len(l.Parameters) == 0 || l.Parameters[0].Default != nil {
		return false
	}
	return !slices.ContainsFunc(args, func(a argument) bool { return a.name == "" || a.name == l.Parameters[0].Name.Text })
}

// typeCheck returns an argument as the type of its parameter, or faults.
type typeCheck func(e *elaborator, v value, role string) value

var parameterTypes = map[string]typeCheck{
	"number": checkedBy(func(v value, role string) number { return as[number](v, role, "a number") }),
	"list":   checkedBy(func(v value, role string) list { return as[list](v, role, "a list") }),
	"int":    checkedBy(asInt),
	"size":   checkedBy(asSize),
	"bool":   checkedBy(asBool),
	"string": checkedBy(asString),
	"layer": func(_ *elaborator, v value, role string) value {
		if !isCallable(v) {
			panic(notALayer(v, role))
		}
		return v
	},
	"tensor": func(e *elaborator, v value, role string) value {
		if is[tensor](v) {
			return v
		}
		return e.asTensor(v, role)
	},
	"sizes": func(e *elaborator, v value, role string) value {
		if sizes := each(e, v, role, asSize); is[list](v) {
			return sizesOf(ir.Dims(sizes...))
		}
		return v
	},
}

func checkedBy[T any](convert converter[T]) typeCheck {
	return func(_ *elaborator, v value, role string) value {
		convert(v, role)
		return v
	}
}

// typeOf returns the name of a parameter's type, or "" if it has none.
func typeOf(p *dsl.Parameter) string {
	if p.Type == nil {
		return ""
	}
	return p.Type.Text
}

func isOptional(p *dsl.Parameter) bool {
	name, ok := p.Default.(*dsl.Name)
	return ok && name.Text == "none"
}

func (l *layer) checkSignature() {
	if l.isBuiltin() && !l.module.isLibrary {
		panic(fault.Newf("only the standard library declares builtins; write layer"))
	}
	seen := map[string]bool{}
	for _, p := range l.Parameters {
		switch name := p.Name.Text; {
		case seen[name]:
			panic(fault.Newf("%s has two parameters named %s", l.name(), name).At(p.Name.Pos))
		case slices.Contains(callOptions, name):
			panic(fault.Newf("every layer takes %s already", name).At(p.Name.Pos))
		case p.Type != nil && parameterTypes[p.Type.Text] == nil:
			panic(fault.Newf("unknown type %s%s", p.Type.Text, suggestAmong(p.Type.Text, slices.Sorted(maps.Keys(parameterTypes)))).At(p.Type.Pos))
		}
		seen[p.Name.Text] = true
	}
	if l.isOptimizer() && (!seen["rate"] || l.Parameters[0].Name.Text == "rate") {
		panic(fault.Newf("an optimiser takes the parameter to update, and then an argument named rate").At(l.Name.Pos))
	}
}

// bindArguments reports each faulty argument in the caller, and then faults if there was one.
func (f *frame) bindArguments(args []argument) {
	given := append(make([]argument, 0, 8), make([]argument, len(f.layer.Parameters))...) // mostly on the stack
	sound := f.matchPositional(args, given)
	sound = f.matchNamed(args, given) && sound
	poisoned := false
	for i, p := range f.layer.Parameters {
		a := given[i]
		switch {
		case a.value == nil && p.Default != nil:
			a.value = f.eval(p.Default)
		case a.value == nil:
			if sound {
				f.caller.report(fault.Newf("%s needs a value for %s", f.layer.name(), p.Name.Text).At(f.site))
			}
			panic(fault.Reported)
		case isPoison(a.value), is[none](a.value) && isOptional(p):
		case p.Type != nil:
			a.value = f.caller.attempt(a.pos, func() value { return parameterTypes[p.Type.Text](f.elaborator, a.value, f.layer.roles[i]) })
			sound = sound && !isPoison(a.value)
		}
		f.scope.names[p.Name.Text] = a.value
		poisoned = poisoned || isPoison(a.value)
	}
	if !sound || poisoned && f.module.isLibrary { // a user's layer runs on, for the sake of its own faults
		panic(fault.Reported)
	}
}

// matchPositional gives the parameters their arguments in order, and reports whether there were enough of them.
func (f *frame) matchPositional(args, given []argument) bool {
	parameters := f.layer.Parameters
	for i, p := range parameters {
		if p.Variadic {
			given[i].value = list{}
		}
	}
	next := 0
	for _, a := range args {
		switch {
		case a.name != "":
		case next == len(given):
			f.caller.report(fault.Newf("%s takes only %s", f.layer.name(), strings.Join(f.layer.parameterNames(), ", ")).At(a.pos))
			return false
		case parameters[next].Variadic:
			if items, ok := given[next].value.(list); ok && !isPoison(a.value) {
				a.value = append(items, a.value)
			} else {
				a.value = poison{}
			}
			given[next] = a
		default:
			given[next] = a
			next++
		}
	}
	return true
}

// matchNamed reports whether each named argument has found a parameter of its own.
func (f *frame) matchNamed(args, given []argument) (sound bool) {
	l := f.layer
	sound = true
	for _, a := range args {
		if a.name == "" || slices.Contains(callOptions, a.name) {
			continue
		}
		f.budget.Spend(len(l.Parameters) / budget.Call)
		switch i := slices.IndexFunc(l.Parameters, func(p *dsl.Parameter) bool { return p.Name.Text == a.name }); {
		case i < 0:
			f.caller.report(fault.Newf("%s has no argument %s%s", l.name(), a.name, suggestAmong(a.name, l.parameterNames(), callOptions...)).At(a.pos))
			sound = false
		case given[i].value != nil:
			f.caller.report(fault.Newf("%s is given twice", l.roles[i]).At(a.pos))
			sound = false
		default:
			given[i] = a
		}
	}
	return sound
}

func (l *layer) parameterNames() []string {
	names := make([]string, len(l.Parameters))
	for i, p := range l.Parameters {
		names[i] = p.Name.Text
	}
	return names
}
