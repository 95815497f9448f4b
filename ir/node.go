package ir

import "slices"

// Node is one immutable value. Op says which of the other fields count.
type Node struct {
	ID         int // greater than the IDs of the arguments
	Op         Op
	Type       Type
	Reversed   bool
	Again      bool // it computes a second time what an earlier stage has
	Inline     bool // it decodes weights in the registers of the contraction that reads them
	IsPaired   bool // of a Contract; see Graph.Paired
	PanelWidth uint16
	Number     int32 // of a Placeholder
	Shape      Shape
	Args       []*Node
	Maps       []Map
	Domain     Shape
	Axis       int
	Needs      int
	Value      float64
	Var        *Variable
	Next       *Node // the one edge that may lead to a newer node, and the one field that is set later
	Origin     Origin
}

// Points returns the domain that the node's k'th map starts from.
func (n *Node) Points(k int) Shape {
	switch n.Op {
	case Contract:
		return n.Domain
	case Sum, Scatter, ReduceMax, Place:
		return n.Args[k].Shape
	}
	return n.Shape
}

// GradientArgs returns the nodes that n passes a gradient to. For Sign that gradient is zero.
func (n *Node) GradientArgs() []*Node {
	switch {
	case n.Type != Float, n.Op == StopGradient, n.Op == Floor:
		return nil
	case n.Op == WithGradient:
		_, inputs, _ := n.Declared()
		return inputs
	}
	return n.Args
}

// Target returns the shape that the node's k'th map leads into.
func (n *Node) Target(k int) Shape {
	switch {
	case n.Op == Index:
		return nil
	case n.Op == View, n.Op == Gather, n.Op == Contract && k < 2:
		return n.Args[k].Shape
	}
	return n.Shape
}

// ResultMap returns the map from a reduction's points to its result.
func (n *Node) ResultMap() Map { return n.Maps[len(n.Maps)-1] }

// SummedAxes returns the axes of a contraction's domain along which it adds up its terms.
func (n *Node) SummedAxes() []int {
	return slices.DeleteFunc(n.Domain.NonUnitAxes(), n.ResultMap().Uses)
}

// Is reports whether the node is the given constant.
func (n *Node) Is(value float64) bool { return n.Op == Const && n.Value == value }

// Operand is a tensor and how a contraction's domain indexes it.
type Operand struct {
	*Node
	At Map
}

// Operand returns a contraction's first or second operand.
func (n *Node) Operand(k int) Operand { return Operand{n.Args[k], n.Maps[k]} }

// Declared returns what was given to WithGradient after the value.
func (n *Node) Declared() (cotangent *Node, inputs, gradients []*Node) {
	count := (len(n.Args) - 2) / 2
	return n.Args[1], n.Args[2 : 2+count], n.Args[2+count:]
}

// Sources returns the node's arguments and, for a Previous, its Next.
func (n *Node) Sources() []*Node {
	if n.Next == nil {
		return n.Args
	}
	return append(slices.Clip(n.Args), n.Next)
}

// IsAssignment reports whether n stands for the memory of the variable that it is assigned to.
func (n *Node) IsAssignment() bool { return n.Op == Store }
