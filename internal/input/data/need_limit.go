package data

import (
	"fmt"
	"math"

	"github.com/netc/netc/ir"
	rt "github.com/netc/netc/runtime"
)

// runtimeLimit lets the command judge a number by the same code as a generated package does.
func runtimeLimit(l ir.Limit) *rt.Limit {
	limit := &rt.Limit{Low: l.Low, High: l.High, Also: l.Also, Reason: l.Reason}
	for _, span := range l.Spans {
		limit.Spans = append(limit.Spans, rt.Span(span))
	}
	return limit
}

// checkLimits finds a number that a loss cannot take. Some number of rows came before the chunk.
func (n Need) checkLimits(chunk Set, before int) error {
	for _, l := range n.limits {
		limit := runtimeLimit(l)
		column := chunk.Column(l.Of)
		for row := range column.Rows() {
			for i, x := range column.Row(row) {
				if !limit.Allows(i, x) && !math.IsNaN(float64(x)) { // a row whose target is missing is left out later
					return fmt.Errorf("row %d: %s %w; convert it in the net's source, as in %[2]s / 255 or %[2]s == 2",
						before+row+1, l.Of.Name, limit.Refuse(x))
				}
			}
		}
	}
	return nil
}

// Confine brings made-up examples of a variable within its limits.
func Confine[Number float32 | float64](values []Number, v *ir.Variable, limits []ir.Limit) {
	for _, l := range limits {
		if l.Of != v {
			continue
		}
		limit := runtimeLimit(l)
		low := float64(l.Low)
		high := float64(l.High)
		if v.Type != ir.Float {
			low = math.Ceil(low)
			high = math.Floor(high)
		}
		for i, x := range values {
			if !limit.Allows(i, float32(x)) {
				values[i] = Number(min(max(float64(x), low), high))
			}
		}
	}
}
