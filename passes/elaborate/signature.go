package elaborate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/netc/netc/dsl"
)

// callOptions may be given to any layer.
var callOptions = []string{"name", "frozen", "init", "rate_factor"}

// conversion checks an argument against the type of its parameter.
type conversion func(p *pass, v value, role string) value

var parameterTypes = map[string]conversion{
	"tensor": func(p *pass, v value, role string) value {
		if is[tensor](v) {
			return v
		}
		return p.asTensor(v, role)
	},
	"number": only[number]("a number"),
	"int":    func(_ *pass, v value, role string) value { return number(asInt(v, role)) },
	"size":   func(_ *pass, v value, role string) value { return number(asSize(v, role)) },
	"bool":   only[boolean]("true or false"),
	"string": only[text]("a string"),
	"list":   only[list]("a list"),
	"layer":  only[callable]("a layer"),
	"sizes": func(p *pass, v value, role string) value {
		if sizes := each(p.elaborator, v, role, asSize); is[list](v) {
			return numbers(sizes)
		}
		return v
	},
}

func only[T value](wanted string) conversion {
	return func(_ *pass, v value, role string) value {
		as[T](v, role, wanted)
		return v
	}
}

func (f *frame) checkSignature(l *dsl.Layer) {
	if l.Keyword == "builtin" && !f.module.isLibrary {
		panic(failf("only the standard library declares builtins; write layer"))
	}
	seen := map[string]bool{}
	for _, p := range l.Parameters {
		switch name := p.Name.Text; {
		case seen[name]:
			panic(failf("%s has two parameters named %s", l.Name.Text, name).at(p.Name.Pos))
		case slices.Contains(callOptions, name):
			panic(failf("every layer takes %s already", name).at(p.Name.Pos))
		case p.Type != nil && parameterTypes[p.Type.Text] == nil:
			types := slices.Sorted(maps.Keys(parameterTypes))
			panic(failf("unknown type %s%s", p.Type.Text, orChoices(dsl.Suggest(p.Type.Text, slices.Values(types)), types)).at(p.Type.Pos))
		}
		seen[p.Name.Text] = true
	}
	if l.Keyword == "optimizer" && (!seen["rate"] || l.Parameters[0].Name.Text == "rate") {
		panic(failf("an optimiser takes the parameter to update, and then an argument named rate").at(l.Name.Pos))
	}
}

func orChoices(suggestion string, choices []string) string {
	return cmp.Or(suggestion, "; the choices are "+strings.Join(choices, ", "))
}

// bindArguments reports each faulty argument in the caller, and then faults if there was one.
func (f *frame) bindArguments(args []argument) {
	given := append(make([]argument, 0, 8), make([]argument, len(f.layer.Parameters))...) // mostly on the stack
	sound, poisoned := f.layer.match(f.caller, args, given), false
	for i, p := range f.layer.Parameters {
		name, a := p.Name.Text, given[i]
		switch {
		case a.value == nil && p.Default != nil:
			a.value = f.eval(p.Default)
		case a.value == nil:
			if sound {
				f.caller.report(f.site, f.layer.Name.Text+" needs a value for "+name)
			}
			panic(fault{})
		case isPoison(a.value), is[none](a.value) && isOptional(p):
		case p.Type != nil:
			a.value = f.caller.attempt(a.pos, func() value { return parameterTypes[p.Type.Text](f.pass, a.value, f.layer.roles[i]) })
			sound = sound && !isPoison(a.value)
		}
		f.scope.names[name], poisoned = a.value, poisoned || isPoison(a.value)
	}
	if !sound || poisoned && f.module.isLibrary { // a user's layer runs on, for the sake of its own faults
		panic(fault{})
	}
}

func isOptional(p *dsl.Parameter) bool {
	name, ok := p.Default.(*dsl.Name)
	return ok && name.Text == "none"
}

// match finds the argument that is given for each parameter, and reports whether all the arguments found one.
func (l *layer) match(caller *frame, args, given []argument) bool {
	sound := true
	refuse := func(a argument, message string) {
		caller.report(a.pos, message)
		sound = false
	}
	for i, p := range l.Parameters {
		if p.Variadic {
			given[i].value = list{}
		}
	}
	next := 0
	for _, a := range args {
		switch {
		case a.name != "":
		case next == len(given):
			if sound {
				refuse(a, l.Name.Text+" takes only "+strings.Join(l.parameterNames(), ", "))
			}
		case l.Parameters[next].Variadic:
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
	for _, a := range args {
		if a.name == "" || slices.Contains(callOptions, a.name) {
			continue
		}
		caller.spend(len(l.Parameters) / callSteps)
		switch i := slices.IndexFunc(l.Parameters, func(p *dsl.Parameter) bool { return p.Name.Text == a.name }); {
		case i < 0:
			names := l.parameterNames()
			suggestion := dsl.Suggest(a.name, slices.Values(slices.Concat(names, callOptions)))
			refuse(a, l.Name.Text+" has no argument "+a.name+orChoices(suggestion, names))
		case given[i].value != nil:
			refuse(a, a.name+" of "+l.Name.Text+" is given twice")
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
