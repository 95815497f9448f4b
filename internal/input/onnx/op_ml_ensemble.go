package onnx

import (
	"cmp"
	"math"
	"slices"

	"github.com/netc/netc/internal/input/onnx/forest"
	"github.com/netc/netc/internal/input/onnx/term"
)

// This file reads the trees that the attributes of an ensemble list.

// ensemble is trees whose leaves vote for targets.
type ensemble struct {
	nodes   []forest.Node
	roots   []int
	votes   [][]vote // of each node
	targets int
}

type vote struct {
	target int
	weight float64
}

// mode is how a branch compares, in the order of TreeEnsemble's numbers.
type mode int

const (
	branchAtMost mode = iota
	branchBelow
	branchAtLeast
	branchAbove
	branchEqual
	branchUnequal
	branchMember
	leafMode
)

var modeNames = []string{"BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ", "BRANCH_MEMBER", "LEAF"}

// branches holds the attributes that both forms of ensemble have, with an item for each node.
type branches struct {
	modes      []mode
	features   []int
	thresholds []float64
	missing    []int // 1 where a missing value counts as true
	isDouble   bool  // the model's input is
}

func (n *node) branches(modes []mode, thresholds []float64) branches {
	b := branches{modes, n.ints("nodes_featureids"), thresholds, n.ints("nodes_missing_value_tracks_true"), n.input(0).kind == doubleKind}
	if b.missing == nil {
		b.missing = make([]int, len(modes))
	}
	checkCounts("nodes", len(modes), len(b.features), len(b.thresholds), len(b.missing))
	x := n.features()
	for i, m := range modes {
		switch {
		case m < branchAtMost || m > leafMode:
			panic(term.Refusef("node %d has an unknown mode", i))
		case m != leafMode:
			checkIndex("feature", b.features[i], x.length(x.rank()-1))
		}
	}
	return b
}

// node spells a branch in the two tests that a forest has.
func (b branches) node(i, yes, no int, members []float64) forest.Node {
	m, threshold := b.modes[i], b.thresholds[i]
	n := forest.Node{Test: forest.AtMost, Feature: b.features[i], Threshold: float32(threshold), Yes: yes, No: no}
	n.MissingIsYes = b.missing[i] != 0 || m == branchUnequal
	switch {
	case m == branchMember:
		n.Test = forest.Among
		n.Members = b.exactly(members...)
	case m == branchEqual, m == branchUnequal:
		n.Test = forest.Among
		n.Members = b.exactly(threshold)
	case math.IsNaN(threshold): // no comparison holds
		n.Test = forest.Among
		return n
	case b.exactly(threshold) == nil && float64(n.Threshold) > threshold,
		b.exactly(threshold) != nil && (m == branchBelow || m == branchAtLeast):
		n.Threshold = forest.Below(n.Threshold)
	}
	if m == branchAtLeast || m == branchAbove || m == branchUnequal {
		n.Yes, n.No, n.MissingIsYes = no, yes, !n.MissingIsYes
	}
	return n
}

// exactly returns those of some numbers that an input can equal. One of doubles is rounded, so the numbers are rounded alike.
func (b branches) exactly(numbers ...float64) (held []float32) {
	for _, number := range numbers {
		if float64(float32(number)) == number || b.isDouble && !math.IsNaN(number) {
			held = append(held, float32(number))
		}
	}
	return held
}

// listedEnsemble reads the older operators, which name each node by its tree and a number. The attributes of votes have a prefix.
func (n *node) listedEnsemble(prefix string, targets int) ensemble {
	var modes []mode
	for _, name := range n.attributes["nodes_modes"].GetStrings() {
		modes = append(modes, mode(slices.Index(modeNames, string(name))))
	}
	b := n.branches(modes, n.numbers("nodes_values"))
	trees, numbers := n.integers("nodes_treeids"), n.integers("nodes_nodeids")
	yes, no := n.integers("nodes_truenodeids"), n.integers("nodes_falsenodeids")
	checkCounts("nodes", len(modes), len(trees), len(numbers), len(yes), len(no))

	e := ensemble{nodes: make([]forest.Node, len(modes)), votes: make([][]vote, len(modes)), targets: targets}
	indices := map[int64]map[int64]int{}
	for i, tree := range trees {
		if indices[tree] == nil {
			indices[tree] = map[int64]int{}
			e.roots = append(e.roots, i)
		}
		indices[tree][numbers[i]] = i
	}
	find := func(tree, number int64) int {
		i, ok := indices[tree][number]
		if !ok {
			panic(term.Refusef("tree %d has no node %d", tree, number))
		}
		return i
	}
	for i, m := range modes {
		if m != leafMode {
			e.nodes[i] = b.node(i, find(trees[i], yes[i]), find(trees[i], no[i]), b.thresholds[i:i+1])
		}
	}

	trees, numbers = n.integers(prefix+"_treeids"), n.integers(prefix+"_nodeids")
	votes := e.readVotes(n.ints(prefix+"_ids"), n.numbers(prefix+"_weights"))
	checkCounts("leaves", len(votes), len(trees), len(numbers))
	for k, v := range votes {
		i := find(trees[k], numbers[k])
		e.votes[i] = append(e.votes[i], v)
	}
	return e
}

func (e ensemble) readVotes(targets []int, weights []float64) []vote {
	checkCounts("leaves", len(targets), len(weights))
	votes := make([]vote, len(targets))
	for k, target := range targets {
		votes[k] = vote{checkIndex("target", target, e.targets), weights[k]}
	}
	return votes
}

// indexedEnsemble reads TreeEnsemble, which lists branches and leaves apart. Here the leaves follow the branches.
func (n *node) indexedEnsemble() ensemble {
	var modes []mode
	for _, number := range n.numbers("nodes_modes") {
		modes = append(modes, mode(number))
	}
	b := n.branches(modes, n.numbers("nodes_splits"))
	count := len(modes)
	e := ensemble{roots: n.ints("tree_roots"), votes: make([][]vote, count), targets: n.int("n_targets", 1)}
	for _, v := range e.readVotes(n.ints("leaf_targetids"), n.numbers("leaf_weights")) {
		e.votes = append(e.votes, []vote{v})
	}
	children := func(side string) []int {
		indices := n.ints("nodes_" + side + "nodeids")
		areLeaves := n.ints("nodes_" + side + "leafs")
		checkCounts("nodes", count, len(indices), len(areLeaves))
		for i, index := range indices {
			if areLeaves[i] != 0 {
				indices[i] = count + checkIndex("leaf", index, len(e.votes)-count)
			} else {
				checkIndex("node", index, count)
			}
		}
		return indices
	}
	yes := children("true")
	no := children("false")
	sets := n.numbers("membership_values")
	e.nodes = make([]forest.Node, len(e.votes))
	for i, m := range modes {
		var members []float64
		if m == branchMember { // NaN ends each set
			end := cmp.Or(slices.IndexFunc(sets, math.IsNaN)+1, len(sets))
			members, sets = sets[:end], sets[end:]
		}
		e.nodes[i] = b.node(i, yes[i], no[i], members)
	}
	for _, root := range e.roots {
		checkIndex("node", root, count)
	}
	return e
}

// checkCounts refuses attributes that should have an item for each of the same things, but do not.
func checkCounts(things string, counts ...int) {
	if least, most := slices.Min(counts), slices.Max(counts); least != most {
		panic(term.Refusef("one attribute lists %d %s, and another %d", least, things, most))
	}
}

func checkIndex(thing string, index, count int) int {
	if index < 0 || index >= count {
		panic(term.Refusef("it names %s %d, but there are %d", thing, index, count))
	}
	return index
}
