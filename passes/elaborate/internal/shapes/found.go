package shapes

import (
	"fmt"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
)

// Find returns the axis whose length is a count that the net computes.
func (l *Lengths) Find(count *ir.Node, bound int) ir.Dim {
	spare, name := -1, "found"
	for i, length := range l.Declared {
		switch {
		case length.IsFound && length.Bound == bound && l.counts[i] == count:
			return l.Declared.Whole(i)
		case length.IsFound && length.Bound == bound && l.counts[i] == nil && spare < 0:
			spare = i
		case length.Name == name:
			name = fmt.Sprint("found", i+2)
		}
	}
	if spare < 0 {
		spare = len(l.Declared)
		l.Declare(ir.FoundLength(name, bound))
	}
	l.counts[spare] = count
	return l.Declared.Whole(spare)
}

// ForgetCounts lets the next pass through the net find the same lengths in its own way.
func (l *Lengths) ForgetCounts() { clear(l.counts[:]) }

// Count returns what the net has found the base of a size to be, or nil if the examples give it.
func (l *Lengths) Count(d ir.Dim) *ir.Node {
	if !d.Varies() {
		return nil
	}
	return l.counts[d.Symbol.Base-ir.FirstLength]
}

// RefuseFound refuses to do something along an axis whose length the net finds.
func (l *Lengths) RefuseFound(d ir.Dim, action string) {
	if l.Declared.IsFound(d) {
		panic(fault.Newf("the length %s depends on values and may be 0, so nothing can %s along it; take and leading can choose from it", FormatDim(d), action))
	}
}
