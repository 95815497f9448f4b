package elaborate

import (
	"fmt"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
)

// history is a sequence of which a stream keeps every step.
type history struct {
	piece *ir.Node
	axis  int
}

// isStream reports whether the net keeps anything between calls.
func (p *pass) isStream() bool { return p.streamed != nil || len(p.histories) > 0 }

// builtinHistory has nothing to put before x but in a stream.
func builtinHistory(c builtinCall) value {
	c.refuseInScan("a history")
	x, dims := c.x(), c.x().Dims()
	h := history{c.build.PerExample(x.Node), shapes.Axis(c.int("axis"), dims)}
	piece := dims[h.axis]
	bound := piece.Size
	switch {
	case !is[none](c.arg("most")):
		bound = c.int("most")
	case !piece.Varies():
		panic(fault.Newf("%s has no run-time length to take a bound from; say how many steps a stream may have, as in stream: 1024", x))
	}
	if bound < piece.Size {
		panic(fault.Newf("a stream of at most %d steps is too short for a call, which may have %d", bound, piece.Size))
	}
	if c.entry != nil {
		return x
	}
	if c.mode != streaming {
		c.histories[h] = x.Node
		return x
	}

	dims[h.axis] = c.lengths.Context(piece, bound)
	if c.histories[h] == nil {
		cache := &ir.Variable{Name: fmt.Sprint("cache_", len(c.histories)), Role: ir.Cache, Type: x.Type, Shape: shapes.Of(true, dims)}
		c.histories[h] = c.g.Append(cache, h.piece, 1+h.axis)
	}
	return x.Rearranged(c.histories[h])
}
