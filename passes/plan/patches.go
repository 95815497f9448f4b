package plan

import "slices"

// LikelySide is the part of its bound that a run-time side of a picture is planned for.
const LikelySide = 0.7

// PatchHeight is how many of a small picture's rows a register tile covers.
const PatchHeight = 3

// Picture is the two axes of a kernel that are a picture's sides.
type Picture struct{ Height, Width int }

// Sides returns the axes that have run-time lengths.
func (k *Kernel) Sides() (sides []int) {
	for i, axis := range k.Axes {
		if axis.Varies() {
			sides = append(sides, i)
		}
	}
	return sides
}

// SmallPicture finds the run-time sides of a pointwise product of floats, if its rows are so short that what a register tile
// leaves over of each would take much of the time. Its tiles are then patches of several rows.
func (k *Kernel) SmallPicture() (Picture, bool) {
	const longestRow = 24
	sides := k.Sides()
	if len(sides) != 2 || sides[1] >= k.Vector || k.Axes[k.Vector].IsReduced() || k.Axes[sides[1]].Size > longestRow || k.MultipliesWords() {
		return Picture{}, false
	}
	slides := func(w Window) bool { return slices.Contains(sides, w.Parallel) }
	isWeights := func(f Factor) bool { return !f.IsDecoded() && !slices.ContainsFunc(sides, f.Moves) }
	return Picture{sides[0], sides[1]}, slices.ContainsFunc(k.Factors(), isWeights) && !slices.ContainsFunc(k.Windows(), slides)
}

// Grain returns the number that the blocks of a run-time length should be multiples of.
func (k *Kernel) Grain(axis int) int {
	if picture, ok := k.SmallPicture(); ok && axis == picture.Height {
		return PatchHeight
	}
	return 1
}
