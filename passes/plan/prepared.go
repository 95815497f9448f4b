package plan

import "slices"

// PreparesLike reports whether two programs fill the Prepared region alike, and so can share it.
func (p *Program) PreparesLike(other *Program) bool {
	samePlace := func(a, b Address) bool { return *a.Buffer == *b.Buffer && a.Offset == b.Offset && a.Steps == b.Steps }
	sameStep := func(a, b *Step) bool {
		return slices.EqualFunc(a.Operands, b.Operands, samePlace) && a.Kernel.String() == b.Kernel.String()
	}
	return p == other || p.Sizes[Prepared] == other.Sizes[Prepared] &&
		slices.EqualFunc(Steps(p.Stages[0].Body), Steps(other.Stages[0].Body), sameStep)
}
