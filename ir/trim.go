package ir

import "slices"

// A length that the net finds, such as a number of detections, differs between the examples of one batch and may be 0.
// Kernels therefore run along such an axis up to its bound. The front end masks the spare elements out of whatever
// combines them, and ends each output with a Trim, by which the runtime leaves them behind.

// IsFound reports whether a size follows from a length that the net finds.
func (l Lengths) IsFound(d Dim) bool { return d.Varies() && l.of(d).IsFound }

// FoundLength returns a length that the net finds.
func FoundLength(name string, bound int) Length {
	return Length{Name: name, Bound: bound, Terms: Dims(bound), IsFound: true}
}

// Trim returns each example of x, cut to its own sizes.
func (g *Graph) Trim(x, sizes *Node) *Node {
	return g.Add(Node{Op: Trim, Type: x.Type, Shape: x.Shape, Args: []*Node{x, sizes}})
}

// Untrimmed returns the outputs whole, followed by the sizes of those that were trimmed.
func Untrimmed(outputs []Assign) []Assign {
	whole := slices.Clone(outputs)
	for i, output := range outputs {
		if output.Value.Op == Trim {
			sizes := output.Value.Args[1]
			whole[i].Value = output.Value.Args[0]
			variable := &Variable{Name: "sizes of " + output.To.Name, Role: Output, Type: Int, Shape: sizes.Shape, Of: output.To}
			whole = append(whole, Assign{variable, sizes})
		}
	}
	return whole
}

// trimmed evaluates a Trim, to only the elements that remain.
func (in *Interpreter) trimmed(n *Node) []float64 {
	whole, shape := in.elements(n.Args[0]), in.concrete(n.Shape.Example())
	sizes, rank := in.Integers(n.Args[1]), len(shape)
	result := []float64{}
	for example := range in.batch {
		kept := make(Shape, rank)
		for axis := range kept {
			kept[axis].Size = int(sizes[example*rank+axis])
		}
		for _, at := range (Affine{Offset: example * shape.Len(), Steps: shape.Strides()}).Over(kept) {
			result = append(result, whole[at])
		}
	}
	return result
}
