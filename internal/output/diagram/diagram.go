// Package diagram writes a directed graph as DOT, or lays it out in ranks and draws it as SVG.
//
// The layout is its own because the libraries that need no cgo embed Graphviz or dagre, with a WebAssembly
// or JavaScript engine to run it, which every user of netc would have to compile.
package diagram

import (
	"bytes"
	"fmt"
	"strings"
)

// Graph is a picture yet to be drawn. Few of its edges, if any, close cycles.
type Graph struct {
	Name      string
	Nodes     []Node
	Edges     []Edge
	OfNeurons bool // it runs from left to right, with round nodes; otherwise downwards, with boxes
}

// Node is some lines of text. The last of several is a remark on the others.
type Node struct {
	Lines []string
	Role  Role
}

// Role chooses the colour of a node.
type Role uint8

// The roles.
const (
	Plain Role = iota
	Input
	Weighted
	Output
)

func (r Role) fill() string { return [...]string{"#f1f3f5", "#d3f0d8", "#d6e6fb", "#fde3c4"}[r] }

// Edge joins two nodes by their positions.
type Edge struct{ From, To int }

// Add appends a node with an edge from each of its sources, and returns its position.
func (g *Graph) Add(n Node, sources ...int) int {
	for _, source := range sources {
		g.Edges = append(g.Edges, Edge{source, len(g.Nodes)})
	}
	g.Nodes = append(g.Nodes, n)
	return len(g.Nodes) - 1
}

// DOT returns the graph in the language of Graphviz.
func (g *Graph) DOT() []byte {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "&", "&amp;").Replace
	direction, shape := "TB", "box"
	if g.OfNeurons {
		direction, shape = "LR", "ellipse"
	}
	var b bytes.Buffer
	fmt.Fprintf(&b, "digraph \"%s\" {\n\trankdir=%s\n", quote(g.Name), direction)
	fmt.Fprintf(&b, "\tnode [shape=%s, style=\"filled,rounded\", fontname=\"monospace\"]\n", shape)
	for i, n := range g.Nodes {
		fmt.Fprintf(&b, "\tn%d [label=\"%s\", fillcolor=\"%s\"]\n", i, quote(strings.Join(n.Lines, "\n")), n.Role.fill())
	}
	for _, e := range g.Edges {
		fmt.Fprintf(&b, "\tn%d -> n%d\n", e.From, e.To)
	}
	b.WriteString("}\n")
	return b.Bytes()
}
