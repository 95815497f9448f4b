package elaborate

import (
	"fmt"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/analysis"
	"github.com/netc/netc/passes/elaborate/internal/fault"
)

// builtinInRange has the examples checked, where x comes from them, whenever a loss is computed.
func builtinInRange(c builtinCall) value {
	allowed := analysis.Range{Interval: analysis.Interval{Low: c.number("low"), High: c.number("high")}, Also: c.number("low")}
	if also, ok := c.arg("also").(number); ok {
		allowed.Also = float64(also)
	}
	refuseIf(allowed.Low > allowed.High, "low is above high")
	known := c.bounds.Of(c.x().Node)
	if known.Low > max(allowed.High, allowed.Also) || known.High < min(allowed.Low, allowed.Also) {
		panic(fault.Newf("the target must be from %s to %s, and this one never is", c.arg("low"), c.arg("high")))
	}
	if c.entry != nil { // it only predicts
		return c.x()
	}
	for _, limit := range analysis.Limits(c.x().Node, allowed) {
		c.addLimit(limit, c.callerOfLibrary())
	}
	return c.x()
}

// callerOfLibrary names the layer that a builtin works for: the library's that the user called, or else the user's own.
func (c builtinCall) callerOfLibrary() string {
	f := c.caller
	for f.module.isLibrary && f.caller.module.isLibrary {
		f = f.caller
	}
	if f.layer == nil {
		return "the net"
	}
	return f.layer.name()
}

func (e *elaborator) addLimit(limit ir.Limit, neededBy string) {
	limit.Reason = fmt.Sprintf("%s needs it to be from %v to %v", neededBy, limit.Low, limit.High)
	if limit.Also < limit.Low || limit.Also > limit.High {
		limit.Reason += fmt.Sprint(", or ", limit.Also)
	}
	e.budget.Spend(len(e.model.Limits))
	isKnown := slices.ContainsFunc(e.model.Limits, func(known ir.Limit) bool {
		return known.Of == limit.Of && known.Reason == limit.Reason && slices.Equal(known.Spans, limit.Spans)
	})
	if !isKnown {
		e.model.Limits = append(e.model.Limits, limit)
	}
}
