package elaborate

import (
	"fmt"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/analysis"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
)

// move is one draw of an augmentation that puts elements in other places.
type move struct {
	call    *frame
	tensors []*ir.Node
}

// builtinMovedTogether notes a move. Its targets may be declared later, so checkMoves judges it.
func builtinMovedTogether(c builtinCall) value {
	moved := each(c.elaborator, c.arg("tensors"), "what is moved", func(v value, role string) *ir.Node { return c.asTensor(v, role).Node })
	c.moves = append(c.moves, move{c.frame, moved})
	return c.arg("tensors")
}

func builtinImageRange(c builtinCall) value {
	for n := range analysis.Behind(c.x().Node) {
		if n.Op == ir.Read && n.Var.Image != nil {
			return list{number(n.Var.Image.Low), number(n.Var.Image.High)}
		}
	}
	return list{number(0), number(1)}
}

// checkMoves refuses to move an input away from a target that lies over it, as a mask does over a photo.
func (p *pass) checkMoves() {
	for _, m := range p.moves {
		var inputs []*ir.Variable
		isMoved := map[*ir.Variable]bool{}
		for n := range analysis.Behind(m.tensors...) {
			isMoved[n.Var] = true
			if n.Op == ir.Read && n.Var.Role == ir.Input {
				inputs = append(inputs, n.Var)
			}
		}
		for _, target := range p.model.Targets {
			for _, input := range inputs {
				if !isMoved[target] && liesOver(target.Shape.Example(), input.Shape.Example(), m.tensors[0].Shape.Example()) {
					m.call.blameCaller(fmt.Sprintf("it moves %s but not the target %s %s, which lies over it; "+
						"move both with one draw, as in %[1]s, %[2]s = random_flip([%[1]s, %[2]s]), or else say alone: true",
						input.Name, target.Name, shapes.Format(target.Shape)))
				}
			}
		}
	}
}

// liesOver reports whether a target has an element for each place of an input, as that is declared or as it is moved.
func liesOver(target, input, moved ir.Shape) bool {
	endsWith := func(places ir.Shape) bool {
		return places.Len() > 1 && len(target) >= len(places) && target[len(target)-len(places):].Equal(places)
	}
	pictures := slices.DeleteFunc([]ir.Shape{input, moved}, func(s ir.Shape) bool { return len(s) < 2 })
	isReshaped := input.Len() == moved.Len()
	return slices.ContainsFunc(pictures, func(s ir.Shape) bool { return endsWith(s[1:]) }) || isReshaped && endsWith(input)
}
