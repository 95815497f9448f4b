package shapes

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
)

// Free is the size that Reshape works out.
var Free = ir.Dim{Size: -1}

// Regrouping is some neighbouring axes that a reshape turns into others.
type Regrouping struct {
	From, To ir.Shape
	Size     ir.Dim // of either, as one axis
}

// Reshape returns the shape that is asked for, of which one size may be Free, if it can hold the elements of another.
// The regroupings leave out the axes of length 1.
func (l *Lengths) Reshape(from, asked ir.Shape) (ir.Shape, []Regrouping) {
	to, free := asked, slices.Index(asked, Free)
	if free >= 0 {
		to = asked.With(free, 1)
	}
	Check(to)
	if free >= 0 {
		to[free] = l.remainder(from, to)
	}
	if Volume(to) == Volume(from) {
		if runs, ok := l.regroup(WithoutUnits(from), WithoutUnits(to)); ok {
			return to, runs
		}
	}
	if from.Varies() || to.Varies() {
		panic(fault.Newf("%s cannot become %s at every length", Format(from), Format(asked)))
	}
	panic(fault.Newf("the %d elements of %s do not fill %s", from.Len(), Format(from), Format(asked)))
}

// WithoutUnits returns the axes that may be longer than 1.
func WithoutUnits(dims ir.Shape) ir.Shape { return dims.Pick(dims.NonUnitAxes()) }

// Area returns the number of elements of a shape as a size.
func (l *Lengths) Area(dims ir.Shape) ir.Dim {
	area := ir.Dim{Size: 1}
	for _, d := range dims {
		if area.Varies() && d.Varies() {
			l.RefuseFound(area, "merge with another length")
			l.RefuseFound(d, "merge with another length")
		}
		var ok bool
		if area, ok = l.Declared.Product(area, d); !ok {
			panic(tooMany())
		}
	}
	return area
}

// remainder returns the size that Free stands for, if any size fits.
func (l *Lengths) remainder(whole, others ir.Shape) ir.Dim {
	unmatched := slices.DeleteFunc(slices.Clone(whole), func(d ir.Dim) bool { return !d.Varies() })
	fixed, taken := whole.Len()/unmatched.Len(), 1
	for _, d := range others {
		if i := slices.Index(unmatched, d); i >= 0 {
			unmatched = slices.Delete(unmatched, i, i+1)
			continue
		}
		taken *= d.Size
		if d.Varies() {
			return ir.Dim{Size: whole.Len() / others.Len()}
		}
	}
	size, _ := l.Area(append(unmatched, ir.Dim{Size: fixed})).Over(taken)
	return size
}

// regroup matches the shortest runs of two shapes that are equally large at the bounds. Each must be so at every length.
func (l *Lengths) regroup(from, to ir.Shape) (runs []Regrouping, ok bool) {
	for len(from) > 0 && len(to) > 0 {
		i, j := 1, 1
		for from[:i].Len() != to[:j].Len() {
			if from[:i].Len() < to[:j].Len() {
				i++
			} else {
				j++
			}
		}
		size := l.Area(from[:i])
		if size != l.Area(to[:j]) {
			return nil, false
		}
		if from[1:i].Varies() || to[1:j].Varies() {
			l.RefuseFound(size, "merge with an earlier axis")
		}
		runs = append(runs, Regrouping{from[:i], to[:j], size})
		from, to = from[i:], to[j:]
	}
	return runs, len(from) == len(to)
}
