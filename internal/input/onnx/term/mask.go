package term

import (
	"slices"

	"github.com/netc/netc/ir"
)

// asGoodAsHidden is a bias that leaves a key no share.
const asGoodAsHidden = -1e30

// unmasked takes scores apart into the rest, and a bias that is added to them or that stands for a where.
func (x *Term) unmasked() (scores, bias *Term) {
	if x.op == "+" {
		return x.operand(0), x.operand(1)
	}
	for k := 1; x.op == "where" && k <= 2; k++ {
		if fill, isUniform := x.operand(k).Uniform(); isUniform && fill <= asGoodAsHidden {
			branches := []*Term{x.b.Scalar(0), x.b.Scalar(0)}
			branches[k-1] = x.b.Scalar(fill)
			return x.operand(3 - k), x.operand(0).Apply("where", branches...)
		}
	}
	return x, nil
}

// hidesTheFuture reports whether x is 0 where a key is not after its query, and as good as -inf elsewhere.
func (x *Term) hidesTheFuture(shape ir.Shape) bool {
	const mostChecked = 1 << 24
	if !slices.Equal(longAxes(x.Shape), shape) || !endsInPlane(x.Shape) || x.isComputed() && shape.Len() > mostChecked {
		return false
	}
	if _, known := x.b.isCausal[x]; !known {
		x.b.isCausal[x] = isCausal(x.plane(0), shape)
	}
	return x.b.isCausal[x]
}

func isCausal(bias plane, shape ir.Shape) bool {
	for i := 0; bias != nil && i < shape[0].Size; i++ {
		for j := range shape[1].Size {
			if v := bias(i, j); j > i && !(v <= asGoodAsHidden) || j <= i && v != 0 {
				return false
			}
		}
	}
	return bias != nil
}

// plane gives the elements of a matrix, or of a row or a column that is broadcast to one.
type plane func(row, column int) float64

func longAxes(shape ir.Shape) ir.Shape { return shape.Pick(shape.NonUnitAxes()) }

func endsInPlane(shape ir.Shape) bool { return len(longAxes(shape[:max(len(shape)-2, 0)])) == 0 }

// plane returns the elements of x if they follow from their positions alone, whatever the run-time lengths, or else nil.
func (x *Term) plane(depth int) plane {
	const deepest = 8 // which bounds the cost of an element
	if depth > deepest || !endsInPlane(x.Shape) {
		return nil
	}
	switch {
	case x.IsKnown():
		steps := stretchSteps(x.Shape, len(x.Shape)+2)[len(x.Shape):]
		return func(row, column int) float64 { return x.values.at(row*steps[0] + column*steps[1]) }
	case x.counted().op == "positions" && len(x.Shape) == 1 && !x.isMove():
		return func(_, column int) float64 { return float64(column) }
	case x.isCorner(), x.op == "broadcast":
		return x.operand(0).plane(depth + 1)
	case x.op == "reshape":
		return x.reshapedPlane(x.operand(0).plane(depth + 1))
	case functions[x.op] != nil && x.Type == ir.Float:
		return x.appliedPlane(depth)
	}
	return nil
}

// isCorner reports whether x is the first rows and columns of a matrix.
func (x *Term) isCorner() bool {
	isNoPrefix := func(c Cut) bool { return c.Start != ir.Dim{} || c.Step != 1 || c.single }
	return x.op == opSlice && !slices.ContainsFunc(x.cuts, isNoPrefix) && len(longAxes(x.Shape)) == len(longAxes(x.operand(0).Shape))
}

// reshapedPlane serves a reshape that only adds or drops axes of length one, which may turn a row into a column.
func (x *Term) reshapedPlane(from plane) plane {
	switch long := longAxes(x.Shape); {
	case from == nil || !slices.Equal(long, longAxes(x.operand(0).Shape)):
		return nil
	case len(long) != 1:
		return from
	case x.Shape[len(x.Shape)-1].IsUnit():
		return func(row, _ int) float64 { return from(row, row) }
	}
	return func(_, column int) float64 { return from(column, column) }
}

func (x *Term) appliedPlane(depth int) plane {
	operands := make([]plane, len(x.args))
	for k, arg := range x.args {
		if arg.term == nil {
			return nil
		}
		operands[k] = arg.term.plane(depth + 1)
		if operands[k] == nil {
			return nil
		}
	}
	function := functions[x.op]
	elements := make([]float64, len(operands))
	return func(row, column int) float64 {
		for k, operand := range operands {
			elements[k] = operand(row, column)
		}
		return function(elements)
	}
}
