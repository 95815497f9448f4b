package ir

import "slices"

// Meaning is the weights that have learnt what the values of an input or a target stand for:
// the first layers to read it and, for a target, the last layers of what the loss compares it with.
type Meaning struct {
	Of      *Variable
	Weights []*Variable
}

// Meanings returns a Meaning for each target, and each input with named classes, that has such weights.
func (m *Model) Meanings() (meanings []Meaning) {
	nodes := Reachable(append(Program{{Assigns: m.Outputs}}.Roots(), m.Loss)...)
	roles := map[*Node]roleSet{}
	for _, n := range nodes {
		if n.Op == Read {
			roles[n] = 1 << n.Var.Role
		}
		for _, arg := range n.Args {
			roles[n] |= roles[arg]
		}
	}
	for _, v := range slices.Concat(m.Inputs, m.Targets) {
		if v.Role == Input && v.Names == nil {
			continue
		}
		s := meaningSearch{roles, map[*Node]bool{}, map[*Variable]bool{}}
		s.forward(v, nodes)
		if weights := slices.DeleteFunc(slices.Clone(m.Weights), func(w *Variable) bool { return !s.found[w] }); len(weights) > 0 {
			meanings = append(meanings, Meaning{v, weights})
		}
	}
	return meanings
}

// roleSet has a bit for the role of each variable that a node depends on.
type roleSet uint

func (r roleSet) has(role Role) bool { return r&(1<<role) != 0 }
func (r roleSet) hasData() bool      { return r.has(Input) || r.has(Target) }

type meaningSearch struct {
	roles map[*Node]roleSet
	seen  map[*Node]bool
	found map[*Variable]bool
}

// isLayer reports whether a node applies weights in a way that gives its result a new meaning.
func (s meaningSearch) isLayer(n *Node) bool {
	return (n.Op == Contract || n.Op == Gather) &&
		slices.ContainsFunc(n.Args, func(arg *Node) bool { return s.roles[arg].has(Parameter) && !s.roles[arg].hasData() })
}

// forward follows each example's value of a variable up to the first layers.
func (s meaningSearch) forward(v *Variable, nodes []*Node) {
	carries := map[*Node]bool{}
	for _, n := range nodes {
		if n.Var != v && !(n.Shape.HasBatch() && slices.ContainsFunc(n.Args, func(arg *Node) bool { return carries[arg] })) {
			continue
		}
		carries[n] = !s.isLayer(n)
		for _, arg := range n.Args {
			if roles := s.roles[arg]; !roles.hasData() || v.Role == Target && !roles.has(Target) {
				s.backward(arg)
			}
		}
	}
}

// backward finds the weights of a value, back to its last layers.
func (s meaningSearch) backward(n *Node) {
	if s.seen[n] {
		return
	}
	if s.seen[n] = true; n.Op == Read {
		s.found[n.Var] = true
	}
	for _, arg := range n.Args {
		if !s.roles[arg].hasData() || !s.isLayer(n) {
			s.backward(arg)
		}
	}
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
			if seen[n] = true; n.Op == Read && (n.Var.Role == Input || n.Var.Role == Target) {
				names = append(names, n.Var.Name)
			}
			for _, arg := range n.Args {
				visit(arg)
			}
		}
		if visit(s.Value); len(names) > 1 {
			columns[s.To] = names
		}
	}
	return columns
}
