package ir

import (
	"fmt"
	"slices"
)

// CheckSuccessor returns an error unless the weights that m has learnt mean the same in next. They do if next still
// computes the loss and the statistics that they were fitted by, and if each weight that it predicts with takes part
// in a result of m that it still computes. How the weights were reached plays no part, and nor do further outputs.
func (m *Model) CheckSuccessor(next *Model) error {
	before, after := Reachable(m.results()...), Reachable(next.results()...)
	classes := equivalenceOf(before, after)
	within := func(nodes []*Node) func(*Node) bool {
		present := map[int]bool{}
		for _, n := range nodes {
			present[classes[n]] = true
		}
		return func(n *Node) bool { return present[classes[n]] }
	}
	isKept := within(after)
	changed := func(root *Node) error {
		nodes := Reachable(root)
		first := slices.IndexFunc(nodes, func(n *Node) bool { return !isKept(n) })
		if first < 0 || nodes[first].Origin.Text == "" {
			return fmt.Errorf("`%s` is used otherwise", root.Origin.Text)
		}
		return fmt.Errorf("`%s` has changed", nodes[first].Origin.Text)
	}

	if m.Loss != nil && next.Loss != nil && !within(Reachable(next.Loss))(m.Loss) {
		return changed(m.Loss)
	}
	for _, s := range m.Statistics {
		isSame := func(t Statistic) bool { return t.To.Name == s.To.Name && classes[t.Value] == classes[s.Value] }
		if !slices.ContainsFunc(next.Statistics, isSame) {
			return fmt.Errorf("the statistic %s measures something else", s.To.Name)
		}
	}
	kept := slices.DeleteFunc(m.results(), func(n *Node) bool { return !isKept(n) })
	isVouchedFor := within(Reachable(kept...))
	for _, n := range Reachable(next.predictions()...) {
		if n.Op == Read && n.Var.Role == Parameter && !isVouchedFor(n) {
			return fmt.Errorf("%s is used otherwise", n.Var.Name)
		}
	}
	return nil
}

// predictions returns the outputs of the net and of its entries.
func (m *Model) predictions() []*Node {
	all := Program{{Assigns: m.Outputs}}
	for _, e := range m.Entries {
		all = append(all, Stage{Assigns: e.Outputs})
	}
	return all.Roots()
}

// results returns all that a model computes in prediction mode.
func (m *Model) results() []*Node {
	all := m.predictions()
	if m.Loss != nil {
		all = append(all, m.Loss)
	}
	for _, s := range m.Statistics {
		all = append(all, s.Value)
	}
	return all
}
