package elaborate

// This file holds the builtins that put elements in order, or find a length among them.

func builtinAsLength(c builtinCall) value {
	c.refuseInScan("a length that depends on values")
	return sizeOf(c.build.AsLength(c.tensor("count"), c.int("most")))
}

func builtinRanked(c builtinCall) value { return c.build.Rank(c.x(), c.int("count")) }

func builtinUnsuppressed(c builtinCall) value {
	return c.build.Suppress(c.tensor("scores"), c.tensor("boxes"), c.number("overlap"), c.int("count"))
}
