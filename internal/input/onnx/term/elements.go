package term

import (
	"slices"

	"github.com/netc/netc/ir"
)

// elements are those of a constant, in row-major order. The weights of a model are many, and as float64 would take
// twice its file for each way in which they are arranged. So they stay in the file, and moving them changes only how they are found.
type elements struct {
	count int
	list  []float64
	find  func(i int) float64 // serves where there is no list; it gives no open size

	isRepeated bool    // all are one number, so that moving them changes nothing
	coding     *coding // or nil
}

// longestList is the most elements that are listed although they could be found. Shapes and settings have fewer.
const longestList = 1 << 10

func listed(list []float64) elements { return elements{count: len(list), list: list} }

func found(count int, find func(i int) float64) elements {
	e := elements{count: count, find: find}
	if count <= longestList {
		return listed(e.all())
	}
	return e
}

func repeated(count int, value float64) elements {
	return elements{count: count, find: func(int) float64 { return value }, isRepeated: true}
}

func (e elements) isListed() bool { return e.find == nil }

// unlisted returns the same elements in the form that takes no room to repeat.
func (e elements) unlisted() elements {
	if e.isListed() {
		return elements{count: e.count, find: e.at}
	}
	return e
}

func (e elements) at(i int) float64 {
	if e.isListed() {
		return e.list[i]
	}
	return e.find(i)
}

// all returns a list that the caller must not change.
func (e elements) all() []float64 {
	if e.isListed() {
		return e.list
	}
	list := make([]float64, e.count)
	for i := range list {
		list[i] = e.find(i)
	}
	return list
}

func (e elements) contains(matches func(float64) bool) bool {
	for i := range e.count {
		if matches(e.at(i)) {
			return true
		}
	}
	return false
}

func (e elements) areNumbers() bool { return !slices.ContainsFunc(e.list, isOpen) }

// strided returns, for each point of a shape, the element at first + Σ steps[axis]·point[axis].
func (e elements) strided(shape ir.Shape, first int, steps []int) elements {
	move := func(e elements) elements { return e.stridedNumbers(shape, first, steps) }
	moved := move(e)
	moved.coding = e.coding.moved(move)
	return moved
}

func (e elements) stridedNumbers(shape ir.Shape, first int, steps []int) elements {
	if e.isRepeated {
		return repeated(shape.Len(), e.at(0))
	}
	if e.isListed() {
		list := make([]float64, shape.Len())
		for i, at := range (ir.Affine{Offset: first, Steps: steps}).Over(shape) {
			list[i] = e.list[at]
		}
		return listed(list)
	}
	sizes := shape.Sizes()
	return found(shape.Len(), func(i int) float64 {
		at := first
		for axis := len(sizes) - 1; axis > 0; axis-- {
			at += i % sizes[axis] * steps[axis]
			i /= sizes[axis]
		}
		if len(sizes) > 0 {
			at += i * steps[0]
		}
		return e.find(at)
	})
}

// interleaved cuts each part into so many rows, and returns the first row of each, then the second, and so on.
func interleaved(rows int, parts []elements) elements {
	var width int
	ends := make([]int, len(parts)) // within a row of the result
	for k, part := range parts {
		width += part.count / rows
		ends[k] = width
	}
	joined := elements{count: rows * width, find: func(i int) float64 {
		row, column := i/width, i%width
		k, _ := slices.BinarySearch(ends, column+1)
		return parts[k].at((row+1)*(parts[k].count/rows) + column - ends[k])
	}}
	if slices.ContainsFunc(parts, func(part elements) bool { return part.isListed() }) {
		joined = listed(joined.all())
	}
	joined.coding = joinedCoding(rows, parts)
	return joined
}
