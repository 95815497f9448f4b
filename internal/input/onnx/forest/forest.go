// Package forest lays decision trees out as the tables that the library's bin_numbers and walk_trees read.
//
// Every test becomes one comparison of two small integers: a feature's bin against a node's rank. The nodes lie in
// slots, where the two children of a node are neighbours, and a leaf leads to itself.
package forest

import (
	"cmp"
	"errors"
	"slices"
)

// Node is a leaf, or tests a feature. Several nodes of one tree may share a child.
type Node struct {
	Test      Test
	Feature   int
	Threshold float32
	Members   []float32
	Yes, No   int // indices of nodes

	MissingIsYes bool
}

// Test says when a node leads to Yes.
type Test uint8

// The tests.
const (
	Leaf   Test = iota
	AtMost      // the feature is not above Threshold
	Among       // it is one of Members
)

// Layout is a forest as tables.
type Layout struct {
	Columns []Column
	Slots   []Slot
	Trees   []Tree // the deepest first
}

// Column is a feature, as those nodes see it that send its missing values the same way.
type Column struct {
	Feature       int
	MissingIsHigh bool
	Edges         []float32 // in rising order
}

// Slot is one way to reach a node. A walk goes on by Jump slots, and by one more if the column is above its edge Rank.
type Slot struct {
	Node, Tree         int
	Column, Rank, Jump int

	level int // the most steps that it takes to get here
}

// Tree says which slot a walk starts at, and the most steps that it takes.
type Tree struct{ Root, Depth int }

// Lay returns the tables of the trees that have the given roots. They grow in proportion to the nodes and their members.
func Lay(nodes []Node, roots []int) (*Layout, error) {
	nodes = withoutSets(nodes, roots)
	l := &Layout{}
	w := walker{nodes: nodes, owner: make([]int, len(nodes)), parents: make([]int, len(nodes)), children: make([]int, len(nodes))}
	for _, root := range roots {
		if err := w.lay(l, root); err != nil {
			return nil, err
		}
	}
	l.sortTrees()
	l.rank(nodes)
	l.interleave()
	return l, nil
}

// sortTrees puts the deepest first, and tells each slot its tree. Those of one tree are still together, behind its root.
func (l *Layout) sortTrees() {
	slices.SortStableFunc(l.Trees, func(a, b Tree) int { return cmp.Compare(b.Depth, a.Depth) })
	for i, tree := range l.Trees {
		l.Slots[tree.Root].Tree = i
	}
	for at, slot := range l.Slots {
		if slot.level > 0 {
			l.Slots[at].Tree = l.Slots[at-1].Tree
		}
	}
}

// Farthest returns the longest jump.
func (l *Layout) Farthest() int {
	return slices.MaxFunc(l.Slots, func(a, b Slot) int { return a.Jump - b.Jump }).Jump
}

// MostEdges returns the greatest number of edges that a column has. It is the rank of a leaf, since no bin is above it.
func (l *Layout) MostEdges() int {
	return len(slices.MaxFunc(l.Columns, func(a, b Column) int { return len(a.Edges) - len(b.Edges) }).Edges)
}

// walker holds facts about each node.
type walker struct {
	nodes    []Node
	owner    []int // the number of its tree, from 1
	parents  []int // that have no slots for their children yet
	children []int // the first of its two slots
}

// lay adds a tree. A node's children get their slots after all that lead to it, so every jump goes forward.
func (w walker) lay(l *Layout, root int) error {
	branches, err := w.claim(root, len(l.Trees)+1)
	if err != nil {
		return err
	}
	tree := Tree{Root: len(l.Slots)}
	l.Slots = append(l.Slots, Slot{Node: root})
	for level := w.ready(nil, root); len(level) > 0; tree.Depth++ {
		var next []int
		for _, i := range level {
			w.children[i] = len(l.Slots)
			for _, child := range []int{w.nodes[i].Yes, w.nodes[i].No} {
				l.Slots = append(l.Slots, Slot{Node: child, level: tree.Depth + 1})
				w.parents[child]--
				next = w.ready(next, child)
			}
		}
		branches -= len(level)
		level = next
	}
	if branches > 0 {
		return errors.New("a tree has a cycle")
	}
	for at := tree.Root; at < len(l.Slots); at++ {
		if slot := &l.Slots[at]; w.nodes[slot.Node].Test != Leaf {
			slot.Jump = w.children[slot.Node] - at
		}
	}
	l.Trees = append(l.Trees, tree)
	return nil
}

// ready appends a node if it is a branch that waits for no parent.
func (w walker) ready(level []int, i int) []int {
	if w.nodes[i].Test == Leaf || w.parents[i] > 0 {
		return level
	}
	return append(level, i)
}

// claim marks a tree's branches as its own, counts their parents, and returns how many it has.
func (w walker) claim(root, tree int) (branches int, err error) {
	for stack := []int{root}; len(stack) > 0; {
		i := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch n := w.nodes[i]; {
		case n.Test == Leaf, w.owner[i] == tree:
		case w.owner[i] != 0:
			return 0, errors.New("two trees share a branch")
		default:
			w.owner[i] = tree
			w.parents[n.Yes]++
			w.parents[n.No]++
			branches++
			stack = append(stack, n.Yes, n.No)
		}
	}
	return branches, nil
}

// rank collects the thresholds of each column, and gives each slot the place of its own among them.
func (l *Layout) rank(nodes []Node) {
	type key struct {
		feature      int
		missingIsYes bool
	}
	numbers := map[key]int{}
	for at, slot := range l.Slots {
		n := nodes[slot.Node]
		if n.Test == Leaf {
			continue
		}
		k := key{n.Feature, n.MissingIsYes}
		if _, known := numbers[k]; !known {
			numbers[k] = len(l.Columns)
			l.Columns = append(l.Columns, Column{Feature: n.Feature, MissingIsHigh: !n.MissingIsYes})
		}
		l.Slots[at].Column = numbers[k]
		column := &l.Columns[numbers[k]]
		column.Edges = append(column.Edges, n.Threshold)
	}
	if l.Columns == nil {
		l.Columns = []Column{{Edges: []float32{0}}} // for the leaves to look at
	}
	for i, column := range l.Columns {
		l.Columns[i].Edges = distinct(column.Edges)
	}
	most := l.MostEdges()
	for at, slot := range l.Slots {
		l.Slots[at].Rank = most
		if n := nodes[slot.Node]; n.Test != Leaf {
			l.Slots[at].Rank, _ = slices.BinarySearch(l.Columns[slot.Column].Edges, n.Threshold)
		}
	}
}

func distinct(numbers []float32) []float32 {
	return slices.Compact(slices.Sorted(slices.Values(numbers)))
}
