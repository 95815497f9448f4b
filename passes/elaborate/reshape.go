package elaborate

import (
	"slices"

	"github.com/netc/netc/ir"
)

func (p *pass) reshape(x tensor, shape value) tensor {
	asked := p.flatten(shape)
	to, free := make(ir.Shape, len(asked)), slices.Index(asked, value(number(-1)))
	for axis, size := range asked {
		if to[axis].Size = 1; axis != free {
			to[axis] = asDim(size, "a size")
		}
	}
	if checkSizes(to); free >= 0 {
		to[free] = remainder(x.dims(), to)
	}
	switch {
	case volume(to.Sizes()) == volume(x.dims().Sizes()) && regroups(x.dims(), to):
		return x.rearranged(p.reshaped(x.Node, to))
	case x.Shape.Varies() || to.Varies():
		panic(failf("%s cannot become %s: a run-time axis can only merge with the fixed axes after it, or split likewise",
			sizesOf(x.Shape), asked))
	}
	panic(failf("the %d elements of %s do not fill %s", x.dims().Len(), sizesOf(x.Shape), asked))
}

// remainder returns the size that -1 stands for, if any size fits.
func remainder(whole, others ir.Shape) ir.Dim {
	unmatched := slices.DeleteFunc(slices.Clone(whole), func(d ir.Dim) bool { return !d.Varies() })
	fixed, taken := whole.Len()/unmatched.Len(), 1
	for _, d := range others {
		if i := slices.Index(unmatched, d); i >= 0 {
			unmatched = slices.Delete(unmatched, i, i+1)
		} else if taken *= d.Size; d.Varies() {
			return ir.Dim{Size: whole.Len() / others.Len()}
		}
	}
	size, _ := append(unmatched, ir.Dim{Size: fixed}).Count().Over(taken)
	return size
}

// regroups reports whether ir.Graph.Reshape is right at every length, for shapes that are equally large at the bounds:
// each run of axes that it merges must be equally long in both, with nothing but its first axis varying.
func regroups(from, to ir.Shape) bool {
	from, to = slices.DeleteFunc(slices.Clone(from), ir.Dim.IsUnit), slices.DeleteFunc(slices.Clone(to), ir.Dim.IsUnit)
	for len(from) > 0 && len(to) > 0 {
		i, j := 1, 1
		for from[:i].Len() != to[:j].Len() {
			if from[:i].Len() < to[:j].Len() {
				i++
			} else {
				j++
			}
		}
		if from[1:i].Varies() || to[1:j].Varies() || from[:i].Count() != to[:j].Count() {
			return false
		}
		from, to = from[i:], to[j:]
	}
	return len(from) == len(to)
}
