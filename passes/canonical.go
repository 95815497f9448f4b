package passes

import "github.com/netc/netc/ir"

// Canonical returns a program that only predicts as the passes leave it before they plan for a machine:
// simplified, stabilised, and without what serves differentiation alone. Other back ends start here.
func Canonical(p ir.Program) ir.Program { return simplify(differentiate(stabilise(simplify(p)))) }
