package fuse

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/netc/netc/ir"
)

// schedule orders the groups: each as early as it was written, after what it needs, and after
// every reader of a variable that it overwrites. Where that cannot be, the new value waits in scratch memory.
func (f *fuser) schedule() []*Group {
	f.deferSelfOverlaps()
	f.hastenUpdates()
	for {
		f.findDependences()
		order, stuck := f.tryOrder()
		if stuck == nil {
			return order
		}
		for _, r := range stuck.Results {
			if r.Value.IsAssignment() {
				f.deferAssignment(stuck, r.Value)
			}
		}
	}
}

// deferSelfOverlaps keeps a kernel from overwriting a variable that it reads at other indices.
func (f *fuser) deferSelfOverlaps() {
	for _, g := range f.groups {
		for _, r := range g.Results {
			readsOtherPoints := func(rd Read) bool { return rd.Node.Var == r.Value.Var && rd.view != nil }
			if r.Value.IsAssignment() && slices.ContainsFunc(g.Reads, readsOtherPoints) {
				f.deferAssignment(g, r.Value)
			}
		}
	}
}

// deferAssignment makes a group of its own of the copy into a variable.
func (f *fuser) deferAssignment(g *Group, value *ir.Node) {
	late := *value
	late.Args = []*ir.Node{value}
	value.Op, value.Var = ir.Copy, nil
	f.add(f.newGroup(g.Stage), Result{Value: &late}, []Read{{Node: value}})
}

// findDependences sets what each group must follow, and makes it as urgent as the earliest that needs it.
func (f *fuser) findDependences() {
	slices.SortFunc(f.groups, func(a, b *Group) int { return cmp.Compare(a.position, b.position) })
	readers := map[*ir.Variable][]*Group{}
	for _, g := range slices.Backward(f.groups) {
		for _, needed := range g.needs {
			needed.born = min(needed.born, g.born)
		}
		for _, rd := range g.Reads {
			if rd.Node.Op == ir.Read {
				readers[rd.Node.Var] = append(readers[rd.Node.Var], g)
			}
		}
	}

	for _, g := range f.groups {
		g.After = slices.Clone(g.needs)
		for _, r := range g.Results {
			if r.Value.IsAssignment() {
				g.After = append(g.After, readers[r.Value.Var]...)
			}
		}
	}
}

// tryOrder returns an order, or a group whose assignments stand in the way of one.
func (f *fuser) tryOrder() (order []*Group, stuck *Group) {
	waiting, followers := map[*Group]int{}, map[*Group][]*Group{}
	ready := &groupQueue{}
	for _, g := range f.groups {
		for _, other := range g.After {
			if other != g {
				waiting[g]++
				followers[other] = append(followers[other], g)
			}
		}
		if waiting[g] == 0 {
			heap.Push(ready, g)
		}
	}
	for ready.Len() > 0 {
		g := heap.Pop(ready).(*Group)
		order = append(order, g)
		for _, next := range followers[g] {
			waiting[next]--
			if waiting[next] == 0 {
				heap.Push(ready, next)
			}
		}
	}
	if i := slices.IndexFunc(f.groups, func(g *Group) bool { return waiting[g] > 0 }); i >= 0 {
		return nil, f.groups[i]
	}
	return order, nil
}

// groupQueue is a heap with the earliest group on top.
type groupQueue []*Group

func (q groupQueue) Len() int      { return len(q) }
func (q groupQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *groupQueue) Push(g any)   { *q = append(*q, g.(*Group)) }

func (q groupQueue) Less(i, j int) bool {
	a, b := q[i], q[j]
	return cmp.Or(cmp.Compare(a.Stage, b.Stage), cmp.Compare(a.born, b.born), cmp.Compare(a.position, b.position)) < 0
}

func (q *groupQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
