package ir

import (
	"cmp"
	"slices"

	"github.com/netc/netc/internal/ints"
)

// Map takes a point of a domain to an index of a tensor: one Affine for each of the tensor's axes.
type Map []Affine

// Select returns the map from a domain of the given rank whose result is (i[axes[0]], i[axes[1]], …).
// A negative entry gives the index 0.
func Select(rank int, axes ...int) Map {
	m := make(Map, len(axes))
	steps := make([]int, rank*len(axes))
	for i, axis := range axes {
		m[i].Steps = steps[i*rank : (i+1)*rank : (i+1)*rank]
		if axis >= 0 {
			m[i].Steps[axis] = 1
		}
	}
	return m
}

// Identity returns the map that leaves a point as it is.
func Identity(rank int) Map { return Select(rank, AllAxes(rank)...) }

// Dropping returns the map that leaves some axes out of a point.
func Dropping(rank int, axes ...int) Map { return Select(rank, AxesExcept(rank, axes...)...) }

// AtOrigin returns the map that takes every point to the first element of a tensor with so many axes.
func AtOrigin(rank, axes int) Map { return Select(rank, slices.Repeat([]int{-1}, axes)...) }

// Embed returns the map that puts a point at the given axes of a domain of the given rank, and 0 at the others.
func Embed(rank int, axes []int) Map {
	from := make([]int, rank)
	for axis := range from {
		from[axis] = slices.Index(axes, axis)
	}
	return Select(len(axes), from...)
}

// AllAxes returns 0 to rank-1.
func AllAxes(rank int) []int { return AxesExcept(rank) }

// AxesExcept returns 0 to rank-1 without the given axes.
func AxesExcept(rank int, omit ...int) []int {
	axes := make([]int, 0, rank)
	for axis := range rank {
		if !slices.Contains(omit, axis) {
			axes = append(axes, axis)
		}
	}
	return axes
}

// After returns m∘inner, where inner's domain has the given rank.
func (m Map) After(inner Map, rank int) Map {
	result, steps := make(Map, len(m)), make([]int, rank*len(m))
	for i, a := range m {
		result[i] = a.after(inner, steps[i*rank:(i+1)*rank:(i+1)*rank])
	}
	return result
}

// Equal reports whether the two are the same function.
func (m Map) Equal(other Map) bool { return slices.EqualFunc(m, other, Affine.Equal) }

// Clone returns a copy that shares nothing with m.
func (m Map) Clone() Map {
	clone := slices.Clone(m)
	for i := range clone {
		clone[i].Steps = slices.Clone(clone[i].Steps)
	}
	return clone
}

// Uses reports whether the result depends on an axis of the domain.
func (m Map) Uses(axis int) bool { return m.IndexedBy(axis) >= 0 }

// IndexedBy returns the axis of the tensor that an axis of the domain moves along, or -1.
func (m Map) IndexedBy(axis int) int {
	return slices.IndexFunc(m, func(a Affine) bool { return a.Steps[axis] != 0 })
}

// Used returns the axes of a domain of the given rank that the result depends on.
func (m Map) Used(rank int) []int {
	return slices.DeleteFunc(AllAxes(rank), func(axis int) bool { return !m.Uses(axis) })
}

// Within returns m with no step along the axes of the domain that have only the index 0.
// Graphs keep maps in this form, so that equal functions compare equal.
func (m Map) Within(domain Shape) Map {
	trimmed, shared := m, true
	for axis, dim := range domain {
		if dim.IsUnit() && m.Uses(axis) {
			if shared {
				trimmed, shared = m.Clone(), false
			}
			for _, a := range trimmed {
				a.Steps[axis] = 0
			}
		}
	}
	return trimmed
}

// IsIdentity reports whether m takes every point of domain to the same point of an equal shape.
func (m Map) IsIdentity(domain, shape Shape) bool {
	return domain.Equal(shape) && m.Equal(Identity(len(domain)).Within(domain))
}

// Parallels reports whether two maps are a constant distance apart.
func (m Map) Parallels(other Map) bool {
	return slices.EqualFunc(m, other, func(a, b Affine) bool { return slices.Equal(a.Steps, b.Steps) })
}

// OnlyShifts reports whether m adds a constant to each point of the domain.
func (m Map) OnlyShifts(domain Shape) bool { return m.Parallels(Identity(len(domain)).Within(domain)) }

// Overlaps reports whether two points that differ along an axis that m uses may share an index,
// as the windows of a convolution do.
func (m Map) Overlaps(domain Shape) bool {
	for _, a := range m {
		axes := a.Axes()
		slices.SortFunc(axes, func(i, j int) int { return cmp.Compare(ints.Abs(a.Steps[i]), ints.Abs(a.Steps[j])) })
		reach := 0
		for _, axis := range axes {
			if ints.Abs(a.Steps[axis]) <= reach {
				return true
			}
			reach += ints.Abs(a.Steps[axis]) * (domain[axis].Size - 1)
		}
	}
	return false
}

// Tiles reports whether the axes that m uses reach each element of shape exactly once.
func (m Map) Tiles(domain, shape Shape) bool {
	return !m.Overlaps(domain) && domain.Pick(m.Used(len(domain))).Len() == shape.Len() && m.Follows(domain, shape)
}

// Follows reports whether m, if it fills the axes of shape at their bounds, fills them at every length.
func (m Map) Follows(domain, shape Shape) bool {
	for i, a := range m {
		reached := domain.Pick(a.Axes()).Count()
		if (shape[i].Varies() || reached.Varies()) && reached != shape[i] {
			return false
		}
	}
	return true
}

// Repeats reports whether some element is reached from more than one point of the domain.
func (m Map) Repeats(domain Shape) bool {
	for axis, dim := range domain {
		if !dim.IsUnit() && !m.Uses(axis) {
			return true
		}
	}
	return m.Overlaps(domain)
}

// Inverse returns the map from shape back to the axes of domain that m uses, with 0 for the others.
// It exists when m only selects axes and reaches all of shape.
func (m Map) Inverse(domain, shape Shape) (Map, bool) {
	back := slices.Repeat([]int{-1}, len(domain))
	for i, a := range m {
		if shape[i].IsUnit() {
			continue
		}
		axis, ok := a.Plain()
		if !ok || domain[axis] != shape[i] || back[axis] >= 0 {
			return nil, false
		}
		back[axis] = i
	}
	return Select(len(shape), back...), true
}
