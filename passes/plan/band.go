package plan

import (
	"fmt"

	"github.com/netc/netc/ir"
)

// Band says that query i needs only the keys from i + From up to i + To.
type Band struct {
	From, To Edge
	Grain    int // a block of queries takes whole runs of so many keys
}

// Edge is a diagonal: Plus, and a multiple of each run-time length.
type Edge struct {
	Plus    int
	Lengths [ir.MaxLengths]int
}

// String spells the edge as a sum.
func (e Edge) String() string {
	text := fmt.Sprint(e.Plus)
	for i, factor := range e.Lengths {
		if factor != 0 {
			text += fmt.Sprintf("%+d·length%d", factor, i)
		}
	}
	return text
}

// IsBand reports whether the i'th of a loop's own axes is the keys of its band.
func (l *Loop) IsBand(i int) bool { return l.Band != nil && i == len(l.Axes)-1 }
