package ir

import (
	"fmt"
	"strings"
)

// String describes the node on one line, with v and an ID for each argument.
func (n *Node) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "v%d %s%s = %s", n.ID, n.Type, n.Shape, n.Op)
	for _, arg := range n.Args {
		fmt.Fprintf(&b, " v%d", arg.ID)
	}
	switch n.Op {
	case Const, Place, Suppress:
		fmt.Fprintf(&b, " %g", n.Value)
	case Read:
		fmt.Fprintf(&b, " %q", n.Var.Name)
	case Gather, Scatter:
		fmt.Fprintf(&b, " along %d", n.Axis)
	case Arrange, Copy, Pack:
		fmt.Fprintf(&b, " along %d", n.Axis)
	case Store:
		fmt.Fprintf(&b, " into %q", n.Var.Name)
	case Append:
		fmt.Fprintf(&b, " to %q along %d", n.Var.Name, n.Axis)
	case Previous:
		fmt.Fprintf(&b, " along %d, reversed %t, of v%d", n.Axis, n.Reversed, n.Next.ID)
	case Contract:
		if n.IsPaired {
			b.WriteString(" in pairs")
		}
		fmt.Fprintf(&b, " over %s", n.Domain)
	}
	for _, m := range n.Maps {
		fmt.Fprintf(&b, " %v", m)
	}
	return b.String()
}

// String lists the nodes and then the assignments.
func (p Program) String() string {
	var b strings.Builder
	for _, n := range p.Nodes() {
		fmt.Fprintf(&b, "\t%s\n", n)
	}
	for _, stage := range p {
		for _, assign := range stage.Assigns {
			fmt.Fprintf(&b, "\t%s: %q ← v%d\n", stage.Name, assign.To.Name, assign.Value.ID)
		}
	}
	return b.String()
}
