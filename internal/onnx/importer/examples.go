package importer

import (
	"slices"

	"github.com/netc/netc/internal/onnx/term"
)

// This file handles x[arange(batch), i], which indexes along the batch but takes from each example only its own.

// alone returns t as it is for a batch of one.
func (t tensor) alone() tensor {
	return t.renumbered(func(atom int) []int {
		return slices.DeleteFunc([]int{atom}, func(a int) bool { return a == batchAtom })
	})
}

// withinExample takes off indices into an axis of x, which leads with the batch, where each example's own part starts.
func withinExample(x tensor, axis int, indices tensor) tensor {
	if batch := x.batch(); batch.outer.IsUnit() && indices.batch() != unbatched {
		if rest := indices.base.LessExample(batch.inner); rest != nil {
			return indices.with(rest)
		}
	}
	x.checkAlong(axis)
	return indices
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
		if all[k] = indices.run(last, k, 1).squeeze(last); x.batch().axis == first+k {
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

// eachExample returns the positions in the batch.
func eachExample(b *term.Builder, k kind) tensor { return plain(b.Example(), k).batched(leading(0)) }
