package quantize

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/rounding"
	"github.com/netc/netc/runtime/safetensors"
)

// This file chooses the products that have a scale for each block of their sums, on both sides.

// The best lengths of a block, at which it has 16 and 64 bytes of codes for its scale of 4.
const nibbleBlock, byteBlock = 32, 64

// roundInBlocks gives the inputs of dense layers the blocks of their weights, so that their products are of integers.
// The bytes add far less noise than weights in blocks have.
func (s *survey) roundInBlocks(choices []choice) {
	for i, g := range s.groups {
		c := &choices[i]
		k := slices.IndexFunc(c.widths, func(w width) bool { return fillsBlocks(w.Storage) })
		if k >= 0 && g.inputs != nil && !slices.ContainsFunc(g.inputs[0].sites, isNotDense) {
			c.grids = []grid{{Rounding: safetensors.Rounding{IsDynamic: true, IsSigned: true, Block: c.widths[k].Block}}}
		}
	}
}

// fillsBlocks reports whether each plane of a block is whole words.
func fillsBlocks(s safetensors.Storage) bool {
	return s.Block > 0 && s.Block%(s.Type.Coding().PerByte()*ir.WordBytes) == 0
}

func isNotDense(site rounding.Site) bool {
	return len(site.Weight.Shape) != 2 || len(site.User.SummedAxes()) != 1 || !fillsWords(site.User)
}

// giveBytesBlocks is for a model that goes on from a context. It takes one step at a time, so memory bounds its speed and
// blocks cost it little; and a few features of a language model dwarf the others, which one scale for a row would wipe out.
func giveBytesBlocks(choices []choice) {
	for _, c := range choices {
		for k, w := range c.widths {
			if w.Type == safetensors.AsInt8 && len(w.Shape) == 2 && !w.IsShort {
				c.widths[k].Block = blockOf(w.Shape[w.Along], byteBlock)
			}
		}
	}
}
