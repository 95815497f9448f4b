package ir

import "fmt"

// This file holds what a model records of its source only so that it can be shown.

// Origin is the statement that a node comes from.
type Origin struct {
	File         string
	Line, Column int
	Text         string     // the statement, on one line
	Derived      bool       // the node belongs to the statement's gradient
	Call         *Call      // the layer that the statement was in the middle of, if any
	Inner        *Statement // the innermost statement of a layer that is not the library's, if it was in one
}

// Statement is one run of a statement in a layer.
type Statement struct {
	Text    string
	Assigns bool         // it starts with the name that it assigns
	Prefix  fmt.Stringer // of the names of the layer's weights, which is known once the whole net is
}

// Label returns the innermost statement, with its prefix.
func (o Origin) Label() string {
	if o.Inner == nil {
		return o.Text
	}
	switch prefix := o.Inner.Prefix.String(); {
	case prefix == "":
		return o.Inner.Text
	case o.Inner.Assigns:
		return prefix + "." + o.Inner.Text
	default:
		return prefix + ": " + o.Inner.Text
	}
}

// Outer returns the origin without its inner statement.
func (o Origin) Outer() Origin {
	o.Inner = nil
	return o
}

// Call is one call of a layer. Within a call of the library, further calls are not told apart.
type Call struct {
	Layer     string
	IsLibrary bool
}

// Cell is one element of a vector that each example has. The zero value is the constant neuron.
type Cell struct {
	Vector *Node
	Offset int
}

// Neuron is one that the source declares by a neurons statement.
type Neuron struct {
	Cell             // its value, in prediction mode
	Name, Activation string
	Sources          []Cell
	Origin           Origin // of the nodes that add up its edges
}
