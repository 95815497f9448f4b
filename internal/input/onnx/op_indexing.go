package onnx

import (
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

func gather(n *node) tensor {
	x, indices := n.input(0), n.input(1)
	axis := x.axis(n.int("axis", 0))
	if x.batch().axis == axis {
		indices = withinExample(x, axis, indices)
		x = x.alone()
	}
	return x.take(axis, indices)
}

// take replaces an axis of t by those of indices.
func (t tensor) take(axis int, indices tensor) tensor {
	from := t.along(axis)
	by := indices.ending()
	result := frame{rank: t.rank() - 1 + indices.rank()}
	checkRank(result.rank)
	moved := func(a int) int {
		if a > axis {
			return a - 1 + indices.rank()
		}
		return a
	}
	for _, a := range from.order {
		if a != axis {
			result.order = append(result.order, moved(a))
			continue
		}
		for _, inner := range by.order {
			result.order = append(result.order, axis+inner)
		}
	}
	result.batch = from.batch.at(moved(from.batch.axis)).join(by.batch.at(axis + by.batch.axis))
	return result.tensor(t.in(from).Take(from.at(axis), indices.in(by)), t.kind)
}

// fromStart resolves the indices that count from the end of an axis.
func fromStart(indices tensor, length int) tensor {
	return indices.apply("+", indices.by("<", 0).by("*", float64(length)))
}

// wrappedIndices is fromStart, but makes those out of range -1.
func wrappedIndices(indices tensor, length int) tensor {
	indices = fromStart(indices, length)
	return indices.by("<", float64(length)).where(indices.by("maximum", -1), indices.scalar(-1))
}

// pick is take for a result with t's rank: along one axis, each element has an index of its own.
func (t tensor) pick(axis int, indices tensor) tensor {
	t.checkAlong(axis)
	if indices.rank() != t.rank() {
		panic(term.Refusef("the indices %s do not suit the shape %s", indices, t))
	}
	for a := range t.rank() {
		if a != axis && indices.size(a) != t.size(a) {
			t = t.run(a, 0, indices.length(a))
		}
	}
	f := indices.frame(axis)
	f.batch = f.batch.join(t.batch())
	x, at := t.in(f), indices.in(f)
	return f.tensor(x.Call("take_along", at.Shape, term.Operand("", at), term.Int("axis", f.at(axis))), t.kind)
}

func gatherElements(n *node) tensor {
	return n.input(0).pick(n.input(0).axis(n.int("axis", 0)), n.input(1))
}

// rowNumbers merges the axes of x that some coordinates address, from first on, and numbers the rows that they name.
// A row that is out of range gets a number that is.
func rowNumbers(x tensor, at []tensor, first int) (rows, numbers tensor) {
	rows = x.merge(first, first+len(at))
	// An axis of length 1 adds nothing, if its coordinate is known to be 0.
	for len(at) > 1 && x.size(first) == term.Fixed(1) && at[0].isAll(0) {
		x = x.squeeze(first)
		at = at[1:]
	}
	if len(at) == 1 {
		return rows, at[0]
	}
	total := rows.length(first)
	numbers, least := at[0].scalar(0), at[0].scalar(0)
	for k, coordinate := range at {
		index := wrappedIndices(coordinate, x.length(first+k))
		numbers = numbers.by("*", float64(x.length(first+k))).apply("+", index)
		least = least.apply("minimum", index)
	}
	return rows, least.by("<", 0).where(numbers.scalar(float64(total)), numbers)
}

func gatherND(n *node) tensor {
	shared := max(n.int("batch_dims", 0), 0)
	x := n.input(0)
	at := coordinates(x, n.ranked(1, 1), shared)
	if shared == 0 {
		rows, numbers := rowNumbers(addressed(x, len(at)), at, 0)
		return rows.take(0, numbers)
	}
	rows, numbers := rowNumbers(x, at, shared)
	shape := slices.Concat(numbers.shape(), rows.shape()[shared+1:])
	numbers = numbers.merge(shared, numbers.rank())
	numbers = numbers.unsqueeze(ir.AllAxes(rows.rank())[shared+1:]...)
	return rows.pick(shared, numbers.expand(slices.Replace(rows.shape(), shared, shared+1, numbers.size(shared)))).reshape(shape)
}

func scatterND(n *node) tensor {
	x := n.input(0)
	updates := n.input(2)
	reduction := n.text("reduction", "none")
	at := coordinates(x, n.ranked(1, 1), 0)
	if batch := x.batch(); batch != unbatched && batch.axis < len(at) {
		at[0].batch().checkAgainst(updates.batch())
		for k := range at {
			at[k] = at[k].alone()
		}
		return scatterRows(x.alone(), at, updates.alone(), reduction).batched(batch)
	}
	at[0].checkAlong(at[0].natural().order...)
	return scatterRows(x, at, updates, reduction)
}

func scatterRows(x tensor, at []tensor, updates tensor, reduction string) tensor {
	b := x.base.Builder()
	if starts, counts, ok := box(x, at); ok && reduction == "none" {
		part := updates.reshape(append(fixedSizes(counts...), x.shape()[len(counts):]...))
		starts = append(starts, make([]int, x.rank()-len(starts))...)
		f := x.natural()
		f.batch = f.batch.join(part.batch())
		return f.tensor(x.whole().Overwrite(part.whole(), starts), x.kind)
	}
	rows, numbers := rowNumbers(x, at, 0)
	updates = updates.merge(0, numbers.rank())
	numbers = numbers.merge(0, numbers.rank())
	if numbers.isKnown() && reduction == "none" {
		// Each row of the result is one of x or one of the updates, of which the last wins.
		count := rows.length(0)
		sources := append(b.Elements(ir.Dims(count))[:0], b.Positions(ir.Dim{Size: count}).Values()...)
		for i, row := range wrappedIndices(numbers, count).known("the indices").Values() {
			if row < 0 {
				panic(term.Refusal("an index is out of range"))
			}
			sources[int(row)] = float64(count + i)
		}
		return concat(0, rows, updates).take(0, plain(b.Constant(ir.Dims(count), sources), int64Kind)).reshape(x.shape())
	}
	numbers = numbers.unsqueeze(ir.AllAxes(updates.rank())[1:]...).expand(updates.shape())
	return rows.scatter(0, numbers, updates, reduction).reshape(x.shape())
}

// box returns the first indices and the sizes of the box of x that some coordinates name, if they are known and name one in order.
func box(x tensor, at []tensor) (starts, counts []int, ok bool) {
	stride := at[0].atoms.Len()
	for k, coordinate := range at {
		values := coordinate.whole().Values()
		if !coordinate.isKnown() || len(values) == 0 {
			return nil, nil, false
		}
		start, end := values[0], values[len(values)-1]
		count := int(end-start) + 1
		if !(0 <= start && start <= end && end < float64(x.length(k))) || stride%count != 0 {
			return nil, nil, false
		}
		starts = append(starts, int(start))
		counts = append(counts, count)
		stride /= count
		for i, v := range values {
			if v != start+float64(i/stride%count) {
				return nil, nil, false
			}
		}
	}
	return starts, counts, stride == 1
}

func scatterElements(n *node) tensor {
	x := n.input(0)
	return x.scatter(x.axis(n.int("axis", 0)), n.input(1), n.input(2), n.text("reduction", "none"))
}

// scatter is the inverse of pick: it returns t with updates at their indices along an axis.
func (t tensor) scatter(axis int, indices, updates tensor, reduction string) tensor {
	if !slices.Equal(indices.shape(), updates.shape()) || indices.rank() != t.rank() {
		panic(term.Refusef("the indices %s and the updates %s do not suit the shape %s", indices, updates, t))
	}
	for a := range t.rank() {
		if a != axis && indices.size(a) != t.size(a) {
			count := indices.length(a)
			return concat(a, t.run(a, 0, count).scatter(axis, indices, updates, reduction), t.run(a, count, t.length(a)-count))
		}
	}
	f, terms := align([]tensor{t, indices, updates}, axis)
	return f.tensor(t.typed(terms[0]).Call("put_along", terms[0].Shape, term.Operand("", terms[1]), term.Operand("", terms[2]),
		term.Int("axis", f.at(axis)), term.Text("combine", reduction).Unless(reduction == "none")), t.kind)
}

// coordinates cuts the indices of GatherND or ScatterND along their last axis, which they lose.
func coordinates(x, indices tensor, first int) []tensor {
	last := indices.rank() - 1
	count := indices.length(last)
	if first+count > x.rank() || first > last || count == 0 {
		panic(term.Refusef("the indices %s do not suit the shape %s", indices, x))
	}
	all := make([]tensor, count)
	for k := range all {
		all[k] = indices.run(last, k, 1).squeeze(last)
		if x.batch().axis == first+k {
			all[k] = withinExample(x, first+k, all[k])
		}
	}
	return all
}

// addressed returns x, without its batch if that is among the axes that some coordinates address.
func addressed(x tensor, axes int) tensor {
	if x.batch().axis < axes {
		return x.alone()
	}
	return x
}
