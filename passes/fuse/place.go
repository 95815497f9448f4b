package fuse

import (
	"slices"

	"github.com/netc/netc/ir"
)

// findHomes lets the parts of each Place be computed where they belong, so that padding,
// concatenating and reshaping copy nothing.
func (f *fuser) findHomes(nodes []*ir.Node) {
	for _, n := range nodes {
		if n.Op == ir.Previous {
			if all, at := f.history(n); f.loops[n] != nil {
				f.house(n.Next, Part{all, at})
			}
		}
	}
	for _, place := range slices.Backward(nodes) {
		if place.Op == ir.Place {
			f.houseParts(place)
		}
	}
}

func (f *fuser) houseParts(place *ir.Node) {
	isCovered, runsOnce := place.IsCovered(), f.loops[place] == nil
	isFilledWhole := !isCovered && !f.fillsOnlyMargins(place)
	for k, value := range place.Args {
		home := Part{place, place.Maps[k]}
		if isCovered && runsOnce && isColumn(value) {
			f.deliver(value.BeneathViews().Var, home)
		}
		// A part must wait for a fill that goes over it, which only a single group outside a loop can.
		canWait := runsOnce && value.Op != ir.Place && f.loops[value] == nil
		if !isFilledWhole || canWait {
			f.house(value, home)
		}
	}
}

// fillsOnlyMargins reports whether a Place need not be filled whole. No address on a GPU moves with a run-time length.
func (f *fuser) fillsOnlyMargins(place *ir.Node) bool {
	return place.IsPadding() && (!f.machine.IsGPU || place.Maps[0].Follows(place.Points(0), place.Shape))
}

// isColumn reports whether a value is just an input that has one element for each example.
func isColumn(value *ir.Node) bool {
	input := value.BeneathViews()
	if input.Op != ir.Read || input.Var.Role != ir.Input {
		return false
	}
	isScalar := input.Shape.Example().Len() == 1 && !input.Shape.Example().Varies()
	return isScalar && input.Shape[0] == value.Shape[0] && value.Shape.Example().Len() == 1
}

// deliver has the runtime put an input straight into a Place, so that the columns of a table need no step each.
func (f *fuser) deliver(input *ir.Variable, to Part) {
	if _, known := f.Delivered[input]; !known {
		f.Delivered[input] = to
	}
}

func (f *fuser) house(value *ir.Node, home Part) {
	_, housed := f.Home[value]
	own := f.ArrangementOf(value).Minor()
	contiguous := own < 0 || home.At[f.ArrangementOf(home.Of).Minor()].Steps[own] == 1
	if f.IsRoot[value] && !housed && contiguous && f.keepsWords(value, home) && f.Stage[value] == f.Stage[home.Of] {
		f.Home[value] = home
	}
}

// keepsWords reports whether bytes that a Pack might read would lie on whole words in a home.
func (f *fuser) keepsWords(value *ir.Node, home Part) bool {
	minor := f.ArrangementOf(home.Of).Minor()
	if value.Type.Size() > 1 || minor < 0 {
		return true
	}
	index := home.At[minor]
	distances := slices.DeleteFunc(slices.Clone(index.Steps), func(step int) bool { return step == 1 })
	distances = append(distances, index.Offset, home.Of.Shape[minor].Size)
	return !slices.ContainsFunc(distances, func(distance int) bool { return distance%ir.WordBytes != 0 })
}

// assemble adds the groups that write a Place, and an empty one that waits for them all.
func (f *fuser) assemble(place *ir.Node) {
	var writers, fills []*Group
	write := func(value *ir.Node, at ir.Map) *Group {
		writers = append(writers, f.writePart(value, Part{place, at}, f.loops[place]))
		return writers[len(writers)-1]
	}
	fill := func(shape ir.Shape, at ir.Map) *Group {
		return write(&ir.Node{Op: ir.Const, Type: place.Type, Shape: shape, Value: place.Value, Origin: place.Origin}, at)
	}
	switch {
	case place.IsCovered():
	case f.fillsOnlyMargins(place):
		forEachMargin(place, func(shape ir.Shape, at ir.Map, behind Behind) { fill(shape, at).Behind = behind })
	default:
		fills = append(fills, fill(place.Shape, ir.Identity(len(place.Shape))))
	}
	for k, value := range place.Args {
		if to := f.Delivered[value.BeneathViews().Var]; to.Of == place && to.At.Equal(place.Maps[k]) {
			continue
		}
		g := f.Producer[value]
		if home := f.Home[value]; home.Of == place && home.At.Equal(place.Maps[k]) {
			writers = append(writers, g)
		} else {
			g = write(value, place.Maps[k])
		}
		g.needs = append(g.needs, fills...)
	}
	f.await(place, writers...)
}

// await adds an empty group, after which some writers have made a tensor whole.
func (f *fuser) await(whole *ir.Node, writers ...*Group) {
	done := f.newGroup(f.Stage[whole])
	done.Loop = f.loops[whole]
	for _, g := range writers {
		done.need(g)
	}
	f.Producer[whole] = done
}

// writePart adds a group that computes or copies a value into a part of a Place.
func (f *fuser) writePart(value *ir.Node, to Part, in *ir.Loop) *Group {
	g := f.newGroup(f.Stage[to.Of])
	g.Loop = in
	f.add(g, Result{value, to}, f.operand(value).reads)
	return g
}

// forEachMargin covers what surrounds the box of a padding. Two equal margins a fixed distance apart are one, with a leading axis of 2.
func forEachMargin(place *ir.Node, visit func(shape ir.Shape, at ir.Map, behind Behind)) {
	rank := len(place.Shape)
	shape := append(ir.Dims(1), place.Shape...)
	at := ir.Dropping(rank+1, 0)
	for axis, inside := range place.Args[0].Shape {
		before := place.Maps[0][axis].Offset
		after := place.Shape[axis].Size - inside.Size - before
		margin := func(start, length, count int, behind Behind) {
			if length > 0 {
				moved := at.Clone()
				moved[axis].Offset = start
				moved[axis].Steps[0] = before + inside.Size
				visit(shape.With(axis+1, length).With(0, count), moved, behind)
			}
		}
		if before == after && !inside.Varies() {
			margin(0, before, 2, Behind{})
		} else {
			margin(0, before, 1, Behind{})
			margin(before+inside.Size, after, 1, Behind{axis, inside})
		}
		shape[axis+1], at[axis].Offset = inside, before
	}
}
