package onnx

import "slices"

// with returns a copy of a list in which one item is another.
func with[T any](list []T, i int, item T) []T {
	changed := slices.Clone(list)
	changed[i] = item
	return changed
}

// filter returns the items that keep accepts.
func filter[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}

// each returns f of every item.
func each[From, To any](list []From, f func(From) To) []To {
	mapped := make([]To, len(list))
	for i, item := range list {
		mapped[i] = f(item)
	}
	return mapped
}

type number interface {
	int | int32 | int64 | float32 | float64
}

func convert[To, From number](list []From) []To { return each(list, func(x From) To { return To(x) }) }

// singly makes a group of each axis.
func singly(axes []int) [][]int { return each(axes, func(axis int) []int { return []int{axis} }) }

// without returns the axes that are not omitted.
func without(axes, omitted []int) []int {
	return filter(axes, func(axis int) bool { return !slices.Contains(omitted, axis) })
}
