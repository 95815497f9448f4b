package elaborate

import (
	"math"
	"strings"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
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
	"frozen":   func(f *frame) value { return boolean(f.isFrozen()) },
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

// find returns what a name means in the innermost scope that has it, or nil.
func (s *scope) find(name string) value {
	for ; s != nil; s = s.outer {
		if v := s.names[name]; v != nil {
			return v
		}
	}
	return nil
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
		panic(fault.Newf("%s is a constant", name.Text).At(name.Pos))
	}
	s.names[name.Text] = v
}

func (s *scope) bindConstant(name *dsl.Name, v value) {
	s.bind(name, v)
	if s.constants == nil {
		s.constants = map[string]bool{}
	}
	s.constants[name.Text] = true
}

// lookup returns what a name means: a value in scope, a situational one, or with dots a weight.
func (f *frame) lookup(name *dsl.Name) value {
	if f.scanning != nil {
		f.scanning.noteRead(f, name.Text)
	}
	if v := f.scope.find(name.Text); v != nil {
		return unambiguous(name, v)
	}
	if read := situational[name.Text]; read != nil {
		return read(f)
	}
	if !strings.Contains(name.Text, ".") {
		panic(f.unknownName(name.Text))
	}
	leaf := f.names.Resolve(f.owner, name.Text)
	if leaf == nil {
		panic(f.unknownWeight(name.Text))
	}
	return f.read(leaf.Weight)
}

// lookupLayer passes over values that cannot be called, so that relu = relu(x) does not lose the layer.
func (f *frame) lookupLayer(name *dsl.Name) callable {
	for s := f.scope; s != nil; s = s.outer {
		if c, ok := unambiguous(name, s.names[name.Text]).(callable); ok {
			return c
		}
	}
	if v := f.scope.find(name.Text); v != nil {
		panic(notALayer(v, name.Text).At(name.Pos))
	}
	panic(f.unknownLayer(name.Text).At(name.Pos))
}

func unambiguous(name *dsl.Name, v value) value {
	if is[ambiguous](v) {
		panic(fault.Newf("two imported files declare %s", name.Text).At(name.Pos))
	}
	return v
}

// checkPlain refuses a prime in a name that reaches the generated code or the weights file.
func checkPlain(name *dsl.Name) {
	if strings.HasSuffix(name.Text, "'") {
		panic(fault.Newf("only the name of a gradient may end in '").At(name.Pos))
	}
}
