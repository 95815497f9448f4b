package data

import (
	"fmt"

	"github.com/netc/netc/ir"
)

// valueRange is the values that a variable can take.
type valueRange struct {
	integers ir.Type // or Float, for any finite number
	classes  int
}

func rangeOf(v *ir.Variable) valueRange { return valueRange{v.Type, v.Classes} }

// holds is for floats, and for classes that a float holds.
func (r *valueRange) holds(x float32) bool {
	if r.classes == 0 {
		return x-x == 0 // it is NaN for NaN and the infinities
	}
	return 0 <= x && x < float32(r.classes) && x == float32(int32(x))
}

const notFinite = "is not a finite 32-bit number"

// complaint completes a sentence about a value that the range does not hold.
func (r *valueRange) complaint() string {
	switch t := r.integers; {
	case r.classes > 0:
		return fmt.Sprintf("is not a class from 0 to %d", r.classes-1)
	case t.IsInteger():
		return fmt.Sprintf("is no %s, which is a whole number from %s to %s", t, t.Format(t.Least()), t.Format(t.Greatest()))
	}
	return notFinite
}

// refuse explains a value that the range does not hold, which its file spells in some way.
func (r *valueRange) refuse(spelling string, x float32) error {
	if class := int(x); r.classes > 0 && class >= r.classes && float32(class) == x && !mayBeRounded(x) {
		return fmt.Errorf("%s %s; correct the data, or write class(%d) in the net's source and train it again", spelling, r.complaint(), class+1)
	}
	return fmt.Errorf("%s %s", spelling, r.complaint())
}
