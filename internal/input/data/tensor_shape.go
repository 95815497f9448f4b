package data

import (
	"fmt"
	"slices"

	"github.com/netc/netc/ir"
)

// rowShape returns the shape that each row of a tensor has in the net.
func rowShape(tensor []int, wanted ir.Shape) (shape []int, fits bool) {
	switch {
	case len(tensor) == 0:
		return nil, false
	case wanted.Varies():
		return settle(wanted, tensor[1:])
	}
	return wanted.Sizes(), sameOrder(ir.Dims(tensor[1:]...), wanted)
}

// sameOrder reports whether the elements of one shape can only be read as the other in the order they have.
// [28, 28] fills [784] and [1, 28, 28], but [32, 32, 3] does not fill [3, 32, 32].
func sameOrder(a, b ir.Shape) bool {
	a = slices.DeleteFunc(slices.Clone(a), ir.Dim.IsUnit)
	b = slices.DeleteFunc(slices.Clone(b), ir.Dim.IsUnit)
	return a.Equal(b) || a.Len() == b.Len() && min(len(a), len(b)) == 1
}

// settle returns the sizes of a shape's axes, given those of a row in a file, which may leave out all axes of length 1.
func settle(shape ir.Shape, given []int) (sizes []int, fits bool) {
	skipsUnits := len(given) < len(shape)
	for _, dim := range shape {
		size := 1
		if !skipsUnits || !dim.IsUnit() {
			if len(given) == 0 {
				return nil, false
			}
			size, given = given[0], given[1:]
		}
		if size < 1 || size > dim.Size || size < dim.Size && !dim.Varies() {
			return nil, false
		}
		sizes = append(sizes, size)
	}
	return sizes, len(given) == 0
}

// spell describes the shapes that a variable may have, such as [batch, 1 to 512, 3].
func spell(v *ir.Variable) string {
	text := "[batch"
	for _, dim := range v.Shape.Example() {
		text += ", "
		if dim.Varies() {
			text += "1 to "
		}
		text += fmt.Sprint(dim.Size)
	}
	return text + "]"
}
