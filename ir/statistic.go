package ir

// Statistic is a buffer that holds the mean of a value over the training examples, or NaN until that is known.
type Statistic struct {
	To    *Variable
	Value *Node // for each example, in prediction mode
	Pass  int   // over the examples, from 1; it reads only the statistics of earlier passes
}

// Twins maps each statistic that measures what an earlier one does to the first such. Those of
// standardise(price) and unstandardise(z, price) are twins, and the net is right only while they are equal.
func (m *Model) Twins() map[*Variable]*Variable {
	g, copies := NewGraph(), map[*Node]*Node{}
	twins, measuring := map[*Variable]*Variable{}, map[*Node]*Variable{}
	for _, s := range m.Statistics {
		for _, old := range Reachable(s.Value) {
			if first := twins[old.Var]; first != nil {
				copies[old] = g.Read(first)
			} else if copies[old] == nil {
				copies[old] = g.Replace(old, copies, nil)
			}
		}
		if first := measuring[copies[s.Value]]; first != nil {
			twins[s.To] = first
		} else {
			measuring[copies[s.Value]] = s.To
		}
	}
	return twins
}

// Columns returns, for each statistic of several inputs or targets, their names in the order in which it takes them.
func (m *Model) Columns() map[*Variable][]string {
	columns := map[*Variable][]string{}
	for _, s := range m.Statistics {
		var names []string
		var visit func(*Node)
		seen := map[*Node]bool{}
		visit = func(n *Node) {
			if seen[n] {
				return
			}
			seen[n] = true
			if n.Op == Read && (n.Var.Role == Input || n.Var.Role == Target) {
				names = append(names, n.Var.Name)
				names = append(names, n.Var.Columns...)
			}
			for _, arg := range n.Args {
				visit(arg)
			}
		}
		visit(s.Value)
		if len(names) > 1 {
			columns[s.To] = names
		}
	}
	return columns
}
