package elaborate

import (
	"slices"
	"unicode/utf8"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

// declareClasses reads class(COUNT) or class(NAMES).
func (f *frame) declareClasses(variable *ir.Variable, written []dsl.Expr) {
	var given list
	for _, e := range written {
		given = append(given, f.flatten(f.eval(e))...)
	}
	variable.Type = ir.Int
	if len(given) == 1 && !is[text](given[0]) {
		variable.Classes = asSize(given[0], "the number of classes")
		return
	}
	seen := map[text]bool{}
	for _, v := range given {
		name := as[text](v, "the name of a class", "a string")
		switch {
		case seen[name]:
			panic(failf("the class %s is named twice", name))
		case name == "" || !utf8.ValidString(string(name)):
			panic(failf("the name of a class must be text, not %s", name))
		}
		seen[name], variable.Names = true, append(variable.Names, string(name))
	}
	variable.Classes = asSize(number(len(given)), "the number of classes")
}

// namesOf returns the names of the classes that a node holds, or nil.
func (e *elaborator) namesOf(n *ir.Node) []string {
	for n.Op == ir.View && e.classNames[n] == nil {
		n = n.Args[0]
	}
	if n.Op == ir.Read {
		return n.Var.Names
	}
	return e.classNames[n]
}

func (p *pass) argmax(x tensor, along value, keep bool, like value) tensor {
	dims := x.dims()
	axis := axisOf(along, dims)
	positions := p.g.Index(x.Shape, ir.Identity(len(x.Shape))[x.lead()+axis])
	chosen := p.where(p.isMax(x, along), tensor{Node: p.g.Cast(positions, ir.Float)}, number(0)).(tensor)
	result := tensor{p.g.Cast(p.reduce(ir.ReduceMax, chosen, along, boolean(keep), false).Node, ir.Int), dims[axis].Size}
	if model, ok := like.(tensor); ok {
		if model.classes != result.classes {
			panic(failf("like is %s, but there are %d scores to choose from", model, result.classes))
		}
		names := p.namesOf(model.Node)
		if known := p.classNames[result.Node]; known != nil && !slices.Equal(known, names) {
			panic(failf("these scores stand for other classes already"))
		}
		p.classNames[result.Node] = names
	}
	return result
}
