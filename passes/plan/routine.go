package plan

import (
	"fmt"

	"github.com/netc/netc/ir"
)

// Routine has the runtime do an ir.Rank or an ir.Suppress. Its step's operands are the keys and the result,
// and for a Suppress the boxes and room for a word for each key. The elements of a row lie side by side.
type Routine struct {
	Op      ir.Op
	Type    ir.Type // of the keys
	Rows    []Rows
	Keys    ir.Dim // in each row
	Count   int    // of the results in each row
	Box     int    // the bytes from one to the next
	Overlap float64
}

// Rows is an axis before the last, with the bytes by which it moves each operand.
type Rows struct {
	ir.Dim
	Keys, Result, Boxes int
}

// String describes the routine on one line.
func (r *Routine) String() string {
	return fmt.Sprintf("%s %d of %s %s, rows %#v, box %d, overlap %g", r.Op, r.Count, r.Keys, r.Type, r.Rows, r.Box, r.Overlap)
}
