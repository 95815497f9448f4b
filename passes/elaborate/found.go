package elaborate

import "github.com/netc/netc/passes/elaborate/internal/shapes"

// This file holds the builtins that make further lengths, or put elements in order.

func builtinAsLength(c builtinCall) value {
	c.refuseInScan("a length that depends on values")
	return sizeOf(c.build.AsLength(c.tensor("count"), c.int("most")))
}

func builtinArea(c builtinCall) value {
	sizes := c.asShape(c.arg("sizes"))
	shapes.Check(sizes)
	return sizeOf(c.lengths.Area(sizes))
}

func builtinRanked(c builtinCall) value { return c.build.Rank(c.x(), c.int("count")) }

func builtinUnsuppressed(c builtinCall) value {
	return c.build.Suppress(c.tensor("scores"), c.tensor("boxes"), c.number("overlap"), c.int("count"))
}
