package passes

import "github.com/netc/netc/ir"

// Uses is how often a batch has looked up each row of a table.
type Uses struct{ Table, Counts *ir.Variable }

func counts(uses []Uses) (all []*ir.Variable) {
	for _, u := range uses {
		all = append(all, u.Counts)
	}
	return all
}

// maskLookups has the programs of training leave alone the rows of each table that the batch does not use.
// A GPU passes over a whole table faster than it could bring those that it does use to the front.
func (c *compiler) maskLookups(lookups []*Lookup, step, gradient, update ir.Program) (_, _, _ ir.Program) {
	for _, lookup := range lookups {
		table := lookup.Table
		used := &ir.Variable{Name: table.Name + ":used", Role: ir.State, Shape: table.Shape[:1]}
		c.Used = append(c.Used, Uses{table, used})

		var g *ir.Graph
		step, g = reopened(step)
		maskUpdates(g, step[1].Assigns, table, countUses(g, step[:1], table))

		gradient, g = reopened(gradient)
		uses := c.overTurns(g, g.Read(used), countUses(g, gradient[:1], table))
		gradient[1].Assigns = append(gradient[1].Assigns, ir.Assign{To: used, Value: uses})

		update, g = reopened(update)
		maskUpdates(g, update[0].Assigns, table, g.Read(used))
	}
	return step, gradient, update
}

// countUses returns how often a program looks up each row of a table.
func countUses(g *ir.Graph, p ir.Program, table *ir.Variable) *ir.Node {
	rows := table.Shape[:1]
	total := g.Const(ir.Float, rows, 0)
	for _, n := range p.Nodes() {
		if isLookup(n) && n.Args[0].Var == table {
			g.Origin = n.Origin
			indices := n.Args[1].Viewed().Node
			ones := g.Const(ir.Float, indices.Shape, 1)
			total = g.Apply(ir.Add, total, g.Scatter(ones, indices, 0, rows, ir.Select(len(indices.Shape), -1)))
		}
	}
	return total
}

// maskUpdates keeps the old rows of a table and of its optimiser's state where they have no uses.
func maskUpdates(g *ir.Graph, updates []ir.Assign, table *ir.Variable, uses *ir.Node) {
	for i, update := range updates {
		if update.To.Owner() != table || !update.To.Shape.Equal(table.Shape) {
			continue
		}
		g.Origin = update.Value.Origin
		spread := g.View(uses, table.Shape, ir.Select(len(table.Shape), 0))
		isUsed := g.Apply(ir.Less, g.Splat(spread, 0), spread)
		updates[i].Value = g.Apply(ir.Where, isUsed, update.Value, g.Read(update.To))
	}
}
