package term

import "github.com/netc/netc/ir"

// opExample is the position of an example in its batch. Models count through the batch in order to index each example
// by its own position, which cancels; a net has no such number, so Print refuses it if it is left.
const opExample = "example"

// Example returns the position of an example in its batch, as a vector of one element.
func (b *Builder) Example() *Term { return b.add(Term{op: opExample, Shape: ir.Dims(1)}, nil) }

// LessExample returns x - stride · Example, if x is plainly such a sum, and otherwise nil.
func (x *Term) LessExample(stride ir.Dim) *Term {
	const deepest = 16
	return x.lessExample(stride, deepest)
}

func (x *Term) lessExample(stride ir.Dim, depth int) *Term {
	if depth == 0 {
		return nil
	}
	if x.isConversion() {
		return x.operand(0).lessExample(stride, depth-1)
	}
	switch x.op {
	case opExample:
		if stride.IsUnit() {
			return x.b.Scalar(0).Broadcast(x.Shape)
		}
	case "*":
		if factor := x.operand(1).values; factor.count == 1 {
			if size, ok := x.b.Size(factor.at(0)); ok && size == (Size{Dim: stride}) {
				if rest := x.operand(0).lessExample(ir.Dim{Size: 1}, depth-1); rest != nil && rest.Is(0) {
					return rest.Broadcast(x.Shape)
				}
			}
		}
	case "+":
		for i := range 2 {
			if rest := x.operand(i).lessExample(stride, depth-1); rest != nil {
				return x.operand(1-i).Apply("+", rest)
			}
		}
	case "reshape", "broadcast", "transpose":
		if rest := x.operand(0).lessExample(stride, depth-1); rest != nil {
			return x.moved(rest)
		}
	}
	return nil
}
