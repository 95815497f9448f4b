package data

import "github.com/netc/netc/ir"

// ColumnOf names the column of a table that holds an element of one row of a variable's window.
func ColumnOf(v *ir.Variable, element int) string { return elementName(oneRowOf(v), element) }
