package passes

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/arrange"
	"github.com/netc/netc/passes/winograd"
)

// stream plans the programs that predict from a state. A stream that grows mostly does so by one step at a time,
// and then its products have one row each, which wants other loops.
func (c *compiler) stream() {
	stream := c.Model.Stream
	given := slices.Concat(c.Inputs, stream.State)
	results := slices.Concat(ir.Untrimmed(stream.Outputs), stream.Next)
	for _, n := range stream.Appends() {
		given = append(given, n.Var)
	}
	use, caches := c.predictionUse(ir.Dim{Size: 1}, given, results), arrange.Variables{}
	c.Plans.Stream = c.compile("stream", predicting(results), use, winograd.Never, caches)
	if c.Lengths.Context() < 0 || slices.Max(c.Plans.Stream.Shortest) > 1 {
		return
	}
	use.Longest = c.bounds()
	for i, length := range c.Lengths {
		if length.Terms == nil {
			use.Longest[i] = 1
		}
	}
	c.Single = c.compile("single", predicting(results), use, winograd.Never, caches)
}
