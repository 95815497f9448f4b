package symbols

import (
	"strings"

	"github.com/netc/netc/dsl"
)

// read resolves the names in expressions, of which any may be nil.
func (r *resolver) read(expressions ...dsl.Expr) {
	for _, e := range expressions {
		switch e := e.(type) {
		case *dsl.Name:
			r.use(e)
		case *dsl.String:
			r.read(e.Holes...)
		case *dsl.List:
			r.read(e.Items...)
		case *dsl.Paren:
			r.read(e.Inner)
		case *dsl.Unary:
			r.read(e.Operand)
		case *dsl.Binary:
			r.read(e.Left, e.Right)
		case *dsl.Pipe:
			r.read(e.Input, e.Stage)
		case *dsl.Index:
			r.read(e.Operand)
			r.read(e.Subscripts...)
		case *dsl.Slice:
			r.read(e.Start, e.Stop, e.Step)
		case *dsl.Call:
			r.call(e)
		}
	}
}

// stages resolves what is written as after a pipe, where a bare name is a layer.
func (r *resolver) stages(e dsl.Expr) {
	switch e := e.(type) {
	case *dsl.Name:
		r.lookUp(e, true)
	case *dsl.Pipe:
		r.stages(e.Input)
		r.call(e.Stage)
	default:
		r.read(e)
	}
}

func (r *resolver) call(call *dsl.Call) {
	callee := r.lookUp(call.Layer, true)
	for _, a := range call.Arguments {
		if a.Name != nil && callee.Layer() != nil {
			r.refer(*a.Name, callee.parameters[a.Name.Text])
		}
		r.read(a.Value)
	}
}

func (r *resolver) use(names ...*dsl.Name) {
	for _, name := range names {
		r.lookUp(name, false)
	}
}

// lookUp resolves a name. The weight code.weight and the gradient code' both refer to code.
func (r *resolver) lookUp(name *dsl.Name, isCalled bool) *Symbol {
	stem, _, _ := strings.Cut(strings.TrimSuffix(name.Text, "'"), ".")
	symbol := r.scope.find(stem, isCalled)
	if symbol == nil {
		r.unknown[len(r.file.References)] = r.scope
	}
	r.refer(dsl.Name{Pos: name.Pos, Text: stem}, symbol)
	return symbol
}
