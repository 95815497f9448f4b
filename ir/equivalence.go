package ir

import (
	"cmp"
	"fmt"
	"slices"
)

// equivalence numbers the nodes of several graphs, so that those which compute the same have the same number.
type equivalence map[*Node]int

// equivalenceOf starts by ignoring the edges that close loops, and then splits classes until those edges agree too.
func equivalenceOf(graphs ...[]*Node) equivalence {
	nodes := slices.Concat(graphs...)
	forms := numbering{}
	classes := equivalence{}
	for _, n := range nodes {
		if n.isIdentity() {
			classes[n] = classes[n.Args[0]]
		} else {
			classes[n] = forms.of(n.form())
		}
	}
	for count := 0; ; {
		signatures := numbering{}
		refined := equivalence{}
		for _, n := range nodes {
			if n.isIdentity() {
				refined[n] = refined[n.Args[0]]
				continue
			}
			args := make([]int, len(n.Args))
			for i, arg := range n.Args {
				args[i] = refined[arg]
			}
			if n.Op == Add || n.Op == Mul {
				slices.Sort(args)
			}
			refined[n] = signatures.of(fmt.Sprint(classes[n], args, classes[n.Next]))
		}
		if len(signatures) == count {
			return refined
		}
		classes, count = refined, len(signatures)
	}
}

// isIdentity reports whether a node only says how to differentiate its first argument.
func (n *Node) isIdentity() bool { return n.Op == StopGradient || n.Op == WithGradient }

// numbering gives each text a number, from 1.
type numbering map[string]int

func (numbers numbering) of(text string) int {
	if numbers[text] == 0 {
		numbers[text] = len(numbers) + 1
	}
	return numbers[text]
}

// form spells what a node does to its arguments, whatever the bounds of its run-time lengths.
func (n *Node) form() string {
	bare := *n
	bare.ID, bare.Number, bare.Origin = 0, 0, Origin{}
	bare.Args, bare.Next, bare.Var = nil, nil, nil
	bare.Shape = n.Shape.unbounded()
	bare.Domain = n.Domain.unbounded()
	if n.Var == nil {
		return fmt.Sprintf("%#v", bare)
	}
	return fmt.Sprintf("%#v %s", bare, n.Var.identity())
}

func (s Shape) unbounded() (free Shape) {
	for _, dim := range s {
		if dim.Varies() {
			dim.Size = 0
		}
		free = append(free, dim)
	}
	return free
}

// identity spells where a variable's values come from.
func (v *Variable) identity() string {
	switch v.Role {
	case Table:
		return fmt.Sprint("table ", v.Values)
	case Input, Target:
		if v.Text != nil {
			return fmt.Sprintf("data %q %q %v", cmp.Or(v.Column, v.Name), v.Text.Pair, v.Text)
		}
		if v.Raw.Kind != "" || v.HasWindow() {
			return fmt.Sprintf("data %q %q %q %v %v", cmp.Or(v.Column, v.Name), v.Columns, v.Names, v.Raw, v.At)
		}
		if v.Audio != nil {
			return fmt.Sprintf("data %q %v", cmp.Or(v.Column, v.Name), v.Audio)
		}
		if v.Columns != nil {
			return fmt.Sprintf("data %q %q", v.Columns, v.Names)
		}
		return fmt.Sprintf("data %q %q %v", cmp.Or(v.Column, v.Name), v.Names, v.Image)
	}
	return fmt.Sprintf("%q", v.Name)
}
