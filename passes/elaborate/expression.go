package elaborate

import (
	"strings"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/passes/elaborate/internal/budget"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/neurons"
)

// eval returns poison for a faulty expression, after it has looked at all the parts.
func (f *frame) eval(e dsl.Expr) value {
	switch e := e.(type) { // the commonest expressions cannot fault
	case *dsl.Number:
		return number(e.Value)
	case *dsl.Name:
		if f.isObserved() {
			f.observe(e.Pos, f.scope.find(e.Text), len(f.model.Weights))
		}
		if v := f.scope.names[e.Text]; v != nil && !is[*neurons.Units](v) {
			return v
		}
	}
	return f.attempt(e.At(), func() value { return f.compute(e) })
}

func (f *frame) compute(e dsl.Expr) value {
	switch e := e.(type) {
	case *dsl.Name:
		v := f.lookup(e)
		if u, ok := v.(*neurons.Units); ok {
			return tensor{Node: f.neurons.Value(u, e.Pos)}
		}
		return v
	case *dsl.String:
		return f.interpolate(e)
	case *dsl.List:
		return f.evalAll(e.Items)
	case *dsl.Paren:
		return f.eval(e.Inner)
	case *dsl.Unary:
		if e.Op == "not" {
			return boolean(!f.condition(e.Operand))
		}
		return f.negate(f.eval(e.Operand))
	case *dsl.Binary:
		switch e.Op {
		case "and":
			return boolean(f.condition(e.Left) && f.condition(e.Right))
		case "or":
			return boolean(f.condition(e.Left) || f.condition(e.Right))
		}
		return f.operate(e.Op, f.eval(e.Left), f.eval(e.Right))
	case *dsl.Call:
		return f.evalCall(e)
	case *dsl.Pipe:
		return f.evalCall(e.Stage, argument{value: f.eval(e.Input), pos: e.At()})
	case *dsl.Index:
		return f.subscript(f.eval(e.Operand), e.Subscripts)
	}
	panic(fault.Newf("a slice cannot stand here"))
}

// evalOr is eval for an expression that may be left out.
func (f *frame) evalOr(e dsl.Expr, absent value) value {
	if e == nil {
		return absent
	}
	return f.eval(e)
}

func (f *frame) evalAll(expressions []dsl.Expr) list {
	items := f.newList(len(expressions))
	for i, e := range expressions {
		items[i] = f.eval(e)
	}
	stopAtPoison(items...)
	return items
}

func (f *frame) interpolate(s *dsl.String) text {
	var b strings.Builder
	b.WriteString(s.Parts[0])
	for i, v := range f.evalAll(s.Holes) {
		if t, ok := v.(text); ok {
			b.WriteString(string(t))
		} else {
			b.WriteString(v.String())
		}
		b.WriteString(s.Parts[i+1])
		budget.CheckLength(b.Len())
	}
	const bytesPerStep = 4
	f.budget.Spend(b.Len() / bytesPerStep)
	return text(b.String())
}
