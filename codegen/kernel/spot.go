package kernel

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// spot is the place of one vector in a piece.
type spot struct {
	at    []int
	lanes int
}

// spots returns the vectors of the piece along some axes, starting from one spot.
func (g *generator) spots(from spot, axes []int) []spot {
	spots := []spot{from}
	for _, axis := range axes {
		var wider []spot
		for _, s := range spots {
			for offset := 0; offset < g.piece[axis]; offset++ {
				next := spot{slices.Clone(s.at), s.lanes}
				next.at[axis] = offset
				if axis == g.k.Vector {
					next.lanes = min(g.Lanes, g.piece[axis]-offset)
					offset += g.Lanes - 1
				}
				wider = append(wider, next)
			}
		}
		spots = wider
	}
	return spots
}

func (g *generator) origin() spot { return spot{make([]int, len(g.k.Axes)), 1} }

// address returns where an operand is at a spot.
func (g *generator) address(operand int, s spot) vector.Address {
	return g.direct(plan.Access{Operand: operand}, s)
}

// direct returns where an access leads at a spot, without its indirection.
func (g *generator) direct(access plan.Access, s spot) vector.Address {
	if g.rowPointers != nil && access.Operand == plan.TileInput {
		access.Operand = g.rowPointers[s.at[tileRows]]
	}
	operand := g.k.Operands[access.Operand]
	offset := ir.Affine{Offset: access.Offset, Steps: operand.Strides}.At(s.at)
	return vector.Address{Pointer: access.Operand, Offset: g.behind[access.Operand] + operand.Bytes(offset)}
}

// indirect adds the indirection of an access, if all lanes share it.
func (g *generator) indirect(access plan.Access, s spot) vector.Address {
	address := g.direct(access, s)
	if access.Scale != 0 {
		via := g.address(access.Via, s)
		address.Via = via.Pointer
		address.ViaOffset = via.Offset
		address.Scale = g.k.Operands[access.Operand].Bytes(access.Scale)
	}
	return address
}
