package arrange

import "github.com/netc/netc/ir"

// Variables holds the arrangements that programs with the same weights agree on.
type Variables map[*ir.Variable]Arrangement

// Layouts holds the arrangement of every value in a program.
type Layouts struct {
	arrangements map[*ir.Node]Arrangement
	variables    Variables
}

// ArrangementOf returns a node's arrangement.
func (l Layouts) ArrangementOf(n *ir.Node) Arrangement {
	if n.Op == ir.Read || n.Op == ir.Append {
		return l.OfVariable(n.Var, n.Shape)
	}
	return l.arrangements[n]
}

// OfVariable returns a variable's arrangement, which is row-major unless a contraction has chosen.
func (l Layouts) OfVariable(v *ir.Variable, shape ir.Shape) Arrangement {
	if v.Shape.HasBatch() && v.Role != ir.Cache {
		return Arrangement{}.Covering(shape)
	}
	if _, settled := l.variables[v.Owner()]; !settled {
		l.variables[v.Owner()] = Arrangement{}.Covering(shape)
	}
	return l.variables[v.Owner()]
}

// ArrangeLike gives a node that was added since the arrangement of another.
func (l Layouts) ArrangeLike(n, other *ir.Node) { l.arrangements[n] = l.ArrangementOf(other) }
