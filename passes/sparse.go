package passes

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// Lookup is a table of embeddings that training treats as only the rows that the batch uses.
// The runtime moves those rows to the front, and renumbers the indices to match.
type Lookup struct {
	Table   *ir.Variable
	Rows    ir.Dim
	Indices []Renumbered
}

// Renumbered is a copy of an input that counts in the rows that are in use.
type Renumbered struct{ Copy, Of *ir.Variable }

// findLookups returns the sparse tables that the loss only gathers rows from, by indices that it is given,
// and that the optimiser updates element by element.
func findLookups(weights []*ir.Variable, training ir.Program) (lookups []*Lookup) {
	tables, barred := map[*ir.Node]*ir.Variable{}, map[*ir.Variable]bool{}
	inLoss := map[*ir.Node]bool{}
	for _, n := range training[:1].Nodes() {
		inLoss[n] = true
	}
	for _, n := range training.Nodes() {
		if n.Op == ir.Read && n.Var.Owner().Sparse {
			tables[n] = n.Var.Owner()
		}
		for k, arg := range n.Sources() {
			switch table := tables[arg]; {
			case table == nil, k == 0 && isLookup(n):
			case n.Op.IsElementwise() && !inLoss[n]:
				tables[n] = table
			default:
				barred[table] = true
			}
		}
	}
	for _, w := range weights {
		base := int(ir.FirstRows) + len(lookups)
		learnsByRows := w.Sparse && !w.Frozen && !barred[w] && w.Shape[0].Size > 1
		if learnsByRows && base <= math.MaxUint8 { // each needs a symbol
			lookups = append(lookups, &Lookup{Table: w, Rows: ir.Dim{Size: w.Shape[0].Size, Symbol: ir.Base(base).Symbol()}})
		}
	}
	return lookups
}

func isLookup(n *ir.Node) bool {
	if n.Op != ir.Gather || n.Axis != 0 || n.Args[0].Op != ir.Read {
		return false
	}
	indices := n.Args[1].Viewed()
	return indices.Op == ir.Read && (indices.Var.Role == ir.Input || indices.Var.Role == ir.Target)
}

// narrowLookups shortens each table, its gradient and its optimiser's state to the rows in use.
func narrowLookups(p ir.Program, lookups []*Lookup) ir.Program {
	of := func(n *ir.Node) *Lookup {
		i := slices.IndexFunc(lookups, func(l *Lookup) bool { return n.Op == ir.Read && n.Var.Owner() == l.Table })
		if i < 0 {
			return nil
		}
		return lookups[i]
	}
	isNarrow := func(n *ir.Node) bool { return len(n.Shape) > 0 && n.Shape[0].Symbol.Base >= ir.FirstRows }
	return p.Rewrite(func(g *ir.Graph, old *ir.Node, args []*ir.Node) *ir.Node {
		switch narrow := slices.IndexFunc(args, isNarrow); {
		case of(old) != nil:
			return g.Add(ir.Node{Op: ir.Read, Var: old.Var, Shape: append(ir.Shape{of(old).Rows}, old.Shape[1:]...)})
		case narrow >= 0 && old.Op == ir.Gather:
			indices := args[1].Viewed()
			return g.Like(old, args[0], g.View(g.Read(of(old.Args[0]).renumbered(indices.Var)), old.Shape, indices.At))
		case narrow >= 0:
			n := ir.Node{Op: old.Op, Type: old.Type, Shape: args[narrow].Shape}
			for _, arg := range args {
				n.Args = append(n.Args, g.View(arg, n.Shape, ir.Identity(len(n.Shape))))
			}
			return g.Add(n)
		}
		return nil
	})
}

func (l *Lookup) renumbered(input *ir.Variable) *ir.Variable {
	i := slices.IndexFunc(l.Indices, func(r Renumbered) bool { return r.Of == input })
	if i < 0 {
		renumbered := *input
		i = len(l.Indices)
		l.Indices = append(l.Indices, Renumbered{&renumbered, input})
	}
	return l.Indices[i].Copy
}
