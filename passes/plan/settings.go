package plan

import (
	"slices"

	"github.com/netc/netc/ir"
)

// Examples of different lengths go through the Gradient program in turns. Each turn adds Share of its
// gradients to those of the turns before, if there were any.
var (
	Share       = &ir.Variable{Name: "share", Role: ir.Setting}
	IsFirstTurn = &ir.Variable{Name: "first", Role: ir.Setting, Type: ir.Bool}
)

// AllSettings lists the settings in the order in which the runtime keeps them.
var AllSettings = slices.Concat(
	[]*ir.Variable{ir.Examples, ir.Rate, ir.Step, ir.Seed, Share, IsFirstTurn, ir.Epoch, ir.Epochs},
	ir.LengthSettings[:],
)
