package elaborate

import (
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

// scope binds names. The blocks of if and for have none of their own.
type scope struct {
	names     map[string]value
	constants map[string]bool
	outer     *scope
}

var predeclared = &scope{names: map[string]value{
	"true": boolean(true), "false": boolean(false), "none": none{}, "inf": number(math.Inf(1)),
}}

// situational lists the names whose values depend on where they are read.
var situational = map[string]func(*frame) value{
	"training": func(f *frame) value { return boolean(f.isIn(training)) },
	"frozen":   func(f *frame) value { return boolean(f.frozen) },
	"examples": setting(ir.Examples, "the number of examples"),
	"step":     setting(ir.Step, "the number of the step"),
	"epoch":    setting(ir.Epoch, "the number of the epoch"),
	"epochs":   setting(ir.Epochs, "the number of epochs"),
}

func setting(v *ir.Variable, what string) func(*frame) value {
	return func(f *frame) value {
		f.requireTraining(what)
		return tensor{Node: f.g.Cast(f.g.Read(v), ir.Float)}
	}
}

func (s *scope) nested() *scope { return &scope{names: map[string]value{}, outer: s} }

// bindings yields what a name means in each enclosing scope, from the inside out.
func (s *scope) bindings(name string) iter.Seq[value] {
	return func(yield func(value) bool) {
		for inner := s; inner != nil; inner = inner.outer {
			if v := inner.names[name]; v != nil && !yield(v) {
				return
			}
		}
	}
}

// visible returns the names in scope whose values pass a test.
func (s *scope) visible(passes func(value) bool) []string {
	var names []string
	for ; s != nil; s = s.outer {
		for name, v := range s.names {
			if passes(v) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (s *scope) bind(name *dsl.Name, v value) {
	if s.constants[name.Text] || predeclared.names[name.Text] != nil {
		panic(failf("%s is a constant", name.Text).at(name.Pos))
	}
	s.names[name.Text] = v
}

func (f *frame) lookup(name *dsl.Name) value {
	if r := f.scanning; r != nil && r.scope == f.bodyScope() && f.scope.names[name.Text] == nil && r.scope.names[name.Text] == nil {
		r.borrowed[name.Text] = true
	}
	for v := range f.scope.bindings(name.Text) {
		return unambiguous(name, v)
	}
	if read := situational[name.Text]; read != nil {
		return read(f)
	}
	if strings.Contains(name.Text, ".") {
		return f.lookupWeight(name.Text)
	}
	known := slices.AppendSeq(f.scope.visible(func(v value) bool { return !isCallable(v) }), maps.Keys(situational))
	suggestion := dsl.Suggest(name.Text, slices.Values(known))
	if suggestion == "" {
		suggestion = dsl.Suggest(name.Text, slices.Values(f.scope.visible(isCallable)))
	}
	panic(failf("unknown name %s%s", name.Text, suggestion))
}

// lookupLayer passes over values that cannot be called, so that relu = relu(x) does not lose the layer.
func (f *frame) lookupLayer(name *dsl.Name) callable {
	var hiding value
	for v := range f.scope.bindings(name.Text) {
		if c, ok := unambiguous(name, v).(callable); ok {
			return c
		}
		if hiding == nil {
			hiding = v
		}
	}
	if hiding != nil {
		panic(mismatch(hiding, name.Text, "a layer").at(name.Pos))
	}
	suggestion := dsl.Suggest(name.Text, slices.Values(f.scope.visible(isCallable)))
	panic(failf("unknown layer %s%s", name.Text, suggestion).at(name.Pos))
}

func unambiguous(name *dsl.Name, v value) value {
	if is[ambiguous](v) {
		panic(failf("two imported files declare %s", name.Text).at(name.Pos))
	}
	return v
}

// checkPlain refuses a prime in a name that reaches the generated code or the weights file.
func checkPlain(name *dsl.Name) {
	if strings.HasSuffix(name.Text, "'") {
		panic(failf("only the name of a gradient may end in '").at(name.Pos))
	}
}
